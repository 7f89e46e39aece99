"""The Chroma index of skill vectors. SQL holds the vectors; this can always be rebuilt."""

import logging
import shutil
import threading
from array import array
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

from filelock import FileLock, Timeout
from sqlmodel import col, select

from evoskill.model import template
from evoskill.model.base import new_id
from evoskill.model.skill import Skill
from evoskill.store.database import Database
from evoskill.store.files import private_folder
from evoskill.store.tables import SkillRow, VectorRow, VersionRow

if TYPE_CHECKING:
    from evoskill.providers.text_encoder import TextEncoder

log = logging.getLogger("evoskill")
_BATCH = 5000


class VectorIndex:
    """Chroma's files bear one owner, so any other process keeps its copy in memory."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder
        self._ownership = FileLock(folder.with_suffix(".lock"), thread_local=False)
        self._turn = threading.Lock()
        self._client: Any = None
        self._collection: Any = None

    def nearest(self, encoder: "TextEncoder", text: str, count: int) -> dict[str, float]:
        """Ids of the composite skills whose task is closest, with the cosine similarity."""
        with self._turn:
            try:
                return self._nearest(encoder, text, count)
            except Exception as error:  # a damaged index fails in many ways, and all have one cure
                log.warning("Rebuilding the vector index (%s).", error)
                owned = self._ownership.is_locked
                self._disconnect()
                if owned:
                    shutil.rmtree(self._folder, ignore_errors=True)
                # Chroma remembers a failed start, so the files are rebuilt by the next process.
                self._connect(encoder, in_memory=True)
                return self._nearest(encoder, text, count)

    def _nearest(self, encoder: "TextEncoder", text: str, count: int) -> dict[str, float]:
        self._sync(encoder)
        found = self._collection.query(
            [encoder.encode(text)], n_results=count, include=["distances"]
        )
        return {id_: 1 - d for id_, d in zip(found["ids"][0], found["distances"][0], strict=True)}

    def sync(self, encoder: "TextEncoder") -> None:
        self.nearest(encoder, "", 1)

    def _sync(self, encoder: "TextEncoder") -> None:
        self._encode_new(encoder)
        if self._collection is None:
            self._connect(encoder)
        revision = (self._collection.metadata or {}).get("revision", 0)
        query = select(VectorRow).where(
            VectorRow.encoder == encoder.name, col(VectorRow.revision) > revision
        )
        with self._database.session() as session:
            rows = session.exec(query.order_by(col(VectorRow.revision))).all()
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            vectors = {row.skill_id: array("f", row.vector).tolist() for row in batch}
            self._collection.upsert(list(vectors), list(vectors.values()))
            self._collection.modify(metadata={"revision": batch[-1].revision})

    def _encode_new(self, encoder: "TextEncoder") -> None:
        encoded = select(VectorRow.skill_id).where(VectorRow.encoder == encoder.name)
        query = select(VersionRow).join(SkillRow).where(
            VersionRow.version == SkillRow.version, SkillRow.kind == "composite",
            SkillRow.state != "rejected", col(SkillRow.id).not_in(encoded),
        )  # fmt: skip
        with self._database.session() as session:
            versions = session.exec(query).all()
        rows = []
        for version in versions:
            with suppress(ValueError):  # a damaged record is reported where it is loaded
                skill = Skill.model_validate_json(version.body)
                # Without its values, which would pull it towards tasks that merely share one.
                text = " ".join(p for p in template.parse(skill.task) if isinstance(p, str))
                vector = encoder.encode(text).tobytes()
                rows.append(
                    VectorRow(skill_id=version.skill_id, encoder=encoder.name, vector=vector)
                )
        if rows:
            with self._database.session(writing=True) as session:
                session.add_all(rows)

    def _connect(self, encoder: "TextEncoder", *, in_memory: bool = False) -> None:
        import chromadb

        settings = chromadb.config.Settings(anonymized_telemetry=False)
        name = f"skills-{crc32(encoder.name.encode())}"
        if not in_memory:
            with suppress(Timeout):
                self._ownership.acquire(timeout=0)
        if self._ownership.is_locked:
            self._client = chromadb.PersistentClient(private_folder(self._folder), settings)
        else:
            self._client, name = chromadb.EphemeralClient(settings), f"{name}-{new_id()}"
        self._collection = self._client.get_or_create_collection(
            name, embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )

    def _disconnect(self) -> None:
        if self._client is not None:
            if self._collection is not None and not self._ownership.is_locked:
                self._client.delete_collection(self._collection.name)
            self._client.close()
        self._client = self._collection = None
        self._ownership.release(force=True)

    def close(self) -> None:
        with self._turn:
            self._disconnect()
