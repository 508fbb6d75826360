"""Compositions learned by regression from a corpus's own two-word phrases.

A phrase that occurs often can be given a vector as a word is, from its company. These observed vectors are the
targets for one matrix on all phrases (Guevara 2010) or one per first word (Baroni and Zamparelli 2010).
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.linear_model import Ridge

from ..contexts.dependency import named
from ..corpora.corpus import Corpus
from ..corpora.parsing import parse_of
from ..corpora.shard import Shard
from ..errors import MissingDataError
from ..methods.lookup import rows_of, unit
from ..progress import progress
from .texts import rarity

_FEWEST_OCCURRENCES = 5
_WINDOW = 5
_MOST_WORDS = 30_000_000  # more text adds time and memory, and few phrases that matter


class PhraseRegression:
    def __init__(self, vectors: KeyedVectors, corpus: Corpus, penalty: float) -> None:
        self.vectors, self.penalty = vectors, penalty
        self.phrases, observed = observed_phrases(vectors, corpus)
        first, self.seconds = (unit(vectors.vectors[rows]) for rows in self.phrases.T)
        # Each model learns what the simpler one gets wrong, so with little evidence it stays close to it.
        self.shared = Ridge(penalty, fit_intercept=False)
        self.shared.fit(np.hstack([first, self.seconds]), observed - (first + self.seconds) / 2)
        self.errors = observed - self.full_additive(first, self.seconds)

    def full_additive(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        first, second = unit(first), unit(second)
        return (first + second) / 2 + self.shared.predict(np.hstack([first, second]))

    def matrices(self, first_words: Sequence[str], first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """A first word's matrix is fitted when it is asked for. A word with no phrases keeps the shared model."""
        result, rows = self.full_additive(first, second), rows_of(self.vectors, first_words)
        for row in np.intersect1d(rows, self.phrases[:, 0]):
            seen = self.phrases[:, 0] == row
            matrix = Ridge(self.penalty, fit_intercept=False).fit(self.seconds[seen], self.errors[seen])
            result[rows == row] += matrix.predict(unit(second[rows == row]))
        return result


def observed_phrases(vectors: KeyedVectors, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """The frequent adjective-noun, noun-noun and verb-object phrases as pairs of rows, and a vector for each."""
    shards, size, spellings = corpus.sample(_MOST_WORDS).parse()._shards, len(vectors), corpus._spellings(False)
    rows = rows_of(vectors, spellings.names.tolist())
    found = [_occurrences(shard, rows[spellings.of(shard)], size) for shard in progress("Finding phrases", shards)]
    keys, company = (np.concatenate(column) for column in zip(*found, strict=True))
    numbers, distinct = pd.factorize(keys)
    frequent = np.flatnonzero(np.bincount(numbers) >= _FEWEST_OCCURRENCES)
    if len(frequent) < 2:
        raise MissingDataError(
            f"{corpus.name} is too small to learn from: no phrases occur {_FEWEST_OCCURRENCES} times."
        )
    occurrence, place = np.nonzero(company >= 0)
    near = company[occurrence, place]
    weights = rarity(vectors, vectors.index_to_key).astype(np.float32)[near]
    counts = sparse.csr_array((weights, (numbers[occurrence], near)), (len(distinct), size))[frequent]
    observed = unit(counts @ unit(vectors.vectors))
    return np.column_stack(np.divmod(distinct[frequent], size)), unit(observed - observed.mean(axis=0))


def _occurrences(shard: Shard, rows_of_types: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A key for each occurrence of a phrase, and the rows of the words on either side of it."""
    parse, sentences = parse_of(shard), shard.sentence_numbers()
    rows = np.where(shard.is_word(), rows_of_types[shard.tokens()], -1)
    dependents = np.flatnonzero(named(parse, parse.labels, {"amod", "compound", "dobj", "obj"}))
    ends = np.sort([dependents, parse.heads[dependents]], axis=0)
    left, right = ends[:, (rows[ends] >= 0).all(axis=0)]
    steps = np.arange(1, _WINDOW + 1)
    wanted = np.hstack([left[:, None] - steps, right[:, None] + steps])
    near = wanted.clip(0, len(rows) - 1)
    inside = (near == wanted) & (sentences[near] == sentences[left, None])
    return rows[left] * size + rows[right], np.where(inside, rows[near], -1).astype(np.int32)
