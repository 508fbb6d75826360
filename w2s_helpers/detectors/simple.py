"""The detectors that learn nothing: shared words, matched words, and a transformer's cosine."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Sized
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy.optimize import linear_sum_assignment

from ..composition.base import PairModel, paired
from ..composition.transformer import Transformer
from ..corpora.pipelines import ENGLISH
from ..corpora.tokens import tokens_of, words_of
from ..machine.errors import InputError
from ..vectors.lookup import dense, embed, rarity, rows_of, unit
from ..vectors.unseen_words import LookalikeVectors

MOST_WORDS = 4000
_RARITY_POWER, _NUMBER_WEIGHT = 0.25, 2  # chosen on MSRP train
_TRUST_IN_A_GUESS = 0.7  # the most that a word can match the one that it only looks like


class WordOverlap(PairModel):
    """The share of their words that two sentences have in common (Jaccard). The spaCy `pipeline` splits them."""

    def __init__(self, pipeline: str = ENGLISH) -> None:
        self.pipeline = pipeline

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Of each text in `first` with the one at its place in `second`, or NaN where one has no words."""
        sets = [[set(words_of(text, self.pipeline)) for text in pair] for pair in text_pairs(first, second)]
        return np.array([len(a & b) / len(a | b) if a and b else np.nan for a, b in sets])


class Alignment(PairModel):
    """Match the words of two sentences one to one by their `vectors`, and average how good the matches are.

    Rare words weigh more, and the sentence that is matched worse gives the score.
    """

    def __init__(self, vectors: KeyedVectors) -> None:
        if not isinstance(vectors, KeyedVectors):
            raise InputError(f"Alignment needs word vectors, as load_vectors gives, not a {type(vectors).__name__}.")
        self.vectors = vectors

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Of each text in `first` with the one at its place in `second`, or NaN where one has no words."""
        return np.array([_match_score(*pair) for pair in self._cosines(text_pairs(first, second))])

    def matrix(self, first: str, second: str) -> pd.DataFrame:
        """How well each word of the sentence `first` matches each word of the sentence `second`."""
        (pair,) = text_pairs([first], [second])
        return pd.DataFrame(next(self._cosines([pair]))[0], *(list(words_of(text)) for text in pair))

    def _cosines(self, pairs: list[tuple[str, str]]) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each pair, the cosines of its words, and each side's weights. A word matches itself even if unknown."""
        numbers: dict[str, int] = {}
        texts = [[numbers.setdefault(word, len(numbers)) for word in words_of(text)] for pair in pairs for text in pair]
        require_short(texts)
        words = unit(embed(self.vectors, list(numbers)))
        if isinstance(self.vectors, LookalikeVectors):  # so that "covid" is never the same as "Ovid"
            words[rows_of(self.vectors, list(numbers)) < 0] *= _TRUST_IN_A_GUESS
        weights = rarity(self.vectors, list(numbers)) ** _RARITY_POWER
        weights[[any(map(str.isdigit, word)) for word in numbers]] *= _NUMBER_WEIGHT
        for a, b in zip(texts[::2], texts[1::2], strict=True):
            yield np.where(np.equal.outer(a, b), 1.0, dense(words[a] @ words[b].T).clip(0)), weights[a], weights[b]


class SentenceTransformer(Transformer):
    """A modern reference: the cosine under `load_encoder(name)`, by default of all-MiniLM-L6-v2."""


def _match_score(cosines: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """`first` and `second` are weights. A paraphrase says all that the other says, so the worse side decides."""
    if not cosines.size:
        return np.nan
    rows, columns = linear_sum_assignment(cosines, maximize=True)
    quality = cosines[rows, columns]
    return min(first[rows] @ quality / first.sum(), second[columns] @ quality / second.sum())


def overlap(first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """23 measures for each pair of English texts. None depends on which of the two comes first."""
    return np.array([_overlap(*sorted(pair)) for pair in text_pairs(first, second)])  # difflib is not quite symmetric


def _overlap(first: str, second: str) -> list[float]:
    """Shared n-grams of words and of letters, shared stems, lengths, numbers and names."""
    a, b = words_of(first), words_of(second)
    require_short([a, b])
    stems_a, stems_b = ([word[:4] for word in words] for words in (a, b))
    numbers_a, numbers_b = ({word for word in words if any(map(str.isdigit, word))} for words in (a, b))
    names_a, names_b = (
        {word.lower() for word in tokens_of(text, ENGLISH)[1:] if word[0].isupper()} for text in (first, second)
    )
    counts = [
        *sorted([len(numbers_a - numbers_b), len(numbers_b - numbers_a)]),
        len(numbers_a & numbers_b),
        *sorted([len(names_a - set(b)), len(names_b - set(a))]),
    ]
    return [
        *(share for n in (1, 2, 3, 4) for share in shares(a, b, n)),
        *(share for n in (1, 3) for share in shares(" ".join(a), " ".join(b), n)),
        *shares(stems_a, stems_b, 1),
        SequenceMatcher(None, stems_a, stems_b, autojunk=False).ratio(),
        *sorted([len(a), len(b)]),
        abs(len(a) - len(b)),
        *(min(count, 4) for count in counts),
    ]


def shares(first: Sequence[str], second: Sequence[str], n: int) -> list[float]:
    """The share of each side's n-grams that the other has too. The smaller comes first."""
    a, b = (Counter(zip(*(items[start:] for start in range(n)), strict=False)) for items in (first, second))
    common = (a & b).total()
    return sorted([common / max(a.total(), 1), common / max(b.total(), 1)])


def text_pairs(first: Sequence[str], second: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of strings, from whatever the user gave."""
    return [(_as_text(a), _as_text(b)) for a, b in zip(*paired(first, second), strict=True)]


def _as_text(text: str | Sequence[str]) -> str:
    """A list of words is joined. Half an emoji, which no table can hold, is dropped."""
    joined = text if isinstance(text, str) else " ".join(map(str, text))
    return joined.encode(errors="ignore").decode()


def require_short(texts: Iterable[Sized]) -> None:
    """Matching words takes time and memory that grow with the product of the two lengths."""
    if (longest := max(map(len, texts), default=0)) > MOST_WORDS:
        raise InputError(f"A detector compares texts of at most {MOST_WORDS:,} words, and one has {longest:,}.")
