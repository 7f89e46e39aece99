"""The part of `evoskill doctor` that finds damage in a library, and repairs it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import timedelta
from functools import cache
from time import time
from typing import TYPE_CHECKING, Literal, NamedTuple

from evoskill.cli.commands.backup import catch_up, requeue, unasked
from evoskill.cli.io.console import count
from evoskill.errors import EvoskillError, LibraryError, NotFoundError

if TYPE_CHECKING:
    from evoskill.settings import Settings
    from evoskill.store.store import Store

_REPAIR = "Run `evoskill doctor --repair`."
_RESTORE = "`evoskill restore --replace FILE` puts back a backup."
_DRAFT_AGE = 3600


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "problem", "absent", "repaired"]
    detail: str
    remedy: str | None = None


class Damage(NamedTuple):
    check: str
    detail: str
    mend: Callable[[], str | None]
    """May say what it has done."""


def examine_library(settings: "Settings", repair: bool) -> Iterator[Finding]:
    from evoskill.store.sql.database import RefusedError
    from evoskill.store.store import Store

    sound = True
    try:
        for damage in _file_damage(settings):
            yield _treated(damage, repair)
            if not repair:
                return
        # Each with a store of its own, since a repair puts an open one out of date.
        for find in (_records, _unfinished, _index):
            if find is _unfinished and not sound:
                continue  # it would stumble over the damaged records
            with closing(Store(settings, create=False)) as store:
                for damage in find(store, settings):
                    sound = sound and (repair or find is not _records)
                    yield _treated(damage, repair)
        with closing(Store(settings, create=False)) as store:
            if sound:
                skills = len(store.skills.select())
                held = f"{count(skills, 'skill')}, all intact" if skills else "no skills yet"
                where = store.folder if store.places.file else store.database.where
                yield Finding("library", "ok", f"{where} ({held})")
            yield from _services(store, settings)
    except NotFoundError:
        where = "in that database" if "://" in settings.library else f"at {settings.library}"
        yield Finding("library", "absent", f"There is none {where} yet; the first run creates it.")
    except RefusedError as error:
        yield Finding("library", "problem", str(error))
    except (EvoskillError, OSError) as error:
        remedy = f"Check --library and EVOSKILL_LIBRARY. {_RESTORE}"
        yield Finding("library", "problem", str(error), remedy)


def _treated(damage: Damage, repair: bool) -> Finding:
    if not repair:
        remedy = f"{_REPAIR} {_RESTORE}" if damage.check == "library" else _REPAIR
        return Finding(damage.check, "problem", damage.detail, remedy)
    return Finding(damage.check, "repaired", damage.detail, damage.mend())


def _file_damage(settings: "Settings") -> Iterator[Damage]:
    from evoskill.store.location import locate
    from evoskill.store.maintenance import sqlite_recovery

    file = locate(settings).file
    if file is None or not file.exists() or not (faults := sqlite_recovery.faults(file)):
        return

    def rebuild() -> str:
        original, harmed = sqlite_recovery.rebuild(file)
        lost = f"Rows may be lost from: {', '.join(harmed)}." if harmed else "No row was lost."
        doubt = " Check the application for writes that were in doubt." * ("journal" in harmed)
        return f"{lost}{doubt} The damaged file is now {original}"

    yield Damage("library", f"{file} is damaged: {faults[0]}", rebuild)


def _records(store: "Store", _: "Settings") -> Iterator[Damage]:
    from evoskill.store.maintenance import backup, integrity

    kept = cache(lambda: f"The records as they were are in {backup.keep_records(store, 'repair')}")

    def mending(mend: Callable[..., None], ids: list[str]) -> Callable[[], str]:
        def keep_and_mend() -> str:
            said = kept()
            mend(store.database, ids)
            return said

        return keep_and_mend

    if skills := integrity.damaged_skills(store.database):
        names = ", ".join(skills.values())
        detail = f"Edited after validation, or damaged, and failing the content hash: {names}"
        yield Damage("library", detail, mending(integrity.mend_skills, list(skills)))
    if runs := integrity.damaged_runs(store.database):
        detail = f"{count(len(runs), 'run')} cannot be read in full, such as {runs[0]}"
        yield Damage("runs", detail, mending(integrity.mend_runs, runs))


def _unfinished(store: "Store", settings: "Settings") -> Iterator[Damage]:
    from evoskill.model.base import now
    from evoskill.runtime.lifecycle.feedback import close_abandoned
    from evoskill.store.outbox.spool import Outbox

    standby = Outbox(store.places)

    def deliver() -> None:
        catch_up(store)
        if list(standby.unclaimed()):
            raise LibraryError(f"{store.files.where} does not take the screenshots that wait here")

    if waiting := len(list(standby.unclaimed())):
        yield Damage("standby", f"{count(waiting, 'run')} kept here during an outage", deliver)

    since = now() - timedelta(seconds=2 * settings.max_seconds)
    dead = [run.id for run in store.runs.summaries(status="running") if run.started < since]

    def close() -> None:
        for run_id in dead:
            close_abandoned(store, run_id)

    if dead:
        yield Damage("dead runs", f"{count(len(dead), 'run')} never ended", close)
    if requests := unasked(store):
        detail = f"{count(len(requests), 'skill')} waiting for a review that is not in the queue"
        yield Damage("review", detail, lambda: requeue(store))

    drafts = [p for p in store.folder.rglob(".*.part") if time() - p.stat().st_mtime > _DRAFT_AGE]

    def sweep() -> None:
        for draft in drafts:
            draft.unlink(missing_ok=True)

    if drafts:
        yield Damage("drafts", f"{count(len(drafts), 'half-written file')} left behind", sweep)


def _index(store: "Store", settings: "Settings") -> Iterator[Damage]:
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
            return  # its owner mends it at the first error


def _services(store: "Store", settings: "Settings") -> Iterator[Finding]:
    if store.places.remote:
        try:
            store.files.write("doctor", b"?")
            store.files.delete("doctor")
            yield Finding("files", "ok", f"{store.files.where} takes files")
        except OSError as error:
            yield Finding("files", "problem", str(error), "Check EVOSKILL_FILES and its log-in.")
    elif store.places.file is None and not settings.files:
        detail = f"Screenshots and recordings stay on this machine, in {store.folder}"
        yield Finding("files", "absent", detail, "EVOSKILL_FILES shares them.")
    if settings.chroma_url:
        import httpx

        url = httpx.URL(settings.chroma_url.rstrip("/") + "/api/v2/heartbeat")
        server = url.netloc.decode()
        try:
            httpx.get(url, timeout=5).raise_for_status()
            yield Finding("chroma", "ok", f"{server} answers")
        except httpx.HTTPError as error:
            detail = f"{server} does not answer as Chroma does ({type(error).__name__})"
            yield Finding("chroma", "problem", detail, "Check EVOSKILL_CHROMA_URL.")
