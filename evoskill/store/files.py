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

_RENEWAL_SECONDS = 3600  # a remote file is written again at most this often, to renew it
_LAG_SECONDS = 60.0


def private_folder(path: Path) -> Path:
    """`path`, created with any missing parents so that only the owner can read them."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Write a file atomically, for its owner only. A `durable` one survives a power cut."""
    partial = private_folder(path.parent) / f".{new_id()}.part"
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    if durable and os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


class FileInfo(NamedTuple):
    """A stored file's name, size in bytes and modification time."""

    name: str
    size: int
    changed: float


class Files(Protocol):
    """A file store. Names are relative, with slashes. Every failure is an OSError."""

    where: str
    """Its folder or URL, without credentials."""
    lag: float
    """By how many seconds a renewed file may look older than it is."""

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, data: bytes) -> None: ...

    def renew(self, name: str) -> bool:
        """Make the file count as new. False if the caller must write it for that."""

    def delete(self, name: str) -> None: ...

    def under(self, folder: str) -> Iterator[FileInfo]: ...


class LocalFiles:
    """Files in a folder on this machine."""

    lag = _LAG_SECONDS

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

    def under(self, folder: str) -> Iterator[FileInfo]:
        for parent, _, names in os.walk(self._folder / folder):
            relative = Path(parent).relative_to(self._folder).as_posix()
            for name in names:
                with suppress(FileNotFoundError):
                    status = Path(parent, name).stat()
                    yield FileInfo(f"{relative}/{name}", status.st_size, status.st_mtime)


class RemoteFiles:
    """Files at an fsspec URL, such as an S3 bucket."""

    lag = _RENEWAL_SECONDS + _LAG_SECONDS

    def __init__(self, url: str) -> None:
        from fsspec import get_filesystem_class

        self._url, self.where = url, re.sub(r"(?<=://)[^/]*@|\?.*", "", url)
        self._written: dict[str, float] = {}
        try:
            get_filesystem_class(url.rpartition("::")[2].partition("://")[0])
        except (ImportError, ValueError) as error:
            raise InputError(f"files cannot be kept at {self.where}: {error}") from None

    @contextmanager
    def _filesystem(self, name: str) -> Iterator[tuple[Any, str]]:
        """The file system and the path of `name` in it. Any failure becomes an OSError."""
        from fsspec.core import url_to_fs

        try:
            filesystem, root = url_to_fs(self._url)  # fsspec keeps the connection
            filesystem.invalidate_cache()  # other machines write here too
            yield filesystem, f"{root.rstrip('/')}/{name}"
        except FileNotFoundError:
            raise
        except Exception as error:  # each back end has errors of its own
            raise OSError(f"the files at {self.where} cannot be used: {error}") from error

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError), self._filesystem(name) as (filesystem, path):
            return bytes(filesystem.cat_file(path))
        return None

    def write(self, name: str, data: bytes) -> None:
        with self._filesystem(name) as (filesystem, path):
            try:
                filesystem.pipe_file(path, data)
            except Exception:  # an object store has no folders, and may not allow making one
                filesystem.makedirs(path.rpartition("/")[0], exist_ok=True)
                filesystem.pipe_file(path, data)

    def renew(self, name: str) -> bool:
        # An object's time changes only by writing it, which once an hour is often enough.
        if time() - self._written.get(name, 0) > _RENEWAL_SECONDS:
            self._written[name] = time()
            return False
        with self._filesystem(name) as (filesystem, path):
            return bool(filesystem.exists(path))

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), self._filesystem(name) as (filesystem, path):
            filesystem.rm_file(path)

    def under(self, folder: str) -> Iterator[FileInfo]:
        with suppress(FileNotFoundError), self._filesystem(folder) as (filesystem, root):
            for path, info in filesystem.find(root, detail=True).items():
                changed = info.get("mtime") or info.get("LastModified") or filesystem.modified(path)
                changed = changed.timestamp() if isinstance(changed, datetime) else changed
                yield FileInfo(folder + path.removeprefix(root), info["size"], changed)
