"""KeyedVectors over a sparse table. gensim's own searches would make it dense, or fail on it."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.preprocessing import normalize


class SparseVectors(KeyedVectors):
    """Weighted counts with one column per context, named in `contexts`. Only single rows are made dense."""

    contexts: list[str]

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        vector = self.vectors[[self.get_index(key)]].toarray()[0]
        return vector / (np.linalg.norm(vector) or 1) if norm else vector

    def fill_norms(self, force: bool = False) -> None:
        self.norms = sparse.linalg.norm(self.vectors, axis=1)

    def get_normed_vectors(self) -> sparse.csr_array:
        return normalize(self.vectors)

    def _cosines(self, query: Any) -> np.ndarray:
        vector = query if isinstance(query, np.ndarray) else self.get_vector(query)
        self.fill_norms()
        return self.vectors @ vector / np.maximum(self.norms * np.linalg.norm(vector), 1e-12)

    def distances(self, word_or_vector: Any, other_words: Any = ()) -> np.ndarray:
        cosines = self._cosines(word_or_vector)
        return 1 - (cosines[list(map(self.get_index, other_words))] if len(other_words) else cosines)

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
    ) -> Any:
        given = [(key, sign) for keys, sign in ((positive, 1), (negative, -1)) for key in _listed(keys)]
        keys, weights = zip(*(key if isinstance(key, tuple) else (key, sign) for key, sign in given), strict=True)
        query = self.get_mean_vector(keys, list(weights), ignore_missing=False)
        return self._best(self._cosines(query), keys, topn, slice(clip_start, restrict_vocab or clip_end))

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        sides = _listed(positive), _listed(negative)
        above, below = (np.prod([(1 + self._cosines(key)) / 2 for key in keys], axis=0) for keys in sides)
        return self._best(above / (below + 1e-6), sides[0] + sides[1], topn, slice(restrict_vocab))

    def _best(self, scores: np.ndarray, asked: Any, topn: int | None, span: slice) -> Any:
        if topn is None:
            return scores[span]
        barred = {self.get_index(key) for key in asked if not isinstance(key, np.ndarray)}
        best = np.arange(len(scores))[span][np.argsort(-scores[span])[: topn + len(barred)]]
        return [(self.index_to_key[row], float(scores[row])) for row in best if row not in barred][:topn]


def _listed(keys: Any) -> list[Any]:
    is_one = isinstance(keys, str | int) or (isinstance(keys, np.ndarray) and keys.ndim == 1)
    return [] if keys is None else [keys] if is_one else list(keys)
