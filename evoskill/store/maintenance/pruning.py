"""Deleting old runs and screenshots, a few at a time, beside whoever else uses the library."""

import shutil
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import wraps
from time import sleep
from typing import Concatenate, ParamSpec, TypeVar

from sqlmodel import col, delete, func, select

from evoskill.errors import NotFoundError
from evoskill.model.base import now
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.screen import Screen
from evoskill.model.trajectory import Run, Step
from evoskill.store.files import FileInfo
from evoskill.store.kept_runs import needed_runs
from evoskill.store.runs import PRUNED, packed
from evoskill.store.sql.tables import JournalRow, RequestIdRow, RunRow, StepRow
from evoskill.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")
GRACE_DAYS = 30
"""How much longer a run is kept that waits for a verdict or for `learn`."""
_BATCH = 100
_PAUSE = 0.1  # seconds between batches, in which a waiting writer gets its turn
_STUDY_LOCK = "study"
_LOCK_TRIES = 3


@dataclass
class Pruned:
    runs: int = 0
    screenshots: int = 0
    bytes: int = 0
    finished: bool = True
    """False if it was stopped, or gave way to `learn`."""


def prune(
    store: Store, run_days: float | None, screenshot_days: float | None, *, dry_run: bool = False,
    stopping: Callable[[], bool] = lambda: False,
) -> Pruned:  # fmt: skip
    """None stands for no limit. Raises OSError if the files cannot be deleted."""
    pruned = Pruned()
    if run_days is None and screenshot_days is None:
        return pruned
    old, faded = _choose(store, run_days, screenshot_days)
    files = _files_by_run(store)
    for at in range(0, len(old), _BATCH):
        batch = old[at : at + _BATCH]
        pruned.bytes += _size(store, batch) if dry_run else 0
        taken = batch if dry_run else _take_out(store, batch, _ago(run_days), pruned)
        pruned.runs += len(taken or ())
        for run in taken or ():
            _delete(store, files.pop(run.id, []), pruned, dry_run)
        if taken is None or stopping():
            pruned.finished = False
            break
        sleep(0 if dry_run or at + _BATCH >= len(old) else _PAUSE)
    if not dry_run:
        _clear_up(store, files, pruned)
    for run_id in faded:
        if not pruned.finished or stopping():
            pruned.finished = False
            break
        pictures = [file for file in files.get(run_id, []) if _is_screenshot(file.name)]
        _delete(store, pictures, pruned, dry_run)
        if not dry_run:  # copies of remote ones, fetched to be shown
            for copy in (store.folder / "runs" / run_id).glob("*.jpg"):
                copy.unlink(missing_ok=True)
    return pruned


def sparing_runs(study: Callable[Concatenate[Store, P], T]) -> Callable[Concatenate[Store, P], T]:
    """Decorates a function of a store, which is then `studying` it."""

    @wraps(study)
    def call(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with studying(store):
            return study(store, *args, **kwargs)

    return call


@contextmanager
def studying(store: Store) -> Iterator[None]:
    """No run is pruned meanwhile: any of them may be about to become a skill's ground."""
    for _ in range(_LOCK_TRIES):  # pruning holds it for a moment, and another learner for long
        if release := store.database.try_lock(_STUDY_LOCK):
            break
        sleep(_PAUSE)
    try:
        with store.database.connection(writing=True):  # waits for a batch that is under way
            pass
        yield
    finally:
        if release:
            release()


def _ago(days: float | None) -> datetime:
    return now() - timedelta(days=100_000 if days is None else min(days, 100_000))


def _choose(
    store: Store, run_days: float | None, screenshot_days: float | None
) -> tuple[list[Run], list[str]]:
    """The runs to prune, the oldest first, and the ids of others whose screenshots are to go."""
    limit, picture_limit = _ago(run_days), _ago(screenshot_days)
    query = select(RunRow.body, RunRow.studied).where(RunRow.mode != PRUNED)
    with store.database.session() as session:
        rows = session.exec(query.order_by(col(RunRow.started).desc())).all()
        needed = needed_runs(session, max(limit, picture_limit))
    # The retry of an MCP call that got no reply is answered from its run.
    needed |= {note.name.rpartition("_")[2] for note in (store.folder / "unanswered").glob("*")}
    old, faded, seen = [], [], set[tuple[str, str]]()
    for body, studied in rows:
        try:
            run = Run.model_validate_json(body)
        except ValueError:  # `doctor` deals with it
            continue
        # By these a sandbox is told from a live system, so the latest run on each must stay.
        places = {("visited", run.origin), *(("written", to) for to in run.written_to)}
        is_latest = run.mode == "live" and not places <= seen
        seen |= places if is_latest else set()
        if run.id in needed or run.taught or run.status == "running":
            continue
        grace = timedelta(days=GRACE_DAYS if _waits(run, studied) else 0)
        if run.started < limit - grace and not is_latest:
            old.append(run)
        elif run.started < picture_limit and studied:
            faded.append(run.id)
    return old[::-1], faded


def _waits(run: Run, studied: bool) -> bool:
    may_teach = not studied and not (run.passed and run.served_by)
    return may_teach or (run.mode == "live" and run.status in ("unverified", "unknown"))


def _take_out(store: Store, batch: list[Run], limit: datetime, pruned: Pruned) -> list[Run] | None:
    """Hide the runs and delete their steps. Returns those taken, or None while `learn` works."""
    results, ids = {}, [run.id for run in batch]
    with store.database.session() as session:
        named = select(RequestIdRow.run_id).where(col(RequestIdRow.run_id).in_(ids))
        requested = set(session.exec(named))
    for run in batch:
        if run.id in requested:
            # A damaged one stays for `doctor`, and another process may have pruned it.
            with suppress(NotFoundError, ValueError, OSError, EOFError, zlib.error):
                results[run.id] = _result_of(store.runs.get(run.id))
    with store.database.transaction() as session:
        if (release := store.database.try_lock(_STUDY_LOCK)) is None:
            return None
        release()
        needed = needed_runs(session, limit)
        query = select(RunRow).where(col(RunRow.id).in_(ids), RunRow.mode != PRUNED)
        rows = {row.id: row for row in session.exec(query)}
        taken = [
            run
            for run in batch
            if run.id in rows
            and run.id not in needed
            and (run.id in results or run.id not in requested)
            and Run.model_validate_json(rows[run.id].body) == run  # nobody has judged it since
        ]
        before, ids = _size(store, taken), [run.id for run in taken]
        for table in (StepRow, JournalRow):
            session.exec(delete(table).where(col(table.run_id).in_(ids)))
        for run_id in ids:
            if run_id in results:
                store.runs.save(results[run_id])
            rows[run_id].mode, rows[run_id].studied = PRUNED, True
            rows[run_id].final = packed(Screen())
        session.flush()
        pruned.bytes += max(0, before - _size(store, taken))
    return taken


def _result_of(run: Run) -> Run:
    """What a repeat of its request id is answered with: the same result, and no screen."""
    steps = [
        Step(
            index=step.index, source=step.source, action=step.action, target=step.target,
            screen=Screen(in_login=step.screen.is_login), writes=step.sent,
        )
        for step in run.steps
        if step.sent
    ]  # fmt: skip
    return run.but(steps=steps, final=Screen(), changed_unseen=not is_safe_to_retry(run))


def _clear_up(store: Store, files: dict[str, list[FileInfo]], pruned: Pruned) -> None:
    """Delete the hidden runs that no request id names, and first any file that a kill has left."""
    hidden = select(RunRow.id).where(RunRow.mode == PRUNED)
    with store.database.session() as session:
        ids = set(session.exec(hidden))
        spare = list(ids - set(session.exec(select(RequestIdRow.run_id))))
    for run_id in ids & files.keys():
        _delete(store, files.pop(run_id), pruned, dry_run=False)
    # Downloads, and copies of remote screenshots, are on this machine wherever the files are.
    for folder in (store.folder / "runs").glob("*"):
        if folder.name in ids:
            shutil.rmtree(folder, ignore_errors=True)
    for at in range(0, len(spare), _BATCH):
        batch = spare[at : at + _BATCH]
        with store.database.session(writing=True) as session:
            session.exec(delete(StepRow).where(col(StepRow.run_id).in_(batch)))
            session.exec(
                delete(RunRow).where(col(RunRow.id).in_(batch), col(RunRow.mode) == PRUNED)
            )


def _size(store: Store, runs: list[Run]) -> int:
    """The bytes of their steps and final screens."""
    ids = [run.id for run in runs]
    steps = select(func.sum(func.length(StepRow.body))).where(col(StepRow.run_id).in_(ids))
    finals = select(func.sum(func.length(RunRow.final))).where(col(RunRow.id).in_(ids))
    with store.database.session() as session:
        return sum(int(session.exec(query).one() or 0) for query in (steps, finals))


def _files_by_run(store: Store) -> dict[str, list[FileInfo]]:
    """Screenshots, downloads and recordings, but not the assets that recordings share."""
    found = defaultdict(list)
    for file in (*store.files.under("runs"), *store.files.under("recordings")):
        found[file.name.split("/")[1].removesuffix(".zip")].append(file)
    return found


def _is_screenshot(name: str) -> bool:
    return name.endswith(".jpg") and name.count("/") == 2


def _delete(store: Store, files: list[FileInfo], pruned: Pruned, dry_run: bool) -> None:
    for file in files:
        if not dry_run:
            store.files.delete(file.name)
        pruned.screenshots += _is_screenshot(file.name)
        pruned.bytes += file.size
