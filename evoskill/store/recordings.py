"""The traffic of live runs, already stripped of credentials."""

import gzip
import json
import logging
import zipfile
import zlib
from dataclasses import asdict
from hashlib import sha256
from io import BytesIO
from time import time
from typing import Any

from evoskill.model.recording import Exchange
from evoskill.store.files import Files

log = logging.getLogger("evoskill")
_INDEX = "exchanges.json"
_FOLDER, _ASSETS = "recordings", "recordings/assets"
# Pruning lists every file, so it waits for this many seconds, or this share of the size allowed.
_PRUNE_AFTER, _PRUNE_SHARE = 600, 0.02
_ASSET_COMPRESSION = 3


class Recordings:
    """One ZIP archive for each run. Scripts, styles, fonts and images are shared, by hash."""

    def __init__(self, files: Files, max_days: float, max_megabytes: float) -> None:
        self._files = files
        self._max_age, self._max_bytes = max_days * 86400, max_megabytes * 1e6
        self._pruned, self._added = 0.0, 0

    def save(self, run_id: str, exchanges: list[Exchange]) -> None:
        buffer, index = BytesIO(), []
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for number, exchange in enumerate(exchanges):
                name = sha256(exchange.body).hexdigest() if exchange.asset else str(number)
                index.append(asdict(exchange) | {"body": name})
                if not exchange.asset:
                    archive.writestr(name, exchange.body)
                elif not self._files.renew(f"{_ASSETS}/{name}"):
                    self._write(
                        f"{_ASSETS}/{name}", gzip.compress(exchange.body, _ASSET_COMPRESSION)
                    )
            archive.writestr(_INDEX, json.dumps(index))
        self._write(f"{_FOLDER}/{run_id}.zip", buffer.getvalue())
        if time() - self._pruned > _PRUNE_AFTER or self._added > _PRUNE_SHARE * self._max_bytes:
            self.prune()

    def _write(self, name: str, data: bytes) -> None:
        self._files.write(name, data)
        self._added += len(data)

    def _read(self, name: str) -> bytes:
        if not (data := self._files.read(name)):
            raise FileNotFoundError(name)
        return data

    def load(self, run_id: str) -> list[Exchange] | None:
        """The run's traffic, or None if it was not recorded, or has been pruned or damaged."""
        try:
            with zipfile.ZipFile(BytesIO(self._read(f"{_FOLDER}/{run_id}.zip"))) as archive:

                def body(entry: dict[str, str]) -> bytes:
                    if entry["asset"]:
                        return gzip.decompress(self._read(f"{_ASSETS}/{entry['body']}"))
                    return archive.read(entry["body"])

                def exchange(entry: dict[str, Any]) -> Exchange:
                    for pairs in ("headers", "arguments"):
                        entry[pairs] = tuple(map(tuple, entry.get(pairs, ())))
                    entry["body"] = body(entry)
                    return Exchange(**entry)

                return [exchange(entry) for entry in json.loads(archive.read(_INDEX))]
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error):
            return None

    def prune(self) -> None:
        """Delete the oldest until age and size are within bounds.

        Each use of an asset renews it, so one goes only with the last recording that needs it.
        """
        self._pruned, self._added = time(), 0
        try:
            files = [
                (changed + self._files.lag if name.startswith(_ASSETS) else changed, size, name)
                for name, size, changed in self._files.under(_FOLDER)
                if not name.endswith(".part")
            ]
            total = sum(size for _, size, _ in files)
            for changed, size, name in sorted(files):
                if total <= self._max_bytes and time() - changed <= self._max_age:
                    break
                self._files.delete(name)
                total -= size
        except OSError as error:
            log.warning("Old recordings could not be deleted: %s", error)
