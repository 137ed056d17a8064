"""Keyphrases in an embedded ChromaDB: their vectors and source chunks.

It is an index of what the run's database holds, and is built again if it is lost. Only the folder's one writer opens
it, because Chroma is not safe between processes.
"""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ..core.corpus import Floats, digest
from ..core.search import Keyphrase

BATCH = 2000  # Under Chroma's limit of 5,461.
# A run has at most a few thousand keyphrases, so a search this wide is exact and repeats itself.
INDEX: Any = {"hnsw": {"space": "cosine", "ef_search": 2000, "ef_construction": 200, "num_threads": 1}}


class Keyphrases:
    """The keyphrases of one scope."""

    def __init__(self, collection: Any, scope: str) -> None:
        self._collection, self._scope = collection, scope

    def replace(self, keyphrases: Sequence[Keyphrase], vectors: Floats) -> None:
        ids = [self._id(keyphrase.phrase) for keyphrase in keyphrases]
        if stale := sorted(set(self._collection.get(where={"scope": self._scope}, include=[])["ids"]) - set(ids)):
            self._collection.delete(stale)
        details = [{"scope": self._scope, "chunks": one.chunks} for one in keyphrases]
        for part in (slice(start, start + BATCH) for start in range(0, len(ids), BATCH)):
            self._collection.upsert(ids[part], vectors[part], details[part], [one.phrase for one in keyphrases[part]])

    def nearest(self, vectors: Floats, count: int) -> list[dict[str, float]]:
        """For each vector, the nearest phrases and their cosines."""
        if not len(vectors):
            return []
        found = self._collection.query(vectors, n_results=count, where={"scope": self._scope})
        return [
            {phrase: round(1 - distance, 4) for phrase, distance in zip(phrases, distances, strict=True)}
            for phrases, distances in zip(found["documents"], found["distances"], strict=True)
        ]

    def chunks_of(self, phrases: Sequence[str]) -> list[int]:
        """The chunks that gave these phrases, once for each time."""
        found = self._collection.get([self._id(phrase) for phrase in phrases], include=["metadatas"])
        return sorted(chunk for details in found["metadatas"] for chunk in details["chunks"])

    def _id(self, phrase: str) -> str:
        return digest(self._scope, phrase).hex()


class KeyphraseStore:
    """Opened on first use: most commands never need it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._client: Any = None
        self._collection: Any = None

    def of(self, scope: str) -> Keyphrases:
        if self._collection is None:
            if self._damaged():
                shutil.rmtree(self._path)
            self._open()
        return Keyphrases(self._collection, scope)

    def _damaged(self) -> bool:
        """Asked beforehand, because a client that fails to start cannot be started again in the same process."""
        if not (file := self._path / "chroma.sqlite3").exists():
            return False
        try:
            with closing(sqlite3.connect(file)) as connection:
                return connection.execute("PRAGMA quick_check").fetchone() != ("ok",)
        except sqlite3.DatabaseError:
            return True

    def _open(self) -> None:
        import chromadb
        from chromadb.config import Settings

        # Spelled out, so that neither the environment nor a .env file can point it at a server or turn telemetry on.
        fixed: Any = {
            "_env_file": None,
            "_env_prefix": "GOALSORT_READS_NO_CHROMA_SETTING_",
            "anonymized_telemetry": False,
            "chroma_api_impl": "chromadb.api.rust.RustBindingsAPI",
            "chroma_otel_collection_endpoint": "",
        }
        self._client = chromadb.PersistentClient(self._path.resolve(), Settings(**fixed))
        self._collection = self._client.get_or_create_collection(
            "keyphrases", configuration=INDEX, embedding_function=None
        )

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
        self._client = self._collection = None
