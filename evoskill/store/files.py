"""Files that only their owner can read."""

import os
from pathlib import Path

from evoskill.model.base import new_id


def private_folder(path: Path) -> Path:
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, data: bytes) -> None:
    """All or nothing: a reader never sees half a file."""
    draft = private_folder(path.parent) / f".{new_id()}.part"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
