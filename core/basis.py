"""The student's features: meaning beside compressed TF-IDF. Fitted on one corpus, they describe any later text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import randomized_svd

from .corpus import Floats, unit

WORD_DIMENSIONS = 192
WORD_WEIGHT = 0.7  # Words carry what embedders drop (language, names, "thanks"), but meaning leads.
FIT_TEXTS = 10_000  # Vocabularies and groups settle well before this many texts.
TFIDF: dict[str, Any] = {"sublinear_tf": True, "dtype": np.float32}


@dataclass(frozen=True)
class Basis:
    words: list[str]
    idf: Floats
    axes: Floats
    mean_words: Floats
    mean_embedding: Floats

    @classmethod
    def fit(cls, texts: Sequence[str], embeddings: Floats) -> Self:
        vectoriser = TfidfVectorizer(min_df=2, max_features=20_000, **TFIDF)
        try:
            fitted: Any = vectoriser.fit_transform(texts[:FIT_TEXTS])
        except ValueError:  # No word occurs twice.
            return cls([], np.empty(0), np.empty(0), np.empty(0), embeddings.mean(0))
        axes = np.ascontiguousarray(randomized_svd(fitted, WORD_DIMENSIONS, n_iter=3, random_state=0)[2])  # pyright: ignore[reportArgumentType]
        words = vectoriser.get_feature_names_out().tolist()
        return cls(words, vectoriser.idf_, axes, (fitted @ axes.T).mean(0), embeddings.mean(0))

    def __call__(self, texts: Sequence[str], embeddings: Floats) -> Floats:
        meaning = unit(embeddings - self.mean_embedding)
        if not self.words:
            return meaning
        vectoriser = TfidfVectorizer(vocabulary=self.words, **TFIDF)
        vectoriser.idf_ = self.idf
        counts: Any = vectoriser.transform(texts)
        words = counts @ self.axes.T
        return unit(np.hstack([meaning, WORD_WEIGHT * unit(words - self.mean_words)]))

    def arrays(self) -> dict[str, Any]:
        return vars(self) | {"words": np.frombuffer(json.dumps(self.words).encode(), np.uint8)}

    @classmethod
    def of(cls, arrays: dict[str, Any]) -> Self:
        return cls(**arrays | {"words": json.loads(arrays["words"].tobytes())})


def shifted(features: Floats, origin: Floats | None) -> Floats:
    """Features as a branch of the tree sees them: less what all its texts share."""
    return features if origin is None else unit(features - origin)
