"""Find the vectors of words as people write them, and make new vectors out of old ones.

Every score and composition goes through here, so all of them find the same words.
"""

import copy
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse
from sklearn.preprocessing import normalize

from ..corpora.tokens import lower_turkic, normalise
from ..machine import cache
from ..machine.errors import InputError, brief, warn
from .kinds import Matrix, SpellingVectors, Vectors, as_ours, keyed, per_vocabulary
from .provenance import UNKNOWN, Provenance, about, counts_and_source, inherited, provenance, record, word_counts
from .unseen_words import LookalikeVectors

NGRAMS = "its n-grams"
WINDOW = 10  # words to either side of a use
_SIF_SMOOTHING = 1e-3  # Arora, Liang and Ma's `a`
_JOINERS = str.maketrans({" ": "_", "\u200c": "", "\u200d": ""})


def listed_words(words: Iterable[str]) -> list[str]:
    """The word or words that a user asks about, as a list. Half an emoji, which no table can hold, becomes "?"."""
    if isinstance(words, pd.DataFrame) or not isinstance(words, Iterable):
        raise InputError(f"Give a word, or a list or a column of words, not a {type(words).__name__}.")
    found = [words] if isinstance(words, str) else list(words)
    for number, word in enumerate(found, 1):
        if not isinstance(word, str):
            raise InputError(f"Word {number} is {brief(word)}, which is not text: drop it, or write it as a string.")
    return [word.encode(errors="replace").decode() for word in found]


def rows_of(vectors: KeyedVectors, words: Sequence[str]) -> np.ndarray:
    """Each word's row, or -1. The exact spelling wins, so `apple` is never scored with `Apple` if it has its own."""
    find = vectors.key_to_index.get
    rows = np.fromiter(map(find, words, repeat(-1)), np.int64, len(words))
    for respell in (str.lower, str.capitalize, str.upper, lower_turkic, _loosely):
        missing = np.flatnonzero(rows < 0).tolist()
        rows[missing] = [find(respell(words[at]), -1) for at in missing]
    if missing := np.flatnonzero(rows < 0).tolist():
        unusual = _unusual_spellings(vectors)
        rows[missing] = [unusual.get(_loosely(words[at]), -1) for at in missing]
    return rows


def _loosely(word: str) -> str:
    if word.isascii() and word.isalnum():  # as most are, and this is far quicker
        return word.lower()
    return normalise(word).casefold().translate(_JOINERS)


@per_vocabulary
def _unusual_spellings(vectors: KeyedVectors) -> dict[str, int]:
    """The rows of words that no change of case would find: in another normal form, with curly quotes, like `iPod`."""
    rows: dict[str, int] = {}
    for row, word in enumerate(map(str, vectors.index_to_key)):
        is_plain = word.isascii() and word.isalnum()
        if not (is_plain and (word.islower() or word in (word.capitalize(), word.upper()))):
            rows.setdefault(_loosely(word), row)
    return {word: row for word, row in rows.items() if word not in vectors.key_to_index}


def rarity(vectors: KeyedVectors, words: Sequence[str]) -> np.ndarray:
    """SIF's weight: near 0 for "the", near 1 for a rare or unknown word."""
    return rarity_of_rows(vectors, rows_of(vectors, words))


def rarity_of_rows(vectors: KeyedVectors, rows: np.ndarray) -> np.ndarray:
    """The same for words that have been looked up."""
    counts, source = counts_and_source(vectors)
    if source == UNKNOWN:
        warn("These vectors have no counts and are not in order of frequency, so all words weigh alike: sort the file.")
    return _SIF_SMOOTHING / (_SIF_SMOOTHING + np.where(rows >= 0, counts[rows], 0) / counts.sum())


def embed(vectors: KeyedVectors, words: Sequence[str], *, guess: bool = True) -> Matrix:
    """One row per word. An unknown word's is zero, unless the vectors can spell it and `guess` allows that."""
    rows = rows_of(vectors, words)
    if sparse.issparse(vectors.vectors):
        return sparse.diags_array((rows >= 0).astype(np.float32)) @ vectors.vectors[rows]
    matrix = np.asarray(vectors.vectors[rows], np.float32)
    matrix[rows < 0] = 0
    if guess and can_spell(vectors):
        for at in np.flatnonzero(rows < 0).tolist():
            if (vector := _spelled(vectors, words[at])) is not None:
                matrix[at] = vector
    return matrix


def can_spell(vectors: KeyedVectors) -> bool:
    """Whether they can make a vector for a word that they have not seen. fastText with `-maxn 0` cannot."""
    return vectors.bucket > 0 if isinstance(vectors, FastTextKeyedVectors) else isinstance(vectors, SpellingVectors)


def _spelled(vectors: KeyedVectors, word: str) -> np.ndarray | None:
    if isinstance(vectors, FastTextKeyedVectors):
        word = word.encode(errors="ignore").decode()  # half an emoji has no bytes to hash
        # By what the vectors record, so that a saved Composer spells as it did.
        return FastTextKeyedVectors.get_vector(vectors, word.lower() if provenance(vectors).lowercase else word)
    return vectors.spell(word)


def guesses(vectors: KeyedVectors, words: Sequence[str]) -> dict[str, str]:
    """Those of the words that have no vector of their own but would be given one, each with what it is made from.

    For example {"covid": "“ovid”"}, or {"covid": "its n-grams"}. Where a word is the subject of a question, the answer
    for such a word is about other words, so it must be left out or marked.
    """
    unseen = [word for word, row in zip(words, rows_of(vectors, words), strict=True) if row < 0]
    spelled = [word for word, known in zip(unseen, is_known(embed(vectors, unseen)), strict=True) if known]
    if isinstance(vectors, LookalikeVectors):
        return {word: " and ".join(f"“{other}”" for other in vectors.lookalikes(word)) for word in spelled}
    return dict.fromkeys(spelled, NGRAMS)


def table_for(vectors: KeyedVectors, words: Sequence[str]) -> tuple[Matrix, np.ndarray]:
    """A matrix and each word's row in it, or -1. Unlike `embed`, it copies nothing unless words must be spelled."""
    if not can_spell(vectors):
        return vectors.vectors, rows_of(vectors, words)
    matrix = embed(vectors, words)
    return matrix, np.where(is_known(matrix), np.arange(len(words)), -1)


def unit(matrix: Matrix) -> Matrix:
    """Rows of length 1. Zero rows stay zero."""
    return normalize(matrix) if matrix.shape[0] else matrix


def dense(matrix: Matrix) -> np.ndarray:
    """A NumPy array, whether or not the matrix was sparse."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def row_products(first: Matrix, second: Matrix) -> np.ndarray:
    """The dot product of each row with its partner."""
    if sparse.issparse(first):
        return np.asarray(first.multiply(second).sum(axis=1), float).ravel()
    return np.einsum("ij,ij->i", first, second, dtype=float)


def is_known(matrix: Matrix) -> np.ndarray:
    """Which rows are not all zero."""
    return row_products(matrix, matrix) > 0 if sparse.issparse(matrix) else matrix.any(axis=1)


def cosines(first: Matrix, second: Matrix) -> np.ndarray:
    """Row by row. A zero row has no cosine, so it gives NaN."""
    lengths = np.sqrt(row_products(first, first) * row_products(second, second))
    # Rounded, so that pairs which tie in exact arithmetic also tie in a ranking.
    return np.round(row_products(first, second) / np.where(lengths > 0, lengths, np.nan), 6)


def nearness(window: int) -> np.ndarray:
    """The weights of the words to one side, from the nearest outwards. They fall evenly, as word2vec's do."""
    return np.arange(window, 0, -1, dtype=np.float32) / window


def contributions(vectors: KeyedVectors, words: Sequence[str]) -> Matrix:
    """Each word's unit vector times its SIF weight. An unknown word adds nothing: it is never guessed."""
    weights = sparse.diags_array(rarity(vectors, words).astype(np.float32))
    return weights @ unit(embed(vectors, words, guess=False))


def fingerprint(vectors: KeyedVectors) -> str:
    """By content, since users may edit vectors in place."""
    matrix = vectors.vectors
    arrays = [matrix.data, matrix.indices, matrix.indptr] if sparse.issparse(matrix) else [matrix]
    return cache.key(type(vectors).__name__, vectors.index_to_key, cache.array_digest(*arrays, word_counts(vectors)))


def derive(
    source: KeyedVectors,
    matrix: Matrix,
    words: Sequence[str] | None = None,
    counts: np.ndarray | None = None,
    *,
    kind: type | None = None,
    **facts: Any,
) -> Vectors:
    """Vectors with the rows of `matrix`, which know all that `source` knew of its origin. `source` is untouched.

    `words` are by default the source's, and `counts` are its counts of those words.
    Without a `kind`, they are in the source's space, and keep its class, n-grams, contexts and training settings.
    With one, they are in a new space, and keep only the fields of `Provenance`.
    `facts` are fields of `Provenance` that change.
    """
    source_counts, counted_how = counts_and_source(source)
    if words is None:
        words = source.index_to_key
    attributes = {"count": counts}  # gensim's arrays with a value for each word
    if counts is None:
        rows = [source.key_to_index[word] for word in words]
        attributes = {name: values[rows] for name, values in (source.expandos | {"count": source_counts}).items()}
    result = keyed(words, matrix, attributes["count"], kind or Vectors)
    result.expandos = attributes

    carried = copy.deepcopy(about(source))
    if kind:
        carried = {name: fact for name, fact in carried.items() if name in Provenance._fields}
    else:
        table, result = result, as_ours(source)
        vars(result).update(vars(table))
    if "phrases" in carried:
        carried["phrases"] = [phrase for phrase in carried["phrases"] if phrase in result.key_to_index]
    result.about = carried
    record(result, **{"counts": counted_how} | facts)
    return result


def subset(vectors: KeyedVectors, rows: np.ndarray | slice) -> Vectors:
    """Only some of the words. The vectors are of the same kind, so subwords and the names of contexts stay."""
    return derive(vectors, vectors.vectors[rows], np.array(vectors.index_to_key, object)[rows].tolist())


def join_vectors(first: KeyedVectors, *others: KeyedVectors) -> Vectors:
    """Several models side by side (Melamud et al. 2016), so that a cosine is the mean of the cosines in the models.

    All are dense, and of any width. The result has those words of `first` that the `others` have or can spell.
    """
    models = first, *others
    if wrong := [model for model in models if not isinstance(model, KeyedVectors)]:
        raise InputError(f"join_vectors takes word vectors, each as an argument of its own, not {brief(wrong[0])}.")
    if any(sparse.issparse(model.vectors) for model in models):
        raise InputError("Sparse counts are too wide to join: train with a reduction or with max_contexts.")
    rows = np.flatnonzero(np.all([is_known(embed(model, first.index_to_key)) for model in models], axis=0))
    if not len(rows):
        raise InputError("These models have no word in common.")
    words = [first.index_to_key[row] for row in rows]
    widths = [model.vector_size for model in models]
    matrix = np.empty((len(words), sum(widths)), np.float32)
    lengths = []
    for model, part in zip(models, np.hsplit(matrix, np.cumsum(widths[:-1])), strict=True):
        part[:] = embed(model, words)
        lengths.append(np.sqrt(row_products(part, part)))
        part /= lengths[-1][:, None]
    # Length is a word's weight in a sum: skip-gram keeps "the" short. So each word keeps its usual length.
    # If some models are weighted already, their lengths alone are kept, and the result is weighted once.
    weighted = [each for each, model in zip(lengths, models, strict=True) if provenance(model).weighted]
    matrix *= np.mean([each / each.mean() for each in weighted or lengths], axis=0)[:, None]
    joined = derive(first, matrix, words, kind=Vectors, weighted=bool(weighted), **inherited(*models))
    for name in ("corpus", "words", "recipe"):  # said of the whole only if it is true of each part
        if any(about(other).get(name) != about(first).get(name) for other in others):
            joined.about.pop(name, None)
    return joined
