"""Compositions of two words: two formulas, and two that are learned by regression from a corpus's own phrases.

A phrase that occurs often can be given a vector as a word is, from its company. These observed vectors are the
targets for one matrix on all phrases (Guevara 2010) or one per first word (Baroni and Zamparelli 2010).
"""

import functools
from collections.abc import Callable

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.linear_model import Ridge

from ..contexts.dependency import marked_as
from ..corpora.corpus import Corpus
from ..corpora.parsing import parse_of
from ..corpora.shard import Shard
from ..machine.errors import MissingDataError
from ..machine.jobs import progress
from ..vectors.lookup import is_known, rarity, row_products, rows_of, unit
from .structured import require_roles
from .sums import concatenated
from .texts import Learned, Setup, Texts

_FEWEST_OCCURRENCES = 5
_WINDOW = 5
_MOST_WORDS = 30_000_000  # more text adds time and memory, and few phrases that matter


Formula = Callable[[np.ndarray, np.ndarray, np.ndarray, Setup], np.ndarray]


def _of_two_words(formula: Formula) -> Callable[[Texts, Setup], np.ndarray]:
    """`formula` gets the vectors of the first and second words, and the rows of the first."""

    @functools.wraps(formula)
    def transform(texts: Texts, setup: Setup) -> np.ndarray:
        first, second = np.hsplit(concatenated(texts, setup, 2), 2)
        both = is_known(first) & is_known(second)
        result = first + second  # a lone word stands for itself
        if both.any():
            rows = rows_of(setup.vectors, texts.types)[texts.ids[texts.bounds[:-1][both]]]
            result[both] = formula(first[both], second[both], rows, setup)
        return result

    return transform


@_of_two_words
def weighted(first: np.ndarray, second: np.ndarray, _: np.ndarray, setup: Setup) -> np.ndarray:
    """Mitchell and Lapata's weighted addition."""
    return (1 - setup.weight) * first + setup.weight * second


@_of_two_words
def dilated(first: np.ndarray, second: np.ndarray, _: np.ndarray, setup: Setup) -> np.ndarray:
    """Mitchell and Lapata's dilation: stretch the second word along the direction of the first."""
    along = (setup.weight - 1) * row_products(first, second)[:, None] * first
    return row_products(first, first)[:, None] * second + along


def fit(corpus: Corpus, setup: Setup) -> Learned:
    """The phrases, the matrix that all of them share, and what that gets wrong for each."""
    if corpus.has_wrong_parser:
        raise MissingDataError(
            f"The English parser cannot find the phrases of {corpus.name}: set pipeline to one for its language."
        )
    require_roles(corpus.pipeline)
    phrases, observed = observed_phrases(setup.vectors, corpus)
    first, second = (unit(setup.vectors.vectors[rows]) for rows in phrases.T)
    # Each model learns what the simpler one gets wrong, so with little evidence it stays close to it.
    ridge = Ridge(setup.weight, fit_intercept=False).fit(np.hstack([first, second]), observed - (first + second) / 2)
    shared = ridge.coef_.reshape(first.shape[1], -1)
    return {"phrases": phrases, "shared": shared, "errors": observed - _with_shared(first, second, shared)}


def _with_shared(first: np.ndarray, second: np.ndarray, shared: np.ndarray) -> np.ndarray:
    first, second = unit(first), unit(second)
    return (first + second) / 2 + np.hstack([first, second]) @ shared.T


@_of_two_words
def full_additive(first: np.ndarray, second: np.ndarray, _: np.ndarray, setup: Setup) -> np.ndarray:
    """One matrix for the first word and one for the second, whatever the words."""
    return _with_shared(first, second, setup.learned["shared"])


@_of_two_words
def matrices(first: np.ndarray, second: np.ndarray, rows: np.ndarray, setup: Setup) -> np.ndarray:
    """A first word's matrix is fitted when it is asked for. A word with no phrases keeps the shared model."""
    result = _with_shared(first, second, setup.learned["shared"])
    firsts, seconds = setup.learned["phrases"].T
    for row in np.intersect1d(rows, firsts):
        seen = unit(setup.vectors.vectors[seconds[firsts == row]]), setup.learned["errors"][firsts == row]
        result[rows == row] += Ridge(setup.weight, fit_intercept=False).fit(*seen).predict(unit(second[rows == row]))
    return result


def observed_phrases(vectors: KeyedVectors, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """The frequent adjective-noun, noun-noun and verb-object phrases as pairs of rows, and a vector for each."""
    shards = corpus.sample(_MOST_WORDS).parse().shards
    size = len(vectors)
    spellings = corpus.spellings(lowercase=False)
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
    parse = parse_of(shard)
    sentences = shard.sentence_numbers()
    rows = np.where(shard.is_word(), rows_of_types[shard.tokens()], -1)
    is_german_adjective = marked_as(parse, parse.labels, {"nk"}) & marked_as(parse, parse.tags, {"ADJA"})
    is_german_adjective &= marked_as(parse, parse.tags, {"NN"})[parse.heads]
    is_related = marked_as(parse, parse.labels, {"amod", "compound", "dobj", "obj", "oa"})
    dependents = np.flatnonzero(is_related | is_german_adjective)
    ends = np.sort([dependents, parse.heads[dependents]], axis=0)
    left, right = ends[:, (rows[ends] >= 0).all(axis=0)]
    steps = np.arange(1, _WINDOW + 1)
    wanted = np.hstack([left[:, None] - steps, right[:, None] + steps])
    near = wanted.clip(0, len(rows) - 1)
    inside = (near == wanted) & (sentences[near] == sentences[left, None])
    return rows[left] * size + rows[right], np.where(inside, rows[near], -1).astype(np.int32)
