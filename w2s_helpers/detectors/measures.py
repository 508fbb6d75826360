"""Measures of how two sentences differ. Each is the same whichever sentence comes first."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy.optimize import linear_sum_assignment

from ..composition.composer import Composer
from ..composition.pair_model import paired
from ..corpora.pipelines import ENGLISH
from ..corpora.tokens import is_word, tokens_of
from ..machine import cache
from ..machine.errors import InputError
from ..machine.progress import progress
from ..vectors.kinds import Matrix
from ..vectors.lookup import dense, embed, rarity, rows_of, unit
from ..vectors.unseen_words import LookalikeVectors

Features = Callable[[KeyedVectors, Sequence[str], Sequence[str]], np.ndarray]

# Chosen on MSRP train.
_RARITY_POWER = 0.25
_NUMBER_WEIGHT = 2
_NO_MATCH = 0.3

_TRUST_IN_A_GUESS = 0.7  # the most that a word can match the one that it only looks like
_MANY_PAIRS = 1000
MOST_WORDS = 4000


def text_pairs(first: Sequence[str], second: Sequence[str]) -> tuple[list[str], list[str]]:
    """Two lists of strings of one length, from whatever the user gave."""
    firsts, seconds = paired(first, second)
    return list(map(_as_text, firsts)), list(map(_as_text, seconds))


def _as_text(text: str | Sequence[str]) -> str:
    """A list of words is joined. Half an emoji, which no digest or table can hold, is dropped."""
    joined = text if isinstance(text, str) else " ".join(map(str, text))
    return joined.encode(errors="ignore").decode()


def words_of(text: str) -> list[str]:
    """Its words in lower case, without punctuation."""
    return [token.lower() for token in tokens_of(text, ENGLISH) if is_word(token)]


def require_short(texts: Iterable[Sized]) -> None:
    """Matching words takes time and memory that grow with the product of the two lengths."""
    if (longest := max(map(len, texts), default=0)) > MOST_WORDS:
        raise InputError(f"A detector compares texts of at most {MOST_WORDS:,} words, and one has {longest:,}.")


def word_marks(pair: tuple[str, str]) -> list[str]:
    """That only one side has "said" means little, and that only one has "not" means much."""
    a, b = (set(words_of(text)) for text in pair)
    return [f"both {word}" for word in a & b] + [f"one {word}" for word in a ^ b]


def unit_vectors(vectors: KeyedVectors, words: list[str]) -> Matrix:
    """Rows whose products are cosines. A guessed word's is shorter, so that "covid" is never the same as "Ovid"."""
    rows = unit(embed(vectors, words))
    if isinstance(vectors, LookalikeVectors):
        rows[rows_of(vectors, words) < 0] *= _TRUST_IN_A_GUESS
    return rows


def aligned(
    vectors: KeyedVectors, first: Sequence[str], second: Sequence[str]
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each pair, the cosines of its words, and each side's weights. A word matches itself even if unknown."""
    numbers: dict[str, int] = {}
    texts = [[numbers.setdefault(word, len(numbers)) for word in words_of(text)] for text in [*first, *second]]
    require_short(texts)
    words = unit_vectors(vectors, list(numbers))
    weights = rarity(vectors, list(numbers)) ** _RARITY_POWER
    weights[[any(map(str.isdigit, word)) for word in numbers]] *= _NUMBER_WEIGHT
    for a, b in zip(texts[: len(first)], texts[len(first) :], strict=True):
        yield np.where(np.equal.outer(a, b), 1.0, dense(words[a] @ words[b].T).clip(0)), weights[a], weights[b]


def _coverage(matches: np.ndarray, first: np.ndarray, second: np.ndarray) -> list[float]:
    """How much of each sentence the other accounts for, when each word may be used once. The smaller comes first."""
    rows, columns = linear_sum_assignment(matches, maximize=True)
    quality = matches[rows, columns]
    return sorted([first[rows] @ quality / first.sum(), second[columns] @ quality / second.sum()])


def alignment_scores(vectors: KeyedVectors, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """A paraphrase must say all that the other sentence says, so the side that is covered worse decides."""
    return np.array([_coverage(*pair)[0] if pair[0].size else np.nan for pair in aligned(vectors, first, second)])


def _vector_features(vectors: KeyedVectors, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """How well the words are matched, on each side, and the cosine of the two means."""
    rows = np.zeros((len(first), 8))
    for row, (matches, a, b) in zip(rows, aligned(vectors, first, second), strict=True):
        if matches.size:
            best = [(matches.max(axis=1), a), (matches.max(axis=0), b)]
            sides = [[each.mean(), weights @ (1 - each), weights @ (each < _NO_MATCH)] for each, weights in best]
            row[:] = *_coverage(matches, a, b), *np.sort(sides, axis=0).ravel()
    return np.column_stack([rows, Composer(vectors, "mean").similarity(first, second)])


def _ngrams(items: Sequence[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(items[start:] for start in range(n)), strict=False))


def _shares(a: Counter, b: Counter) -> list[float]:
    """The share of each side that the other has too. The smaller comes first."""
    common = (a & b).total()
    return sorted([common / max(a.total(), 1), common / max(b.total(), 1)])


def _unshared(a: set[str], b: set[str]) -> list[float]:
    """How many only one side has, and how many both have, counting up to four."""
    return [*sorted([min(len(a - b), 4), min(len(b - a), 4)]), min(len(a & b), 4)]


def _overlap(first: str, second: str) -> list[float]:
    """Shared n-grams of words and of letters, shared stems, lengths, numbers and names."""
    first, second = sorted([first, second])  # difflib is not quite symmetric
    a, b = words_of(first), words_of(second)
    require_short([a, b])
    stems = [[word[:4] for word in words] for words in (a, b)]
    names = [
        {token.lower() for token in tokens_of(text, ENGLISH)[1:] if token[0].isupper()} for text in (first, second)
    ]
    numbers = [{word for word in words if any(map(str.isdigit, word))} for words in (a, b)]
    return [
        *(share for n in (1, 2, 3, 4) for share in _shares(_ngrams(a, n), _ngrams(b, n))),
        *(share for n in (1, 3) for share in _shares(_ngrams(" ".join(a), n), _ngrams(" ".join(b), n))),
        *_shares(*map(Counter, stems)),
        SequenceMatcher(None, stems[0], stems[1], autojunk=False).ratio(),
        *sorted([len(a), len(b)]),
        abs(len(a) - len(b)),
        *_unshared(*numbers),
        *sorted([min(len(names[0] - set(b)), 4), min(len(names[1] - set(a)), 4)]),
    ]


def _overlap_features(_: KeyedVectors, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    pairs = list(zip(first, second, strict=True))

    def measure() -> pd.DataFrame:
        return pd.DataFrame([_overlap(*pair) for pair in progress("Measuring overlap", pairs)]).add_prefix("measure ")

    # They do not depend on the vectors, so every classifier on a benchmark can share them.
    if len(pairs) >= _MANY_PAIRS:
        return cache.table(cache.key("overlap", pairs), "overlap", measure).to_numpy()
    return measure().to_numpy()


MEASURES: dict[str, Features] = {"overlap": _overlap_features, "vectors": _vector_features}
