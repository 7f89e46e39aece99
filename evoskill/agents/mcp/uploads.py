"""The files that a client may have uploaded."""

from dataclasses import dataclass
from pathlib import Path

from evoskill.errors import InputError

OFF = "Uploads are off. The user can start the server with --uploads DIR."


@dataclass(frozen=True)
class Uploads:
    """Those in `folder`, or none."""

    folder: Path | None

    def path_of(self, name: str) -> str:
        """A relative name is taken from the folder. Raises InputError for a file outside it."""
        if self.folder is None:
            raise InputError(OFF)
        folder = self.folder.resolve()
        if "\0" in name or not (path := (folder / name).resolve()).is_relative_to(folder):
            raise InputError(f"Only files in {folder} can be uploaded.")
        if not path.is_file():
            raise InputError(f"There is no file {name!r} in {folder}.")
        return str(path)
