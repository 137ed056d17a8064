"""Texts as vectors: what they mean, and which words they use."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer

from . import names
from .basis import FIT_TEXTS, Basis, shifted
from .corpus import Corpus, Flags, Floats, Ints, unit
from .english import in_english
from .structure import placed, smoothed

CONTEXT_WEIGHT = 0.7
LAYOUT_TEXTS = 5000  # Texts come in random order, and more of them show no further structure.
WIDE_EMBEDDING = 768  # Dimensions. Shared words help a smaller embedder find neighbours, and mislead a larger one.
SCANNED_STEMS = 30  # For more than these, indexing every word is quicker than looking for each.
LEAD_BONUS = 0.05  # A text's opening usually says what it is about.


@dataclass(frozen=True)
class Group:
    """Similar texts, most central first, and the words that set them apart."""

    members: list[int]
    keywords: list[str]

    def typical(self, count: int) -> list[int]:
        """A spread through the central half: the very centre alone is narrower than the group."""
        central = self.members[: max(count, len(self.members) // 2)]
        return [central[i] for i in sorted(set(np.linspace(0, len(central) - 1, count).astype(int)))]


@dataclass(frozen=True)
class Space:
    """A corpus and the unit vector of each of its chunks."""

    corpus: Corpus
    chunk_vectors: Floats
    stored_basis: Basis | None = None
    whole: tuple[Space, Ints] | None = None  # The space that these texts are part of, and their places in it.

    def within(self, texts: Ints) -> Space:
        """Some of the texts, with their features centred on what they share."""
        chunks = np.isin(self.corpus.text_of_chunk, texts)
        return Space(self.corpus.within(texts), self.chunk_vectors[chunks], self.basis, (self, texts))

    @cached_property
    def origin(self) -> Floats | None:
        return self.whole and self.whole[0].features[self.whole[1]].mean(0)

    @cached_property
    def basis(self) -> Basis:
        return self.stored_basis or Basis.fit(self.corpus.texts, self.embeddings)

    @cached_property
    def passages(self) -> Floats:
        """One vector a chunk, read in the light of its text."""
        return unit(self.chunk_vectors + CONTEXT_WEIGHT * self.embeddings[self.corpus.text_of_chunk])

    @cached_property
    def embeddings(self) -> Floats:
        """One vector a text: its chunks' mean, weighted by length."""
        lengths = np.array([end - start for spans in self.corpus.spans for start, end in spans], dtype=np.float32)
        return unit(np.add.reduceat(self.chunk_vectors * lengths[:, None], self.corpus.first_chunk[:-1]))

    @cached_property
    def meaning(self) -> Floats:
        """Embeddings less what every text shares."""
        return unit(self.embeddings - self.embeddings.mean(0))

    @cached_property
    def features(self) -> Floats:
        return shifted(self.basis(self.corpus.texts, self.embeddings), self.origin)

    @cached_property
    def layout(self) -> Floats:
        """The first texts, smoothed over their neighbours."""
        return smoothed(self._bearings[:LAYOUT_TEXTS])

    @property
    def _bearings(self) -> Floats:
        return self.meaning if self.chunk_vectors.shape[1] >= WIDE_EMBEDDING else self.features

    def laid_out(self, texts: Ints) -> Floats:
        """Any texts' places in the layout."""
        beyond, places = texts >= len(self.layout), self.layout[texts.clip(max=len(self.layout) - 1)]
        if beyond.any():
            places[beyond] = placed(self._bearings[texts[beyond]], self._bearings[:LAYOUT_TEXTS])
        return places

    @cached_property
    def english(self) -> Flags:
        return in_english(self.corpus.texts)

    def mentions(self, name: str) -> Ints:
        """The chunks that hold every word of a name. An embedding can miss one short word, such as "tin"."""
        found = list(map(self._chunks_with, names.key(name).split()))
        return reduce(np.intersect1d, found) if found else np.empty(0, int)

    @cached_property
    def _chunks_with(self) -> Callable[[str], Ints]:
        chunks = [chunk.casefold() for chunk in self.corpus.chunks()]
        index = cache(lambda: _by_stem(enumerate(chunks)))

        @cache
        def find(stem: str) -> Ints:
            root = stem.removesuffix("y")  # Its plural may end in "ies".
            likely = ((number, chunk) for number, chunk in enumerate(chunks) if root in chunk)
            found = _by_stem(likely) if find.cache_info().currsize < SCANNED_STEMS else index()
            return np.unique(np.array(found.get(stem, ()), dtype=int))

        return find

    def best_chunks(self, text: int, scores: Floats) -> list[tuple[int, int]]:
        """The spans of a text's highest-scoring chunks: one, and a few more as the text grows."""
        spans = self.corpus.spans[text]
        return [spans[i] for i in np.argsort(-scores, kind="stable")[: max(1, int(np.log2(len(spans))) - 1)]]

    def closest_chunks(self, text: int, vector: Floats) -> list[tuple[int, int]]:
        """The spans of a text most likely to speak of `vector`."""
        spans = self.corpus.spans[text]
        if len(spans) == 1:
            return spans
        first = self.corpus.first_chunk[text]
        closeness = self.chunk_vectors[first : first + len(spans)] @ vector
        closeness[0] += LEAD_BONUS
        return self.best_chunks(text, closeness)

    def groups(self, texts: Ints, count: int, seed: int) -> list[Group]:
        """k-means groups of `texts`, largest first."""
        texts = texts[:FIT_TEXTS]
        vectors = self.meaning[texts]
        count = min(count, len(np.unique(vectors.round(3), axis=0)))
        model = KMeans(count, n_init=5 if count <= 40 else 1, random_state=seed).fit(vectors)  # pyright: ignore[reportArgumentType]
        groups = [self.group(texts[model.labels_ == label]) for label in np.unique(model.labels_)]  # pyright: ignore
        return sorted(groups, key=lambda group: -len(group.members))

    def group(self, texts: Ints) -> Group:
        members = texts[np.argsort(-self.meaning[texts] @ self.meaning[texts].mean(0), kind="stable")].tolist()
        return Group(members, self.keywords(members))

    def readable(self, group: Group) -> Group:
        """A group's English texts, if it has a few: a multilingual embedder puts translations side by side."""
        members = [text for text in group.members if self.english[text]]
        return Group(members, self.keywords(members)) if 3 <= len(members) < len(group.members) else group

    def keywords(self, members: list[int], count: int = 8) -> list[str]:
        """The words that set some texts apart from the rest."""
        if self._vocabulary is None:
            return []
        vectoriser, words, overall = self._vocabulary
        inside = np.asarray(vectoriser.transform([self.corpus.texts[i] for i in members[:500]]).mean(0)).ravel()
        lift = inside * np.log((inside + 1e-9) / overall)
        return [words[i] for i in np.argsort(-lift, kind="stable")[:count] if lift[i] > 0]

    @cached_property
    def _vocabulary(self) -> tuple[Any, Any, Floats] | None:
        # Handles and numbers name no kind of thing.
        pattern = r"(?<!@)\b[^\W\d_]{3,24}\b"
        vectoriser = CountVectorizer(stop_words="english", min_df=2, binary=True, token_pattern=pattern)
        try:
            counts: Any = vectoriser.fit_transform(self.corpus.texts[:FIT_TEXTS])
        except ValueError:  # No word occurs twice.
            return None
        return vectoriser, vectoriser.get_feature_names_out(), np.asarray(counts.mean(0)).ravel()


def _by_stem(chunks: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    by_word, by_stem = defaultdict(list), defaultdict(list)
    for number, chunk in chunks:
        for word in set(re.findall(r"\w+", chunk)):
            by_word[word].append(number)
    for word, numbers in by_word.items():
        by_stem[names.key(word)] += numbers
    return by_stem
