"""What a composition has to work with: texts as one array of words, and the vectors of those words."""

import functools
import json
import random
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..corpora.corpus import Corpus
from ..corpora.language import foreign_rows, warn_if_foreign
from ..corpora.tokens import LONGEST_TOKEN, is_word, pieces, split, tokens_of
from ..machine.errors import InputError, brief
from ..vectors.kinds import Matrix, per_vocabulary
from ..vectors.lookup import dense, rarity_of_rows, rows_of, table_for, unit
from ..vectors.provenance import phrases_among, provenance, word_counts
from ..vectors.unseen_words import LookalikeVectors, StandIns

Sentences = Corpus | Iterable[str] | Iterable[Sequence[str]]
Learned = dict[str, np.ndarray]  # only arrays, so that it can be saved without a pickle

_COMMON_WORDS, _TEXTS_TO_SAMPLE = 3000, 500
_FEWEST_COMMON_WORDS = 500  # a smaller vocabulary is a toy, and lacks most of its own language too
# The cosine of a guessed word with its stand-ins. All was chosen on STS train and dev, also with typing errors put in.
LEAST_TRUST, MOST_TRUST = 0.5, 0.95
# A guess is as likely as not when its odds, as a share of all text, are this much. That is for five letters: a longer
# word is less likely to be near a known one by chance, and one with a capital is more likely to be a name.
EVEN_ODDS, PER_LETTER, FOR_A_NAME = 1e-5, 0.25, 30
_PATTERNS = 1024
_RARE_WORDS = 200  # the last of a vocabulary


def as_list(texts: Any) -> list[Any]:
    """The items of anything that holds texts, or a message where Python would give keys, headings or letters."""
    if isinstance(texts, pd.DataFrame | np.ndarray) and texts.ndim == 2 and texts.shape[1] == 1:
        return np.asarray(texts, object)[:, 0].tolist()
    if isinstance(texts, pd.DataFrame):
        raise InputError(f"Give one column of texts, not a DataFrame with the columns {brief(texts.columns.tolist())}.")
    if isinstance(texts, Mapping):
        raise InputError(f"Give a list of texts, not a {type(texts).__name__}: choose its .values() or its .keys().")
    if isinstance(texts, str | bytes) or not np.iterable(texts):
        raise InputError(f"Give a list of texts, not one {type(texts).__name__}.")
    return list(texts)


def listed(texts: Sentences) -> list[str | Sequence[str]]:
    """Each item is a text, or a list of words."""
    if isinstance(texts, Corpus):
        return list(texts.sentences())
    found = as_list(texts)
    for number, text in enumerate(found, 1):
        if isinstance(text, str):
            continue
        if not isinstance(text, list | tuple | np.ndarray):
            advice = ": drop the missing ones, or fill them with ''" if pd.isna(text) is True else ""
            raise InputError(f"Sentence {number} is {brief(text)}, which is neither text nor a list of words{advice}.")
        if wrong := [word for word in text if not isinstance(word, str)]:
            raise InputError(f"A list of words may hold only strings, and sentence {number} has {brief(wrong[0])}.")
    return found


@per_vocabulary
def common_words(vectors: KeyedVectors) -> frozenset[str]:
    """Their commonest words, in lower case, which show what their language is."""
    if len(vectors) < _FEWEST_COMMON_WORDS:
        return frozenset()
    counts = word_counts(vectors)
    least = np.sort(counts)[-_COMMON_WORDS:].min()
    return frozenset(str(vectors.index_to_key[row]).lower() for row in np.flatnonzero(counts >= least))


def check_language(texts: list[Any], vectors: KeyedVectors, reader: str, language: str = "en") -> None:
    """Warn of texts in another language. To read them all takes half as long as a sum, so a sample goes first."""
    common = common_words(vectors)
    sample = texts if len(texts) <= _TEXTS_TO_SAMPLE else random.Random(0).sample(texts, _TEXTS_TO_SAMPLE)
    if common and foreign_rows(sample, language, common):
        warn_if_foreign(texts, reader, language, common)


class Phrases(NamedTuple):
    whole: frozenset[str]
    firsts: set[str]  # the words that begin one, in lower case
    seconds: set[str]  # and those that come next
    longest: int  # in words


@per_vocabulary
def phrases_of(vectors: KeyedVectors) -> Phrases | None:
    """Those that their training recorded, such as hot_dog, or else their words that have underscores."""
    whole = provenance(vectors).phrases or phrases_among(vectors.index_to_key)
    parts = (phrase.lower().split("_") for phrase in whole)
    usable = [words for words in parts if len(words) > 1 and all(map(is_word, words))]
    if not usable:
        return None
    firsts, seconds = {words[0] for words in usable}, {words[1] for words in usable}
    return Phrases(frozenset(whole), firsts, seconds, max(map(len, usable)))


class Texts:
    """Text `i` is made of the words `types[ids[bounds[i] : bounds[i + 1]]]`. Punctuation is left out.

    Any of the `phrases` becomes one word.
    """

    def __init__(self, texts: Sentences, pipeline: str, phrases: Phrases | None = None) -> None:
        given = listed(texts)
        if all(isinstance(text, str) for text in given):
            self.types, self._token_ids, self._token_bounds = _split_texts(given, pipeline)
        else:
            lists = [tokens_of(text, pipeline) if isinstance(text, str) else text for text in given]
            self.types, self._token_ids, self._token_bounds = _numbered(lists)
        self.is_word = np.fromiter(map(is_word, self.types), bool, len(self.types))[self._token_ids]  # for each token
        self.kept = self.is_word.copy()  # whether it has a place in `ids`
        self.ids = self._token_ids[self.kept]
        self.bounds = np.searchsorted(np.flatnonzero(self.kept), self._token_bounds)
        if phrases:
            self._join(phrases)

    def _join(self, phrases: Phrases) -> None:
        """As in a corpus, the longest phrase at the earliest place wins. It may span a hyphen, but no other mark."""
        is_hyphen = np.array([token == "-" for token in self.types], bool)[self._token_ids]
        breaks = np.cumsum(~self.is_word & ~is_hyphen)[self.kept] + self.owners()
        may_begin = np.array([word.lower() in phrases.firsts for word in self.types], bool)[self.ids]
        may_follow = np.array([word.lower() in phrases.seconds for word in self.types], bool)[self.ids]
        numbers = {word: number for number, word in enumerate(self.types)}
        stays = np.ones(len(self.ids), bool)  # a phrase takes the place of its first word
        for start in np.flatnonzero(may_begin[:-1] & may_follow[1:]).tolist():
            if not stays[start]:
                continue
            for end in range(min(start + phrases.longest, len(self.ids)), start + 1, -1):
                joined = "_".join(self.types[word] for word in self.ids[start:end].tolist())
                if breaks[end - 1] == breaks[start] and (joined in phrases.whole or joined.lower() in phrases.whole):
                    self.ids[start] = numbers.setdefault(joined, len(numbers))
                    stays[start + 1 : end] = False
                    break
        self.types = list(numbers)
        self.leave_out(~stays)

    @functools.cached_property
    def tokens(self) -> list[list[str]]:
        """With their punctuation, and with phrases still in their parts."""
        spelled = np.array(self.types, object)[self._token_ids].tolist()
        return [spelled[start:end] for start, end in pairwise(self._token_bounds.tolist())]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def leave_out(self, unwanted: np.ndarray) -> None:
        """Drop the words at which `unwanted` is true."""
        self.kept[np.flatnonzero(self.kept)[unwanted]] = False
        self.ids = self.ids[~unwanted]
        self.bounds = np.append(0, np.cumsum(~unwanted))[self.bounds]

    def each(self, values: Any) -> list[Any]:
        """Cut `values`, which has one for each word, into those of each text."""
        return [values[start:end] for start, end in pairwise(self.bounds.tolist())]

    def owners(self) -> np.ndarray:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))


def _split_texts(texts: list[Any], pipeline: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct tokens, the number of each token among those, and where each text begins."""
    cut: list[str] = []
    ends = [0]
    for text in texts:
        needs_nothing = text.isascii() and text.isprintable() and "  " not in f" {text} "
        if needs_nothing and len(text) <= LONGEST_TOKEN:  # which is most texts, and much quicker to tell
            cut.append(text)
        else:
            cut.extend(pieces(text))
        ends.append(len(cut))
    found = split(cut, pipeline)
    return found.types, found.ids, found.bounds[ends]


def _numbered(lists: list[Sequence[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The same for texts that come as lists of tokens."""
    numbers: dict[str, int] = {}
    ids = [numbers.setdefault(token, len(numbers)) for tokens in lists for token in tokens]
    types = [token.encode(errors="replace").decode() for token in numbers]  # half an emoji becomes a question mark
    return types, np.array(ids, np.int64), np.cumsum([0, *map(len, lists)])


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


def _guessed(vectors: KeyedVectors, words: list[str], stand_ins: StandIns) -> np.ndarray:
    """A guess helps when it is right, as "receive" for "recieve", and misleads when it is wrong, as "Ovid" for "covid".

    So a word's cosine with the mean of its stand-ins is only our trust in them, and the rest of it is a direction of
    its own. It is as long as that mean. A name or a number with no stand-in is as long as a rare word.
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


class Setup(NamedTuple):
    """A Composer's parameters with their defaults filled in, and what it has learned."""

    vectors: KeyedVectors
    pipeline: str
    weight: float
    learned: Learned
    guess: bool = True

    def split(self, sentences: Sentences) -> Texts:
        """Into words, as the vectors' corpus was."""
        return Texts(sentences, self.pipeline, phrases_of(self.vectors))

    def look_up(self, texts: Texts) -> Words:
        """The vectors of the distinct words. Without `guess`, only those of the vocabulary have any."""
        vectors, words = self.vectors, texts.types
        rows = rows_of(vectors, words)
        if not self.guess:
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


def digests(texts: Iterable[str]) -> np.ndarray:
    """A number for each text, whatever its case, spaces and punctuation."""
    return pd.util.hash_array(np.array([re.sub(r"\W+", "", text.lower()) for text in texts], object))


def pair_digests(pairs: pd.DataFrame) -> np.ndarray:
    """The same in either order."""
    return digests(pairs["first"]) + digests(pairs["second"])


def packed(words: list[str]) -> np.ndarray:
    """NumPy's own arrays of text give every word the room of the longest."""
    return np.frombuffer(json.dumps(words).encode(), np.uint8)


def unpacked(words: np.ndarray) -> list[str]:
    """The reverse of `packed`."""
    return json.loads(words.tobytes())
