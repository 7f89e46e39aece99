"""The traffic of live runs, already stripped of credentials."""

import gzip
import json
import zipfile
from contextlib import suppress
from dataclasses import asdict
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from time import time

from evoskill.model.recording import Exchange
from evoskill.store.files import write_private

_INDEX = "exchanges.json"


class Recordings:
    """One archive a run. Scripts, styles, fonts and images are shared, and kept by their hash."""

    def __init__(self, folder: Path, max_days: float, max_megabytes: float) -> None:
        self._folder, self._assets = folder, folder / "assets"
        self._max_age, self._max_bytes = max_days * 86400, max_megabytes * 1e6

    def save(self, run_id: str, exchanges: list[Exchange]) -> None:
        buffer, index = BytesIO(), []
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for number, exchange in enumerate(exchanges):
                name = sha256(exchange.body).hexdigest() if exchange.asset else str(number)
                index.append(asdict(exchange) | {"body": name})
                if not exchange.asset:
                    archive.writestr(name, exchange.body)
                elif (self._assets / name).exists():
                    (self._assets / name).touch()
                else:
                    write_private(self._assets / name, gzip.compress(exchange.body, 3))
            archive.writestr(_INDEX, json.dumps(index))
        write_private(self._folder / f"{run_id}.zip", buffer.getvalue())
        self.prune()

    def load(self, run_id: str) -> list[Exchange] | None:
        """None if the run kept no recording, or it has been pruned or damaged."""
        try:
            with zipfile.ZipFile(self._folder / f"{run_id}.zip") as archive:

                def body(entry: dict[str, str]) -> bytes:
                    if entry["asset"]:
                        return gzip.decompress((self._assets / entry["body"]).read_bytes())
                    return archive.read(entry["body"])

                entries = json.loads(archive.read(_INDEX))
                return [Exchange(**entry | {"body": body(entry)}) for entry in entries]
        except (OSError, zipfile.BadZipFile):
            return None

    def prune(self) -> None:
        """Delete the oldest until age and size are within bounds.

        Each use of an asset renews it, so one goes only with the last recording that needs it.
        """
        files = []
        for path in (*self._folder.glob("*.zip"), *self._assets.glob("[0-9a-f]*")):
            with suppress(FileNotFoundError):
                status = path.stat()
                grace = 60 if path.parent == self._assets else 0
                files.append((status.st_mtime + grace, status.st_size, path))
        total = sum(size for _, size, _ in files)
        for changed, size, path in sorted(files):
            if total <= self._max_bytes and time() - changed <= self._max_age:
                break
            path.unlink(missing_ok=True)
            total -= size
