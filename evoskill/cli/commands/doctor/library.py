"""The part of `evoskill doctor` that finds damage in a library, and repairs it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from time import time
from typing import TYPE_CHECKING, Literal, NamedTuple

from evoskill.cli.commands.backup import flush_outbox, queue_missing_requests
from evoskill.cli.io.console import count
from evoskill.errors import EvoskillError, LibraryError, NotFoundError

if TYPE_CHECKING:
    from evoskill.settings import Settings
    from evoskill.store.store import Store

_REPAIR = "Run `evoskill doctor --repair`."
_RESTORE = "`evoskill restore --replace FILE` puts back a backup."
_PARTIAL_FILE_SECONDS = 3600  # a younger partial file may still be being written
_CHROMA_TIMEOUT = 5


class Finding(NamedTuple):
    """The result of one check: a row of the report, or an object of `--json`."""

    check: str
    status: Literal["ok", "problem", "absent", "repaired"]
    detail: str
    remedy: str | None = None


class Damage(NamedTuple):
    """A fault in the library that `--repair` can repair."""

    check: str
    detail: str
    repair: Callable[[], str | None]
    """Repairs it, and may return a note for the user."""


def check_library(settings: "Settings", repair: bool) -> Iterator[Finding]:
    from evoskill.store.sql.database import RefusedError
    from evoskill.store.store import Store

    records_intact = True
    try:
        for damage in _file_damage(settings):
            yield _report_or_repair(damage, repair)
            if not repair:
                return
        # Each with a store of its own, since a repair puts an open one out of date.
        for find in (_record_damage, _unfinished_work, _index_damage):
            if find is _unfinished_work and not records_intact:
                continue  # it reads the records, and would fail on the damaged ones
            with closing(Store(settings, create=False)) as store:
                for damage in find(store, settings):
                    if find is _record_damage and not repair:
                        records_intact = False
                    yield _report_or_repair(damage, repair)
        with closing(Store(settings, create=False)) as store:
            if records_intact:
                skills = len(store.skills.select(partial=True))
                contents = f"{count(skills, 'skill')}, all intact" if skills else "no skills yet"
                where = store.folder if store.location.file else store.database.where
                yield Finding("library", "ok", f"{where} ({contents})")
            yield from _check_services(store, settings)
    except NotFoundError:
        where = "in that database" if "://" in settings.library else f"at {settings.library}"
        yield Finding("library", "absent", f"There is none {where} yet; the first run creates it.")
    except RefusedError as error:
        yield Finding("library", "problem", str(error))
    except (EvoskillError, OSError) as error:
        remedy = f"Check --library and EVOSKILL_LIBRARY. {_RESTORE}"
        yield Finding("library", "problem", str(error), remedy)


def _report_or_repair(damage: Damage, repair: bool) -> Finding:
    if not repair:
        remedy = f"{_REPAIR} {_RESTORE}" if damage.check == "library" else _REPAIR
        return Finding(damage.check, "problem", damage.detail, remedy)
    return Finding(damage.check, "repaired", damage.detail, damage.repair())


def _file_damage(settings: "Settings") -> Iterator[Damage]:
    from evoskill.store.location import locate
    from evoskill.store.maintenance import sqlite_recovery

    file = locate(settings).file
    if file is None or not file.exists() or not (faults := sqlite_recovery.faults(file)):
        return

    def rebuild() -> str:
        original, damaged_tables = sqlite_recovery.rebuild(file)
        lost = (
            f"Rows may be lost from: {', '.join(damaged_tables)}."
            if damaged_tables
            else "No row was lost."
        )
        if "journal" in damaged_tables:
            lost += " Check the application for writes that were in doubt."
        return f"{lost} The damaged file is now {original}"

    yield Damage("library", f"{file} is damaged: {faults[0]}", rebuild)


def _record_damage(store: "Store", _: "Settings") -> Iterator[Damage]:
    from evoskill.store.maintenance import backup, integrity

    @cache  # one copy, from before the first repair
    def back_up() -> str:
        return f"The records as they were are in {backup.back_up_records(store, 'repair')}"

    def with_backup(repair: Callable[..., None], ids: list[str]) -> Callable[[], str]:
        def back_up_and_repair() -> str:
            note = back_up()
            repair(store.database, ids)
            return note

        return back_up_and_repair

    if skills := integrity.damaged_skills(store.database):
        names = ", ".join(skills.values())
        detail = f"Edited after validation, or damaged, and failing the content hash: {names}"
        yield Damage("library", detail, with_backup(integrity.repair_skills, list(skills)))
    if runs := integrity.damaged_runs(store.database):
        detail = f"{count(len(runs), 'run')} cannot be read in full, such as {runs[0]}"
        yield Damage("runs", detail, with_backup(integrity.repair_runs, runs))


def _unfinished_work(store: "Store", settings: "Settings") -> Iterator[Damage]:
    from evoskill.curation.health import dead_runs
    from evoskill.runtime.lifecycle.feedback import close_abandoned, missing_requests
    from evoskill.store.outbox.spool import Outbox

    outbox = Outbox(store.location)

    def flush() -> None:
        flush_outbox(store)
        if list(outbox.unclaimed()):
            raise LibraryError(f"{store.files.where} does not take the screenshots that wait here")

    if waiting := len(list(outbox.unclaimed())):
        yield Damage("standby", f"{count(waiting, 'run')} kept here during an outage", flush)

    dead = dead_runs(store)

    def close() -> None:
        for run_id in dead:
            close_abandoned(store, run_id)

    if dead:
        yield Damage("dead runs", f"{count(len(dead), 'run')} never ended", close)

    if requests := missing_requests(store):
        detail = f"{count(len(requests), 'skill')} waiting for a review that is not in the queue"
        yield Damage("review", detail, lambda: queue_missing_requests(store))

    partial_files = [
        p
        for p in store.folder.rglob(".*.part")
        if time() - p.stat().st_mtime > _PARTIAL_FILE_SECONDS
    ]

    def delete_partial_files() -> None:
        for file in partial_files:
            file.unlink(missing_ok=True)

    if partial_files:
        yield Damage(
            "drafts",
            f"{count(len(partial_files), 'half-written file')} left behind",
            delete_partial_files,
        )


def _index_damage(store: "Store", settings: "Settings") -> Iterator[Damage]:
    from filelock import FileLock, Timeout

    from evoskill.providers.text_encoder import load_encoder
    from evoskill.store.maintenance import sqlite_recovery

    folder = store.folder / "index"

    def rebuild() -> str:
        shutil.rmtree(folder)
        lock.release()
        store.index.sync(load_encoder(settings.encoder))
        return "It has been built again from the records."

    if (folder / "chroma.sqlite3").exists():
        try:
            with FileLock(folder.with_suffix(".lock"), timeout=0) as lock:
                if faults := sqlite_recovery.faults(folder / "chroma.sqlite3"):
                    yield Damage("index", f"The vector index is damaged: {faults[0]}", rebuild)
        except Timeout:
            return  # the process that holds the lock rebuilds it at its first error


def _check_services(store: "Store", settings: "Settings") -> Iterator[Finding]:
    if store.location.remote:
        try:
            store.files.write("doctor", b"?")
            store.files.delete("doctor")
            yield Finding("files", "ok", f"{store.files.where} takes files")
        except OSError as error:
            yield Finding("files", "problem", str(error), "Check EVOSKILL_FILES and its log-in.")
    elif store.location.file is None and not settings.files:
        detail = f"Screenshots and recordings stay on this machine, in {store.folder}"
        yield Finding("files", "absent", detail, "EVOSKILL_FILES shares them.")
    if settings.chroma_url:
        import httpx2

        url = httpx2.URL(settings.chroma_url.rstrip("/") + "/api/v2/heartbeat")
        server = url.netloc.decode()
        try:
            httpx2.get(url, timeout=_CHROMA_TIMEOUT).raise_for_status()
            yield Finding("chroma", "ok", f"{server} answers")
        except httpx2.HTTPError as error:
            detail = f"{server} does not answer as Chroma does ({type(error).__name__})"
            yield Finding("chroma", "problem", detail, "Check EVOSKILL_CHROMA_URL.")
