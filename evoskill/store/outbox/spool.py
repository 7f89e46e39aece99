"""What this machine keeps for the time when a library cannot be reached.

A spooled run is one that has yet to be delivered. Notes are copies of what the guards need:
the unresolved writes, and the irreversible ones.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from hashlib import sha256
from pathlib import Path
from time import time_ns

from filelock import FileLock
from pydantic import ConfigDict, TypeAdapter

from evoskill.model.base import new_id
from evoskill.model.write import WriteSpec
from evoskill.store.files import private_folder, write_private
from evoskill.store.journal import UnresolvedWrite
from evoskill.store.location import StorageLocation

_LAZY = ConfigDict(defer_build=True)
_DOUBT = TypeAdapter(UnresolvedWrite, config=_LAZY)
_WRITES = TypeAdapter(list[WriteSpec], config=_LAZY)


def _contents(folder: Path) -> Iterator[tuple[str, Path]]:
    with suppress(OSError):
        for path in sorted(folder.rglob("[!.]*")):
            if path.is_file():
                yield path.relative_to(folder).as_posix(), path


def _read(paths: Iterator[tuple[str, Path]]) -> dict[str, bytes]:
    found = {}
    for name, path in paths:
        with suppress(OSError):
            found[name] = path.read_bytes()
    return found


class SpooledRun:
    """One run's records on disk, by name. Whoever has it open holds its lock."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._locks: dict[Path, FileLock] = {}
        self._current = 0
        self.unsaved: dict[str, bytes] = {}
        """What no disk would take."""

    def _lock(self, folder: Path) -> None:
        if folder not in self._locks:
            lock = FileLock(
                private_folder(folder.parent) / f"{folder.name}.lock", thread_local=False
            )
            lock.acquire(timeout=0)
            self._locks[folder] = lock

    def claim(self) -> bool:
        """Take the lock. False while its run goes on, or another process delivers it."""
        try:
            for folder in filter(Path.exists, self._folders):
                self._lock(folder)
        except OSError:
            return False
        return True

    def put(self, name: str, data: bytes, *, durable: bool = False) -> None:
        """Write or replace a record. A folder that fails is left for the next, which then wins."""
        while True:
            try:
                self._lock(self._folders[self._current])
                write_private(self._folders[self._current] / name, data, durable=durable)
                self.unsaved.pop(name, None)
                return
            except OSError:
                if self._current == len(self._folders) - 1:
                    self.unsaved[name] = data
                    raise
                self._current += 1

    def records(self, *prefixes: str) -> dict[str, bytes]:
        """The records whose names have one of these prefixes."""
        paths = (found for folder in self._folders for found in _contents(folder))
        saved = _read(found for found in paths if found[0].startswith(prefixes))
        return saved | {k: v for k, v in self.unsaved.items() if k.startswith(prefixes)}

    def remove(self, name: str) -> None:
        self.unsaved.pop(name, None)
        for folder in self._folders:
            with suppress(OSError):
                (folder / name).unlink()

    def close(self) -> None:
        """Release the lock, and delete the folder if it has been emptied."""
        for folder, lock in self._locks.items():
            if not any(_contents(folder)):
                shutil.rmtree(folder, ignore_errors=True)
                with suppress(OSError):
                    Path(lock.lock_file).unlink()
            lock.release()
        self._locks = {}


class Outbox:
    """Spooled runs and notes: in the library's folder if that is there, or else in the user's."""

    def __init__(self, location: StorageLocation) -> None:
        self._file, self._own = location.file, location.state / "standby"
        self._beside = location.folder / "standby"
        self.downloads = location.state

    @property
    def folders(self) -> list[Path]:
        with suppress(OSError):
            if self._file and self._file.exists():
                return [self._beside, self._own]
        return [self._own]

    def _spooled(self, name: str) -> SpooledRun:
        return SpooledRun([folder / "runs" / name for folder in self.folders])

    def new_spooled_run(self) -> SpooledRun:
        return self._spooled(f"{time_ns()}-{new_id()}")

    def spooled_runs(self) -> list[SpooledRun]:
        """Every spooled run, the oldest first."""
        names: set[str] = set()
        for folder in self.folders:
            with suppress(OSError):
                names.update(path.name for path in (folder / "runs").iterdir() if path.is_dir())
        return [self._spooled(name) for name in sorted(names)]

    def unclaimed(self) -> Iterator[SpooledRun]:
        """The spooled runs that nobody else holds, each locked while it is yielded."""
        for spooled in self.spooled_runs():
            with closing(spooled):
                if spooled.claim():
                    yield spooled

    def _notes(self, kind: str) -> dict[str, bytes]:
        return _read(found for folder in self.folders for found in _contents(folder / kind))

    def _note(self, kind: str, name: str, data: bytes | None) -> None:
        """Write a note to the first folder that takes it. With no `data`, delete it."""
        for folder in self.folders:
            with suppress(OSError):
                if data is None:
                    (folder / kind / name).unlink()
                else:
                    write_private(folder / kind / name, data)
                    data = None

    def unresolved(self) -> list[UnresolvedWrite]:
        found = []
        for note in self._notes("doubts").values():
            with suppress(ValueError):
                found.append(_DOUBT.validate_json(note))
        return found

    def note_doubt(self, doubt: UnresolvedWrite) -> None:
        self._note("doubts", doubt.write_id, _DOUBT.dump_json(doubt))

    def forget_doubt(self, doubt: UnresolvedWrite) -> None:
        self._note("doubts", doubt.write_id, None)

    def irreversible(self) -> list[WriteSpec]:
        found = []
        for note in self._notes("irreversible").values():
            with suppress(ValueError):
                found += _WRITES.validate_json(note)
        return found

    def note_irreversible(self, origin: str, writes: list[WriteSpec]) -> None:
        name = sha256(origin.encode()).hexdigest()[:16]
        note = _WRITES.dump_json(writes) if writes else None
        if self._notes("irreversible").get(name) != note:
            self._note("irreversible", name, note)
