"""Embedders, behind LangChain's interface, and their cached vectors."""

from collections.abc import Callable, Sequence

import numpy as np
from langchain_core.embeddings import Embeddings

from ..core.corpus import Corpus, Floats, digest, unit
from ..core.english import mostly_english
from ..core.errors import InputError
from ..core.settings import Settings
from ..stores.cache import Cache

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
LARGER_ENGLISH = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS_A_WRITE = 1024
CHUNKS_A_CATEGORY = 150


def choose(corpus: Corpus, settings: Settings) -> str:
    """The English models are better on English, but they group other texts by language alone.

    Many categories are fine ones. The larger model tells those apart better, but a chunk costs it as much as a verdict
    costs the judge, so it is used only where the judge has more to do.
    """
    if not mostly_english(corpus.texts):
        return MULTILINGUAL
    fine = settings.fine and len(corpus.text_of_chunk) <= CHUNKS_A_CATEGORY * (settings.k or 0)
    return LARGER_ENGLISH if fine else ENGLISH


class Embedder:
    """A sentence-transformers model by name, or the caller's own `Embeddings`."""

    def __init__(self, name: str, store: Cache, own: Embeddings | None = None) -> None:
        self.name, self._store, self._own = name, store, own

    def __call__(self, texts: Sequence[str], progress: Callable[[int, int], None] = lambda *_: None) -> Floats:
        """Unit vectors. They are rounded to half precision at once, so cached and fresh ones are the same."""
        identity = self._identity()
        keys = {text: digest("vector", identity, text) for text in texts}
        known = self._store.get(list(keys.values()))
        missing = sorted((text for text, key in keys.items() if key not in known), key=len)
        for start in range(0, len(missing), TEXTS_A_WRITE):
            some = missing[start : start + TEXTS_A_WRITE]
            vectors = unit(self._embed(some)).astype(np.float16)
            fresh = {keys[text]: vector.tobytes() for text, vector in zip(some, vectors, strict=True)}
            self._store.put(fresh.items())
            known |= fresh
            progress(start + len(some), len(missing))
        packed = b"".join(known[keys[text]] for text in texts)
        return np.frombuffer(packed, np.float16).reshape(len(texts), -1).astype(np.float32)

    def _identity(self) -> str:
        if self._own:
            return self.name
        from .revision import fingerprint

        return fingerprint(self.name)

    def _embed(self, texts: list[str]) -> Floats:
        if self._own:
            vectors = np.asarray(self._own.embed_documents(texts), dtype=np.float32)
        else:
            from .sentence_encoder import encode

            vectors = encode(self.name, texts).astype(np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise InputError(f"The embedder {self.name!r} did not return one finite vector for each text.")
        return vectors
