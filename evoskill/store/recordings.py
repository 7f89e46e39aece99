"""The traffic of live runs, already stripped of credentials."""

import gzip
import json
import logging
import zipfile
import zlib
from collections.abc import Callable, Collection
from dataclasses import asdict
from hashlib import sha256
from io import BytesIO
from time import time
from typing import Any

from evoskill.errors import LibraryError
from evoskill.model.recording import Exchange
from evoskill.store.files import FileInfo, Files

log = logging.getLogger("evoskill")
_INDEX = "exchanges.json"
_FOLDER, _ASSETS = "recordings", "recordings/assets"
# Pruning lists every file, so it waits for this many seconds, or this share of the size allowed.
_PRUNE_AFTER, _PRUNE_SHARE = 600, 0.02
_ASSET_COMPRESSION = 3


class Recordings:
    """One ZIP archive for each run. Scripts, styles, fonts and images are shared, by hash.

    `kept` gives the ids of the runs whose recordings are never pruned.
    """

    def __init__(
        self, files: Files, max_days: float, max_megabytes: float,
        kept: Callable[[], Collection[str]] = tuple,
    ) -> None:  # fmt: skip
        self._files, self._kept = files, kept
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
        self._write(_archive(run_id), buffer.getvalue())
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
            with zipfile.ZipFile(BytesIO(self._read(_archive(run_id)))) as archive:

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
        """Delete the oldest until age and size are within bounds. The kept ones do not count.

        Each use of an asset renews it, so one goes only with the last recording that needs it.
        """
        self._pruned, self._added = time(), 0
        try:
            lag = self._files.lag
            files = [
                file._replace(changed=file.changed + lag) if file.name.startswith(_ASSETS) else file
                for file in self._files.under(_FOLDER)
                if not file.name.endswith(".part")
            ]
            for file in self._excess(self._without_kept(files)):
                self._files.delete(file.name)
        except (OSError, LibraryError) as error:
            log.warning("Old recordings could not be deleted: %s", error)

    def _excess(self, files: list[FileInfo]) -> list[FileInfo]:
        """The oldest of the files, without which the rest are within bounds."""
        total, excess = sum(file.size for file in files), []
        for file in sorted(files, key=lambda file: (file.changed, file.size)):
            if total <= self._max_bytes and time() - file.changed <= self._max_age:
                break
            excess.append(file)
            total -= file.size
        return excess

    def _without_kept(self, files: list[FileInfo]) -> list[FileInfo]:
        """The library is asked, and archives are opened, only if something would be deleted."""
        if not self._excess(files):
            return []
        kept = {_archive(run_id) for run_id in self._kept()} & {file.name for file in files}
        files = [file for file in files if file.name not in kept]
        due = [file.name for file in self._excess(files) if file.name.startswith(_ASSETS)]
        needed = {asset for name in kept for asset in self._assets_of(name)} if due else set()
        for name in needed.intersection(due):  # so that the next pruning need not look again
            if not self._files.renew(name):
                self._files.write(name, self._read(name))
        return [file for file in files if file.name not in needed]

    def _assets_of(self, name: str) -> list[str]:
        try:
            with zipfile.ZipFile(BytesIO(self._read(name))) as archive:
                index = json.loads(archive.read(_INDEX))
        except (FileNotFoundError, EOFError, zipfile.BadZipFile, zlib.error):
            return []
        return [f"{_ASSETS}/{entry['body']}" for entry in index if entry["asset"]]


def _archive(run_id: str) -> str:
    return f"{_FOLDER}/{run_id}.zip"
