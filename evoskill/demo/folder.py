"""A clean folder for the demo's library, at no risk to anyone's files."""

import shutil
from pathlib import Path

from evoskill.errors import InputError

_MARK = "made-by-evoskill-demo"
_LIBRARY_PARTS = (
    "library.db*", "format.lock", "index", "index.lock", "runs", "recordings", "standby", "backups",
)  # fmt: skip


def claim(location: str) -> Path:
    """Make the folder, or remove the library that an earlier demo left in it."""
    if not location.strip() or "://" in location:
        raise InputError("the demo keeps its library in a folder: name one with --library")
    folder = Path(location).expanduser()
    try:
        if (folder / _MARK).is_file():
            for part in [path for pattern in _LIBRARY_PARTS for path in folder.glob(pattern)]:
                _remove(part)
        elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(
                f"{location} exists, and the demo did not make it: name a new folder with --library"
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _MARK).write_text("`evoskill demo` replaces the library in this folder.\n")
    except OSError as error:
        raise InputError(f"{location} cannot hold the demo's library: {error.strerror}") from None
    return folder


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
