"""Trajectories and their screenshots. Whatever arrives here has been redacted."""

import gzip
import logging
from pathlib import Path
from typing import Any

from sqlalchemy import text
from sqlmodel import col, select

from evoskill.errors import NotFoundError
from evoskill.model.base import Data
from evoskill.model.screen import Screen
from evoskill.model.trajectory import Run, Step
from evoskill.store.files import Files, write_private
from evoskill.store.sql.database import Database
from evoskill.store.sql.queries import by_prefix
from evoskill.store.sql.tables import RunRow, StepRow

log = logging.getLogger("evoskill")
FINAL = -1
"""Stands for a step's index where the screen after the last step is meant."""
PRUNED = "pruned"
"""In a row's `mode`: no listing shows it, and it holds at most a request id's result."""
_COMPRESSION = 3
_PUT_STEP = text(
    "INSERT INTO steps (run_id, position, body) VALUES (:run_id, :position, :body) "
    "ON CONFLICT (run_id, position) DO UPDATE SET body = excluded.body"
)


def packed(record: Data) -> bytes:
    """The record as gzipped JSON, which is how steps and screens are stored."""
    return gzip.compress(record.model_dump_json(exclude_defaults=True).encode(), _COMPRESSION)


def _body(run: Run) -> str:
    return run.model_dump_json(exclude={"steps", "final"})


def _step_row(run_id: str, step: Step) -> dict[str, object]:
    return {"run_id": run_id, "position": step.index, "body": packed(step)}


def screenshot_name(run_id: str, index: int) -> str:
    return f"runs/{run_id}/" + ("final.jpg" if index == FINAL else f"{index + 1:03}.jpg")


def download_name(run_id: str, name: str) -> str:
    return f"runs/{run_id}/downloads/{Path(name).name.lstrip('.') or 'download'}"


class Runs:
    """The stored runs, with their steps, screenshots and downloads."""

    def __init__(self, database: Database, files: Files, folder: Path) -> None:
        self._database, self._files, self._folder = database, files, folder

    def save(self, run: Run) -> None:
        """Add or replace the run and the steps that it holds."""
        row = RunRow(
            id=run.id, started=run.started, mode=run.mode, status=run.status, body=_body(run),
            final=packed(run.final), studied=run.mode != "live",
        )  # fmt: skip
        with self._database.session(writing=True) as session:
            session.merge(row)
            session.flush()
            if run.steps:
                session.connection().execute(_PUT_STEP, [_step_row(run.id, s) for s in run.steps])

    def catch_up(self, run: Run) -> None:
        """Save a run that was kept back during an outage. A verdict already stored stands."""
        with self._database.session() as session:
            body = session.exec(select(RunRow.body).where(RunRow.id == run.id)).first()
        if body is None or not Run.model_validate_json(body).judge:
            self.save(run)
        else:
            for step in run.steps:
                self.save_step(run.id, step)
        self.forget_replaced()

    def save_step(self, run_id: str, step: Step) -> None:
        row = _step_row(run_id, step)
        with self._database.light_write() as connection:
            connection.execute(_PUT_STEP, row)

    def amend(self, run_id: str, *, studied: bool | None = None, **changes: Any) -> Run:
        """Change fields of a stored run. Returns it without its steps and final screen."""
        with self._database.session(writing=True) as session:
            row = by_prefix(session, RunRow, run_id, "run")
            run = Run.model_validate_json(row.body).but(**changes)
            row.body, row.status = _body(run), run.status
            if studied is not None:
                row.studied = studied
        return run

    def get(self, run_id: str, *, or_result: bool = False) -> Run:
        """With `or_result`, a pruned run gives what is kept of it: its result and its writes."""
        with self._database.session() as session:
            row = by_prefix(session, RunRow, run_id, "run")
            if row.mode == PRUNED and not or_result:
                raise NotFoundError(f"run {row.id} has been pruned for its age")
            query = select(StepRow).where(StepRow.run_id == row.id).order_by(col(StepRow.position))
            steps = [Step.model_validate_json(gzip.decompress(s.body)) for s in session.exec(query)]
        final = Screen.model_validate_json(gzip.decompress(row.final))
        return Run.model_validate_json(row.body).but(steps=steps, final=final)

    def summaries(
        self,
        *,
        status: str | None = None,
        studied: bool | None = None,
        live_only: bool = True,
        limit: int | None = None,
    ) -> list[Run]:
        """Runs, the newest first, without their steps and final screen."""
        query = select(RunRow.body).order_by(col(RunRow.started).desc()).limit(limit)
        if status:
            query = query.where(RunRow.status == status)
        if studied is not None:
            query = query.where(RunRow.studied == studied)
        query = query.where(RunRow.mode == "live" if live_only else RunRow.mode != PRUNED)
        with self._database.session() as session:
            return [Run.model_validate_json(body) for body in session.exec(query)]

    def screenshot_path(self, run_id: str, index: int) -> Path:
        """The screenshot's local path, which may not exist. A remote one is fetched to there."""
        path = self._folder / screenshot_name(run_id, index)
        if self._files.where != str(self._folder) and (jpeg := self.screenshot(run_id, index)):
            write_private(path, jpeg)
        return path

    def screenshot(self, run_id: str, index: int) -> bytes | None:
        try:
            return self._files.read(screenshot_name(run_id, index))
        except OSError as error:
            log.warning("A screenshot of run %s could not be read: %s", run_id, error)
            return None

    def save_screenshot(self, run_id: str, index: int, jpeg: bytes) -> None:
        self._files.write(screenshot_name(run_id, index), jpeg)

    def drop_screenshot(self, run_id: str, index: int) -> None:
        self._files.delete(screenshot_name(run_id, index))

    def download_path(self, run_id: str, name: str) -> Path:
        return self._folder / download_name(run_id, name)

    def forget_replaced(self) -> None:
        """Erase overwritten text from the disk, since it may have held a secret."""
        self._database.forget_deleted()
