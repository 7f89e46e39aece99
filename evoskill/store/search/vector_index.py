"""The Chroma index of skill vectors. SQL holds the vectors; this can always be rebuilt."""

import logging
import shutil
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from filelock import FileLock, Timeout
from sqlalchemy import select
from sqlmodel import col

from evoskill.errors import LibraryError
from evoskill.model.base import new_id
from evoskill.store.files import private_folder
from evoskill.store.sql.database import Database
from evoskill.store.sql.tables import SkillRow, VectorRow

if TYPE_CHECKING:
    from evoskill.providers.text_encoder import TextEncoder, Vector

T = TypeVar("T")
log = logging.getLogger("evoskill")
_BATCH = 2000
_SERVER_SECONDS = 10


@dataclass
class _Partition:
    """The vectors of one space and one origin: a filtered query is many times slower."""

    collection: Any = None
    revision: int = 0


class VectorIndex:
    """Nearest-neighbour search over the skills' vectors.

    Only one process may open Chroma's files, so any other keeps its copy in memory. So does
    every process where chromadb is not installed.
    """

    def __init__(self, database: Database, folder: Path, server: str | None = None) -> None:
        self._database, self._folder, self._server = database, folder, server
        self._folder_lock = FileLock(folder.with_suffix(".lock"), thread_local=False)
        self._lock = threading.Lock()
        self._client: Any = None
        self._in_memory = False
        self._prefix = ""
        self._partitions: dict[tuple[str, str], _Partition] = {}

    def nearest(
        self, space: str, origins: Collection[str], vector: "Vector", count: int, revision: int
    ) -> list[str]:
        """The skill id of each of the closest vectors, once all up to `revision` are indexed."""

        def search() -> list[str]:
            hits: list[tuple[float, str]] = []
            for origin in origins:
                if collection := self._synced_collection(space, origin, revision):
                    found = collection.query([vector], n_results=count, include=["distances"])
                    hits += zip(found["distances"][0], found["ids"][0], strict=True)
            return [id_.partition(":")[0] for _, id_ in sorted(hits)[:count]]

        return self._with_recovery(search)

    def sync(self, encoder: "TextEncoder") -> None:
        """Open, and if need be rebuild, all that is indexed for this encoder."""
        import numpy as np

        spaces = col(VectorRow.encoder).endswith(f":{encoder.name}", autoescape=True)
        query = select(col(VectorRow.encoder), col(SkillRow.origin), col(VectorRow.revision))
        query = query.where(col(VectorRow.skill_id) == SkillRow.id, spaces)
        with self._database.connection() as connection:
            rows = connection.execute(query.order_by(col(VectorRow.revision))).all()
        for (space, origin), last in {(s, o): revision or 0 for s, o, revision in rows}.items():
            vector = np.frombuffer(self._row(last)[1], dtype=np.float32)
            self.nearest(space, [origin], vector, 1, last)

    def _with_recovery(self, work: Callable[[], T]) -> T:
        """The result of `work`. If the index fails, it is rebuilt in memory for a second try."""
        with self._lock:
            try:
                return work()
            except LibraryError:
                raise
            except Exception as error:  # a damaged index fails in many ways, and all have one cure
                if self._server and not self._in_memory:
                    where = urlsplit(self._server).netloc.rpartition("@")[2]
                    cause = type(error).__name__
                    log.warning("The Chroma server %s failed (%s); going on without.", where, cause)
                else:
                    log.warning("Rebuilding the vector index (%s).", error)
                owned = self._folder_lock.is_locked
                self._disconnect()
                if owned:
                    shutil.rmtree(self._folder, ignore_errors=True)
                # Chroma remembers a failed start, so the files are rebuilt by the next process.
                self._in_memory = True
                return work()

    def _synced_collection(self, space: str, origin: str, revision: int) -> Any:
        """The collection, brought up to date; None while there is nothing to put in it."""
        partition = self._partitions.setdefault((space, origin), _Partition())
        while partition.revision < revision:
            # Without a collection, one row is enough to show that it is worth opening.
            rows = self._rows(
                space, origin, partition.revision, _BATCH if partition.collection else 1
            )
            if not rows:
                partition.revision = revision
            elif partition.collection is None:
                self._open(partition, space, origin)
            else:
                self._add(partition, rows)
        return partition.collection

    def _rows(self, space: str, origin: str, after: int, limit: int) -> list[Any]:
        of_origin = select(SkillRow).filter_by(id=VectorRow.skill_id, origin=origin).exists()
        query = select(col(VectorRow.revision), col(VectorRow.skill_id), col(VectorRow.vector))
        query = query.where(col(VectorRow.encoder) == space, col(VectorRow.revision) > after)
        query = query.where(of_origin).order_by(col(VectorRow.revision)).limit(limit)
        with self._database.connection() as connection:
            return list(connection.execute(query))

    def _row(self, revision: int) -> tuple[str, bytes]:
        with self._database.session() as session:
            row = session.get(VectorRow, revision)
        return (row.skill_id, row.vector) if row else ("", b"")

    def _add(self, partition: _Partition, rows: list[Any]) -> None:
        import numpy as np

        vectors = {
            _vector_id(id_, vector): np.frombuffer(vector, np.float32) for _, id_, vector in rows
        }
        partition.collection.upsert(list(vectors), np.array(list(vectors.values())))
        partition.revision = rows[-1][0]
        if self._client is not None:
            partition.collection.modify(
                metadata={"revision": partition.revision, "last": _vector_id(*rows[-1][1:])}
            )

    def _open(self, partition: _Partition, space: str, origin: str) -> None:
        if find_spec("chromadb") is None:
            from evoskill.store.search.exact_collection import ExactCollection

            if self._server:
                log.warning("chroma_url is not used, since chromadb is not installed.")
                self._server = None
            partition.collection = ExactCollection()
            return
        if self._client is None:
            self._connect()
        name = self._prefix + blake2b(repr((space, origin)).encode(), digest_size=8).hexdigest()
        partition.collection = self._client.get_or_create_collection(
            name, embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )
        metadata = partition.collection.metadata or {}
        # A database that was copied over by hand keeps its identity, but not its rows.
        if metadata and metadata["last"] == _vector_id(*self._row(metadata["revision"])):
            partition.revision = metadata["revision"]

    def _connect(self) -> None:
        import chromadb

        settings = chromadb.config.Settings(anonymized_telemetry=False)
        self._prefix = f"evoskill-{self._database.identity}-"
        if self._server and not self._in_memory:
            self._client = _server_client(self._server, settings)
            return
        if not self._in_memory:
            with suppress(Timeout):
                self._folder_lock.acquire(timeout=0)
        if self._folder_lock.is_locked:
            self._client = chromadb.PersistentClient(private_folder(self._folder), settings)
            for collection in self._client.list_collections():
                if not collection.name.startswith(self._prefix):
                    self._client.delete_collection(collection.name)
        else:
            self._client, self._in_memory = chromadb.EphemeralClient(settings), True
            self._prefix += f"{new_id()}-"  # all clients in memory share their collections

    def _disconnect(self) -> None:
        if self._client is not None:
            for partition in self._partitions.values():
                if partition.collection is not None and self._in_memory:
                    self._client.delete_collection(partition.collection.name)
            self._client.close()
        self._client, self._partitions, self._in_memory = None, {}, False
        self._folder_lock.release(force=True)

    def close(self) -> None:
        with self._lock:
            self._disconnect()


def _vector_id(skill_id: str, vector: bytes) -> str:
    return f"{skill_id}:{blake2b(vector, digest_size=6).hexdigest()}"


def _server_client(url: str, settings: Any) -> Any:
    import chromadb
    import httpx2

    # Chroma's client has no time limit and no setting for one: a silent server would hang a run.
    httpx2.get(f"{url.rstrip('/')}/api/v2/heartbeat", timeout=_SERVER_SECONDS).raise_for_status()
    parts = urlsplit(url)
    secure = parts.scheme == "https"
    client: Any = chromadb.HttpClient(
        url.rstrip("/"), parts.port or (443 if secure else 80), secure, settings=settings
    )
    with suppress(AttributeError):
        client._server._session.timeout = _SERVER_SECONDS
    return client
