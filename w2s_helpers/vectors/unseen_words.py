"""Vectors for unseen words, borrowed from the known words that they look like. No table of n-grams is stored."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from ..corpora.pipelines import language
from ..corpora.tokens import is_lettered, lower_for
from .kinds import SpellingVectors, per_vocabulary
from .provenance import provenance, word_counts
from .spelling import Table, code_points, hash_table, readings

_SHORTEST, _LONGEST = 3, 40  # letters in a word that is worth a guess
_SHORTEST_PART = 4
_TYPOS_SHARE = 0.5  # outside English, beside 1 for the words that an unseen one resembles and 1 for its parts
# Chosen by the cosine with a teacher's own vectors of unseen German words.
MOST_ALIKE, LEAST_COSINE = 8, 0.2
_TOO_COMMON = 1000  # an n-gram that is in more words says little, and would be most of the work
_WORDS_AT_ONCE = 1024
# Pairs are for scripts with a character to a syllable. In an alphabet, most are too common to count.
_NGRAMS = HashingVectorizer(
    analyzer="char_wb", ngram_range=(2, 5), n_features=2**22, alternate_sign=False, norm=None, dtype=np.float32
)


class StandIns(NamedTuple):
    """The known words that stand in for some unseen ones. Those of word `i` are `rows[bounds[i] : bounds[i + 1]]`."""

    rows: np.ndarray  # the weightiest first, for a misspelling
    weights: np.ndarray
    bounds: np.ndarray
    odds: np.ndarray  # for each word: the count of its best stand-in, times how easily that would turn into it
    is_misspelt: np.ndarray  # and not made of its stand-ins

    def shares(self, known_words: int) -> sparse.csr_array:
        """A row for each word over the known ones, which adds up to 1 or is empty."""
        weights = sparse.csr_array((self.weights, self.rows, self.bounds), (len(self.odds), known_words))
        return (sparse.diags_array(1 / weights.sum(axis=1).clip(1e-30)) @ weights).astype(np.float32)


class LookalikeVectors(SpellingVectors):
    """An unseen word is read as a known one in another case, a misspelling, a compound or a derivation."""

    def spell(self, word: str) -> np.ndarray | None:
        """The weighted mean of its lookalikes, if it has any."""
        found = self.stand_ins([word])
        if not len(found.rows):
            return None
        return np.average(self.vectors[found.rows], axis=0, weights=found.weights).astype(np.float32)

    def lookalikes(self, word: str) -> dict[str, float]:
        """The known words that stand in for it, with their weights."""
        found = self.stand_ins([word])
        return {self.index_to_key[row]: weight for row, weight in zip(found.rows, found.weights.tolist(), strict=True)}

    def stand_ins(self, words: Sequence[str]) -> StandIns:
        """The lookalikes of many words at once."""
        pipeline = provenance(self).pipeline
        lowered = list(map(lower_for(pipeline), words))
        whole = [self._whole_words(word) for word in lowered]
        to_guess = [  # an empty string is passed over
            word if not parts and word.isalpha() and _SHORTEST <= len(word) <= _LONGEST else ""
            for word, parts in zip(lowered, whole, strict=True)
        ]
        counts = np.asarray(word_counts(self), np.int64)
        rows, weights, odds, is_misspelt = readings(*code_points(to_guess), *_spellings(self), counts)
        odds[[len(parts) > 1 for parts in whole]] = counts.sum()  # hyphens leave no doubt where the parts are

        # The guesses and the whole words go into one list, in the order of the words that they stand in for.
        owners, places = np.nonzero(rows >= 0)
        whole_rows = np.array([row for parts in whole for row in parts], np.int64)
        all_owners = np.append(owners, np.repeat(np.arange(len(words)), np.fromiter(map(len, whole), int)))
        order = np.argsort(all_owners, kind="stable")
        found = StandIns(
            rows=np.append(rows[owners, places], whole_rows)[order],
            weights=np.append(weights[owners, places], np.ones(len(whole_rows)))[order],
            bounds=np.searchsorted(all_owners[order], np.arange(len(words) + 1)),
            odds=odds,
            is_misspelt=is_misspelt,
        )
        return found if language(pipeline) == "en" else self._with_resemblances(found, lowered)

    def _whole_words(self, word: str) -> list[int]:
        """The row of the word itself, or those of the known words between its hyphens."""
        known = self.key_to_index
        if word in known:
            return [known[word]]
        parts = word.replace("_", " ").replace("-", " ").split()
        if len(parts) < 2:
            return []
        return [known[part] for part in dict.fromkeys(parts) if part in known]

    def _with_resemblances(self, found: StandIns, words: list[str]) -> StandIns:
        """Where words have many forms and long compounds, an unseen one is seldom a typo for its nearest spelling."""
        known = self.key_to_index
        asked = [word if is_lettered(word) and len(word) <= _LONGEST and word not in known else "" for word in words]
        if not any(asked):
            return found
        alike = normalize(resemblances(self, asked).power(3), "l1")  # cubed, so that a clear winner takes most
        alike = alike + self._parts(asked)  # or a long compound would be read as its rarest part
        table = heaviest_first(sparse.csr_array(alike + _TYPOS_SHARE * found.shares(len(self))))
        odds = np.maximum(found.odds, alike @ word_counts(self).astype(float))
        return StandIns(table.indices, table.data, table.indptr, odds, found.is_misspelt & (np.diff(alike.indptr) == 0))

    def _parts(self, words: list[str]) -> sparse.csr_array:
        """A row for each word, in which the known words within it have shares by their lengths."""
        parts = [_parts_within(word, self.key_to_index) for word in words]
        shares = [len(part) / len(word) for word, found in zip(words, parts, strict=True) for part in found]
        rows = [self.key_to_index[part] for found in parts for part in found]
        return sparse.csr_array((shares, rows, np.cumsum([0, *map(len, parts)])), (len(words), len(self)))


def _parts_within(word: str, known: Container[str]) -> list[str]:
    """The longest known words in it, from left to right, if they make up half of it."""
    parts = []
    start = 0
    while start < len(word):
        pieces = (word[start:end] for end in range(len(word), start + _SHORTEST_PART - 1, -1))
        if part := next((piece for piece in pieces if piece in known), ""):
            parts.append(part)
        start += len(part) or 1
    return list(dict.fromkeys(parts)) if 2 * len("".join(parts)) >= len(word) else []


@per_vocabulary
def _spellings(vectors: KeyedVectors) -> tuple[Table, np.ndarray]:
    """A hash table of the words, and their alphabet."""
    words = list(map(str, vectors.index_to_key))
    letters = Counter("".join(words[:5000]).lower())
    alphabet = [ord(letter) for letter, _ in letters.most_common(40) if letter.isalpha()]
    return hash_table(*code_points(words)), np.array(alphabet, np.int64)


def resemblances(vectors: KeyedVectors, words: Sequence[str]) -> sparse.csr_array:
    """A row for each word, with its cosines with the few known words that share most of its character n-grams."""
    weighting, words_with = _index(vectors)
    parts = []
    for start in range(0, len(words), _WORDS_AT_ONCE):
        cosines = weighting.transform(_NGRAMS.transform(words[start : start + _WORDS_AT_ONCE])) @ words_with
        cosines.data[cosines.data < LEAST_COSINE] = 0
        cosines.eliminate_zeros()
        cosines = heaviest_first(sparse.csr_array(cosines))
        places = np.arange(cosines.nnz) - cosines.indptr[:-1].repeat(np.diff(cosines.indptr))
        cosines.data[places >= MOST_ALIKE] = 0
        cosines.eliminate_zeros()
        parts.append(cosines)
    return sparse.vstack(parts, format="csr")


def heaviest_first(table: sparse.csr_array) -> sparse.csr_array:
    """The same table, with each row's entries stored from the largest down."""
    order = np.lexsort((table.indices, -table.data, np.arange(table.shape[0]).repeat(np.diff(table.indptr))))
    return sparse.csr_array((table.data[order], table.indices[order], table.indptr), table.shape)


@per_vocabulary
def _index(vectors: KeyedVectors) -> tuple[TfidfTransformer, sparse.csr_matrix]:
    """The TF-IDF weights of the n-grams, and a row for each of them over the known words."""
    counts = _NGRAMS.transform(str(word).encode(errors="replace").decode() for word in vectors.index_to_key)
    weighting = TfidfTransformer().fit(counts)
    table = weighting.transform(counts)
    table.data[np.bincount(table.indices)[table.indices] > _TOO_COMMON] = 0
    table.eliminate_zeros()
    return weighting, table.T.tocsr()
