"""A vector for each use of a word, from the words around it: à la carte embeddings (Khodak et al. 2018)."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse

from ..corpora.prose import without_markup
from ..corpora.splitting import sentence_starts, split
from ..corpora.tokens import is_word, lower_for, pieces, tokens_of
from ..errors import InputError
from ..vectors.lookup import dense, rarity, rows_of, unit

_FEWEST_TO_LEARN_FROM, _PENALTY = 10, 0.5
_MOST_PLACES = 3_000_000  # to learn the transform from
_LONGEST_EXAMPLE = 30  # tokens to either side


class Uses:
    """The words of some documents, in lower case and without punctuation."""

    def __init__(self, documents: Sequence[str], vectors: KeyedVectors, window: int, pipeline: str) -> None:
        self.window, self._pipeline = window, pipeline
        lines = [[piece for line in text.splitlines() for piece in pieces(without_markup(line))] for text in documents]
        self._text = split(list(chain.from_iterable(lines)), pipeline)
        self._sentences = np.append(sentence_starts(self._text), len(self._text.ids))
        self._places = np.flatnonzero(np.array(list(map(is_word, self._text.types)), bool)[self._text.ids])
        ends = self._text.bounds[np.cumsum(list(map(len, lines)))]
        self.documents = np.searchsorted(ends, self._places, "right")
        folded, names = pd.factorize(np.array(list(map(lower_for(pipeline), self._text.types)), object))
        self.names, self.words = pd.Index(names, object), folded[self._text.ids[self._places]]
        self.counts = np.bincount(self.words, minlength=len(names))

        rows = rows_of(vectors, self.names.tolist())
        if self.counts[rows >= 0].sum() < 0.5 * self.counts.sum() or not len(self.words):
            raise InputError("The vectors know under half of these texts' words: give vectors for their language.")
        self.is_known = rows >= 0
        self.units = unit(dense(vectors.vectors[rows])) * self.is_known[:, None]
        self._table = self._transformed(self.units * rarity(vectors, self.names.tolist()).astype(np.float32)[:, None])

    def _transformed(self, table: np.ndarray) -> np.ndarray:
        """A regression learns to get from a common word's company to its own vector. It never sees the groups."""
        common = (self.counts >= _FEWEST_TO_LEARN_FROM) & self.is_known
        table = table - self.counts @ table / self.counts.sum()
        if common.sum() < table.shape[1] / 2:
            return table.astype(np.float32)
        places = np.flatnonzero(common[self.words])
        places = places[:: len(places) // _MOST_PLACES + 1]
        counts = np.bincount(self.words[places], minlength=len(common))[common].clip(1)[:, None]
        company = self._company(places, 1, self.words[places], len(common))[common] @ table / counts
        weighted = company * np.log1p(counts)
        squares = weighted.T @ company
        ridge = _PENALTY * np.trace(squares) / len(squares) * np.eye(len(squares))
        return (table @ np.linalg.solve(squares + ridge, weighted.T @ self.units[common])).astype(np.float32)

    def _company(self, places: np.ndarray, size: int, owners: np.ndarray, count: int) -> sparse.csr_array:
        """For each of `count` owners, the words around its places, each as a share of a full window."""
        total = sparse.csr_array((count, len(self.names)), dtype=np.float32)
        for step in [*range(-self.window, 0), *range(size, size + self.window)]:
            near = (places + step).clip(0, len(self.words) - 1)
            inside = (near == places + step) & (self.documents[near] == self.documents[places])
            shares = np.full(inside.sum(), 0.5 / self.window, np.float32)
            total += sparse.csr_array((shares, (owners[inside], self.words[near[inside]])), total.shape)
        return total

    def of(self, phrase: str) -> tuple[np.ndarray, np.ndarray]:
        """The places at which a word or phrase begins, and a vector for each."""
        tokens = filter(is_word, tokens_of(lower_for(self._pipeline)(phrase), self._pipeline))
        wanted = self.names.get_indexer(
            [part for token in tokens for part in ([token] if token in self.names else token.split("_"))]
        )
        places = (
            np.flatnonzero(self.words[: len(self.words) - len(wanted) + 1] == wanted[0])
            if len(wanted)
            else np.empty(0, int)
        )
        for step, word in enumerate(wanted):
            places = places[
                (self.words[places + step] == word) & (self.documents[places + step] == self.documents[places])
            ]
        return places, self._company(places, len(wanted), np.arange(len(places)), len(places)) @ self._table

    def sentence(self, place: int) -> str:
        at = self._places[place]
        start, end = self._sentences[np.searchsorted(self._sentences, at, "right") - 1 :][:2]
        span = range(max(start, at - _LONGEST_EXAMPLE), min(end, at + _LONGEST_EXAMPLE))
        text = "".join(
            self._text.types[self._text.ids[token]] + " " * self._text.spaces[token].item() for token in span
        )
        return "… " * int(span.start > start) + text.strip() + " …" * int(span.stop < end)
