"""Screenshots and recordings: in a folder that only its owner can read, or wherever fsspec goes."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from time import time
from typing import Any, NamedTuple, Protocol

from evoskill.errors import InputError
from evoskill.model.base import new_id

_RENEWAL = 3600


def private_folder(path: Path) -> Path:
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, data: bytes, *, durable: bool = False) -> None:
    """All or nothing: a reader never sees half a file. A `durable` one outlives a power cut."""
    draft = private_folder(path.parent) / f".{new_id()}.part"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if durable and os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


class Entry(NamedTuple):
    name: str
    size: int
    changed: float


class Files(Protocol):
    """Names are relative, with slashes. Every failure is an OSError."""

    where: str
    lag: float
    """By how many seconds a renewed file may look older than it is."""

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, data: bytes) -> None: ...

    def renew(self, name: str) -> bool:
        """Make the file count as new. False if it has to be written for that."""

    def delete(self, name: str) -> None: ...

    def under(self, folder: str) -> Iterator[Entry]: ...


class LocalFiles:
    lag = 60.0

    def __init__(self, folder: Path) -> None:
        self._folder, self.where = folder, str(folder)

    def read(self, name: str) -> bytes | None:
        try:
            return (self._folder / name).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes) -> None:
        write_private(self._folder / name, data)

    def renew(self, name: str) -> bool:
        try:
            os.utime(self._folder / name)
        except FileNotFoundError:
            return False
        return True

    def delete(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)

    def under(self, folder: str) -> Iterator[Entry]:
        for parent, _, names in os.walk(self._folder / folder):
            relative = Path(parent).relative_to(self._folder).as_posix()
            for name in names:
                with suppress(FileNotFoundError):
                    status = Path(parent, name).stat()
                    yield Entry(f"{relative}/{name}", status.st_size, status.st_mtime)


class RemoteFiles:
    lag = _RENEWAL + 60.0

    def __init__(self, url: str) -> None:
        from fsspec import get_filesystem_class

        self._url, self.where = url, re.sub(r"(?<=://)[^/]*@|\?.*", "", url)
        self._written: dict[str, float] = {}
        try:
            get_filesystem_class(url.rpartition("::")[2].partition("://")[0])
        except (ImportError, ValueError) as error:
            raise InputError(f"files cannot be kept at {self.where}: {error}") from None

    @contextmanager
    def _reach(self, name: str) -> Iterator[tuple[Any, str]]:
        from fsspec.core import url_to_fs

        try:
            system, root = url_to_fs(self._url)  # fsspec keeps the connection
            system.invalidate_cache()  # other machines write here too
            yield system, f"{root.rstrip('/')}/{name}"
        except FileNotFoundError:
            raise
        except Exception as error:  # each back end has errors of its own
            raise OSError(f"the files at {self.where} cannot be used: {error}") from error

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError), self._reach(name) as (system, path):
            return bytes(system.cat_file(path))
        return None

    def write(self, name: str, data: bytes) -> None:
        with self._reach(name) as (system, path):
            try:
                system.pipe_file(path, data)
            except Exception:  # an object store has no folders, and may not allow making one
                system.makedirs(path.rpartition("/")[0], exist_ok=True)
                system.pipe_file(path, data)

    def renew(self, name: str) -> bool:
        # An object's time changes only by writing it, which once an hour is often enough.
        if time() - self._written.get(name, 0) > _RENEWAL:
            self._written[name] = time()
            return False
        with self._reach(name) as (system, path):
            return bool(system.exists(path))

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), self._reach(name) as (system, path):
            system.rm_file(path)

    def under(self, folder: str) -> Iterator[Entry]:
        with suppress(FileNotFoundError), self._reach(folder) as (system, root):
            for path, info in system.find(root, detail=True).items():
                changed = info.get("mtime") or info.get("LastModified") or system.modified(path)
                changed = changed.timestamp() if isinstance(changed, datetime) else changed
                yield Entry(folder + path.removeprefix(root), info["size"], changed)
