"""The vectors of a text's words, with guesses for unseen ones.

A guess helps a sentence when it is right, as *receive* for *recieve*, and misleads when it is wrong, as *Ovid* for
*covid*. So a guessed word points only partly where its stand-ins do. The rest of it is a direction of its own, drawn
from its spelling, which it shares with no other word. A name or a number that looks like nothing has only that.
"""

import functools
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from ..vectors.frequency import word_counts
from ..vectors.kinds import Matrix
from ..vectors.lookalikes import LookalikeVectors, StandIns
from ..vectors.lookup import dense, rarity_of_rows, rows_of, table_for, unit
from .texts import Texts

# The cosine of a guessed word with its stand-ins. All was chosen on STS train and dev, also with typing errors put in.
LEAST_TRUST, MOST_TRUST = 0.5, 0.95
# A guess is as likely as not when its odds, as a share of all text, are this much. That is for five letters: a longer
# word is less likely to be near a known one by chance, and one with a capital is more likely to be a name.
EVEN_ODDS, PER_LETTER, FOR_A_NAME = 1e-5, 0.25, 30
_PATTERNS = 1024
_RARE_WORDS = 200  # the last of a vocabulary


class Words(NamedTuple):
    """Word `i` has the vector `table[rows[i]]`, or none if `rows[i]` is -1."""

    table: Matrix
    rows: np.ndarray
    read_as: np.ndarray  # its row in the vocabulary, or that of the word which it misspells, or -1
    has_own_directions: bool = False  # then `table[i]` is that of a word `i` that has no vector

    def rows_in(self, texts: Texts) -> np.ndarray:
        """The row of each word of the texts, or -1. Own directions keep texts apart, but alone they mean nothing."""
        rows = self.rows[texts.ids]
        if not self.has_own_directions:
            return rows
        known_so_far = np.append(0, np.cumsum(rows >= 0))
        has_known_word = np.diff(known_so_far[texts.bounds]) > 0
        return np.where(has_known_word.repeat(np.diff(texts.bounds)), texts.ids, -1)

    def matrix(self) -> np.ndarray:
        """A row for each word, which is zero if it has no vector."""
        matrix = np.asarray(dense(self.table[self.rows]), np.float32)
        matrix[self.rows < 0] = 0
        return matrix

    def rarity(self, vectors: KeyedVectors) -> np.ndarray:
        """SIF's weights. A misspelling weighs as the word that was meant, and any other unseen word in full."""
        return rarity_of_rows(vectors, self.read_as)


def look_up(vectors: KeyedVectors, words: Sequence[str], guess: bool = True) -> Words:
    """Without `guess`, only the words of the vocabulary have vectors."""
    rows = rows_of(vectors, words)
    if not guess:
        return Words(vectors.vectors, rows, rows)
    if not isinstance(vectors, LookalikeVectors):
        return Words(*table_for(vectors, words), rows)

    unseen = np.flatnonzero(rows < 0)
    unseen_words = [words[at] for at in unseen.tolist()]
    if not unseen_words:
        return Words(vectors.vectors, rows, rows)
    stand_ins = vectors.stand_ins(unseen_words)
    table = np.asarray(vectors.vectors[rows], np.float32)
    table[unseen] = _guessed(vectors, unseen_words, stand_ins)
    own_rows = np.arange(len(words))
    own_rows[unseen[np.diff(stand_ins.bounds) == 0]] = -1
    rows[unseen[stand_ins.is_misspelt]] = stand_ins.rows[stand_ins.bounds[:-1][stand_ins.is_misspelt]]
    return Words(table, own_rows, rows, has_own_directions=True)


def _guessed(vectors: KeyedVectors, words: list[str], stand_ins: StandIns) -> np.ndarray:
    """Each is as long as the mean of its stand-ins, and its cosine with that mean is our trust in it.

    With no stand-in, it is as long as a rare word.
    """
    means = stand_ins.shares(len(vectors)) @ vectors.vectors
    lengths = np.sqrt(np.einsum("ij,ij->i", means, means))

    trust = _trust(words, stand_ins.odds / word_counts(vectors).sum())
    rare_length = np.linalg.norm(vectors.vectors[-_RARE_WORDS:], axis=1).mean()
    own_lengths = np.where(lengths > 0, np.sqrt(1 - trust**2) * lengths, rare_length)

    own = own_directions(words, vectors.vector_size)
    own -= means * (np.einsum("ij,ij->i", own, means) / (lengths**2).clip(1e-30))[:, None]  # now at right angles
    return trust[:, None] * means + own_lengths[:, None] * unit(own)


def _trust(words: list[str], odds: np.ndarray) -> np.ndarray:
    """High where the stand-in is a likelier source of the word than chance is."""
    by_chance = EVEN_ODDS * PER_LETTER ** (np.fromiter(map(len, words), float).clip(max=40) - 5)
    by_chance[[word.istitle() for word in words]] *= FOR_A_NAME
    return (LEAST_TRUST + (MOST_TRUST - LEAST_TRUST) * odds / (odds + by_chance)).astype(np.float32)


def own_directions(words: list[str], size: int) -> np.ndarray:
    """Random, but fixed by the spelling. A product of three patterns is unlike that of any other three."""
    codes = np.array([zlib.crc32(word.lower().encode(errors="replace")) for word in words], np.int64)
    first, second, third = _patterns(size)
    return first[codes % _PATTERNS] * second[codes // _PATTERNS % _PATTERNS] * third[codes // _PATTERNS**2 % _PATTERNS]


@functools.lru_cache(maxsize=4)
def _patterns(size: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(-1, 1, (3, _PATTERNS, size)).astype(np.float32)
