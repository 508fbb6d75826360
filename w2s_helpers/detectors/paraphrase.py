"""One detector that is ready to use. tools/train_paraphrase.py makes its weights.

All that `Paraphrase` measures of some pairs, as the rows that its trees read.

Boosted trees as plain arrays, so that their file holds no pickle.
"""

import functools
import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy.special import expit

from ..composition.encoder import BuiltInEncoder
from ..composition.foreign import common_words, warn_if_foreign
from ..composition.pair_model import PairModel
from ..composition.texts import as_list, unpacked
from ..corpora.parsing import parse_sentences
from ..corpora.pipelines import ENGLISH
from ..corpora.shard import Sentence
from ..corpora.tokens import is_word, likely_spaces
from ..machine import cache
from ..machine.errors import InputError, InputWarning, brief, is_ours, warn
from ..machine.paths import DETECTOR
from ..vectors.loading import load_vectors
from ..vectors.lookup import cosines, rarity
from ..vectors.provenance import DICTIONARY, TEACHER
from .amounts import in_the_same_units
from .claims import Claim, Dictionary, spelled_out
from .edits import Edit, edits
from .matching import Knowledge, matchings
from .measures import MEASURES, require_short, text_pairs, word_marks, words_of

# A leaf leads to itself.
NODE = np.dtype([("measure", "i2"), ("threshold", "f8"), ("left", "i4"), ("right", "i4"), ("value", "f4")])


class Walk(NamedTuple):
    """Where some rows end, and why."""

    scores: np.ndarray  # for each row, the sum of the leaves that it reaches
    pushes: np.ndarray  # for each row and measure, how far the forks on that measure moved the score


def walk(rows: np.ndarray, nodes: np.ndarray, roots: np.ndarray) -> Walk:
    """Send each row down every tree. Its pushes add up to its score, less the sum of the roots."""
    at = np.tile(roots, (len(rows), 1))
    row_starts = rows.shape[1] * np.arange(len(rows))[:, None]
    pushes = np.zeros(rows.size)
    while True:
        here = nodes[at]
        cells = row_starts + here["measure"]
        following = np.where(rows.ravel()[cells] <= here["threshold"], here["left"], here["right"])
        if np.array_equal(following, at):
            return Walk(here["value"].sum(axis=1, dtype=float), pushes.reshape(rows.shape))
        pushes += np.bincount(cells.ravel(), (nodes["value"][following] - here["value"]).ravel(), rows.size)
        at = following


Parser = Callable[[list[list[str]]], Iterable[Sentence]]


def _parse_in_memory(texts: list[list[str]]) -> Iterable[Sentence]:
    """Not through the cache, which would keep a copy of the user's text."""
    return parse_sentences(((tokens, likely_spaces(tokens)) for tokens in texts), ENGLISH)


def evidence(
    pairs: Sequence[tuple[str, str]], knowledge: Knowledge, parse: Parser = _parse_in_memory
) -> tuple[np.ndarray, list[dict[str, Edit]]]:
    """A row of measures for each pair, and its edits. A row has the edits' measures in order, then those of the whole.

    Every text must have a word.
    """
    tokens = [(spelled_out(first), spelled_out(second)) for first, second in pairs]
    tokens = [(first, in_the_same_units(first, second)) for first, second in tokens]
    texts = list(dict.fromkeys(tuple(text) for pair in tokens for text in pair))
    parsed = parse(list(map(list, texts)))
    claim_of = {text: Claim(sentence, knowledge.dictionary) for text, sentence in zip(texts, parsed, strict=True)}
    claims = [(claim_of[tuple(first)], claim_of[tuple(second)]) for first, second in tokens]
    words = list({word.text for claim in claim_of.values() for word in claim.words})
    weights = dict(zip(words, rarity(knowledge.wiki, words).tolist(), strict=True))

    found = [
        edits(a, b, matching, weights) for (a, b), matching in zip(claims, matchings(claims, knowledge), strict=True)
    ]
    of_edits = np.array([[value for edit in each.values() for value in edit.measures] for each in found], float)
    first, second = ([" ".join(text) for text in side] for side in zip(*tokens, strict=True))
    columns = [of_edits, MEASURES["overlap"](knowledge.wiki, first, second)]
    if knowledge.encoder is not None:
        columns.append(_by_encoder(knowledge.encoder, first, second, claims))
    return np.hstack(columns).astype(np.float32), found


def _by_encoder(
    encoder: BuiltInEncoder, first: list[str], second: list[str], claims: list[tuple[Claim, Claim]]
) -> np.ndarray:
    """The cosines of the meanings, of the orders, and of what is left when the shared words are struck out.

    The last tells a rewording from another claim, where a shared topic makes the first high for both.
    """
    rest_of_first = [_rest(a, b) for a, b in claims]
    rest_of_second = [_rest(b, a) for a, b in claims]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # scraps can look foreign; the texts have been checked
        rows = encoder._matrix([*first, *second, *rest_of_first, *rest_of_second])
    a, b, rest_of_a, rest_of_b = np.split(rows[:, : encoder.meaning_size], 4)
    order_of_a, order_of_b, _, _ = np.split(rows[:, encoder.meaning_size :], 4)
    # How much of what only one sentence says is there, in other words, in the whole of the other.
    echoes = np.sort(np.nan_to_num([cosines(rest_of_a, b), cosines(rest_of_b, a)], nan=1), axis=0)
    columns = [cosines(a, b), cosines(order_of_a, order_of_b), cosines(rest_of_a, rest_of_b), *echoes]
    return np.nan_to_num(np.column_stack(columns), nan=1)


def _rest(claim: Claim, other: Claim) -> str:
    shared = set(other.tokens)
    return " ".join(token for token in claim.tokens if token not in shared and is_word(token))


FORMAT = 2
_PAIRS_AT_ONCE = 2000


class Paraphrase(PairModel):
    """The probability that two English sentences say the same thing, from boosted trees over how they differ.

    Args:
        use_vectors: With False it is the same detector, trained and run without word vectors or the encoder.

    Example:
        >>> detector = w2s.detectors.Paraphrase()
        >>> detector.similarity(["The pond is shallow."] * 2, ["The pond is not deep.", "The pond is deep."]) > 0.5
        array([ True, False])
    """

    threshold: ClassVar[float] = 0.5
    holds_wordnet: ClassVar[bool] = True
    language: ClassVar[str] = "en"

    def __init__(self, use_vectors: bool = True) -> None:
        self.use_vectors = use_vectors

    @property
    def track(self) -> str:
        """It always has a dictionary, and its encoder had a teacher."""
        return TEACHER if self.use_vectors else DICTIONARY

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Of each text in `first` with the one at its place in `second`. NaN where one is missing or has no words.

        Example:
            w2s.detectors.Paraphrase().similarity(["It is cheap."], ["It does not cost much."])
        """
        pairs = list(zip(*text_pairs(_blank_if_missing(first), _blank_if_missing(second)), strict=True))
        usable = np.array([all(map(words_of, pair)) for pair in pairs], bool)
        if not usable.all():
            example = pairs[usable.argmin()]
            warn(f"{(~usable).sum():,} pairs have a text without words, and get no probability: {brief(example)}.")
        result = np.full(len(pairs), np.nan)
        if usable.any():
            pairs = list(compress(pairs, usable))
            _check([text for pair in pairs for text in pair])
            batches = (pairs[start : start + _PAIRS_AT_ONCE] for start in range(0, len(pairs), _PAIRS_AT_ONCE))
            result[usable] = expit(np.concatenate([self._judge(batch)[0].scores for batch in batches]))
        return result

    def explain(self, first: str, second: str) -> pd.DataFrame:
        """Which words decided the verdict on the sentences `first` and `second`.

        There is a row for each kind of difference, with the words that each sentence has. Its `push` is how far it
        moved the log of the odds: below 0 towards no, and above 0 towards yes. The last row holds all else, such as
        the encoder's cosine and the words that are shared. The pushes add up to the verdict.

        Example:
            >>> reasons = w2s.detectors.Paraphrase().explain("We met on Tuesday.", "We met on Sunday.")
            >>> reasons.loc["other words", ["first", "second"]].tolist()
            ['tuesday', 'sunday']
        """
        (first,), (second,) = text_pairs([first], [second])
        if not words_of(first) or not words_of(second):
            raise InputError(f"Both sentences need a word: {brief((first, second))}.")
        _check([first, second])
        (scores, pushes), (edits,) = self._judge([(first, second)])
        rows = {}
        start = 0
        for name, edit in edits.items():
            end = start + len(edit.measures)
            if edit.words:
                sides = [", ".join(filter(None, side)) for side in zip(*edit.words, strict=True)]
                if first > second:  # they were judged in the other order
                    sides.reverse()
                rows[name] = [*sides, pushes[0, start:end].sum()]
            start = end
        table = pd.DataFrame.from_dict(rows, "index", columns=["first", "second", "push"]).astype({"push": float})
        table = table.sort_values("push", ascending=bool(scores[0] < 0))
        table.loc["the sentences as wholes"] = ["", "", scores[0] - table["push"].sum()]
        return table

    def _judge(self, pairs: list[tuple[str, str]]) -> tuple[Walk, list[dict[str, Edit]]]:
        """Each pair is put in alphabetical order, so that it does not matter which sentence came first."""
        pairs = [(min(pair), max(pair)) for pair in pairs]
        arrays, marks, dictionary = _weights()
        name = "with" if self.use_vectors else "without"
        encoder = BuiltInEncoder() if self.use_vectors else None
        rows, edits = evidence(pairs, Knowledge(dictionary, _wiki(), encoder, arrays[f"{name} synonyms"]))
        by_words = [sum(marks.get(mark, 0) for mark in sorted(word_marks(pair))) for pair in pairs]
        return walk(np.column_stack([rows, by_words]), arrays[f"{name} nodes"], arrays[f"{name} roots"]), edits

    def _fingerprint(self) -> str | None:
        if not is_ours(self):
            return None
        encoder = BuiltInEncoder()._fingerprint()
        return cache.key(super()._fingerprint(), cache.file_digest(DETECTOR), encoder)


def _blank_if_missing(texts: Sequence[str]) -> Sequence[str]:
    if isinstance(texts, str | set | frozenset):  # refused later, with advice
        return texts
    filled: list[Any] = [text if np.iterable(text) else "" for text in as_list(texts)]
    return filled


def _check(texts: list[str]) -> None:
    """Before the slow work: refuse a text that is too long, and say so if they are not English."""
    require_short(map(words_of, texts))
    warn_if_foreign(texts, common_words(_wiki()), "Paraphrase (English)")


@functools.cache
def _wiki() -> KeyedVectors:
    return load_vectors("wiki")


class _Weights(NamedTuple):
    arrays: dict[str, np.ndarray]
    marks: dict[str, float]  # the weight of each of `word_marks`
    dictionary: Dictionary


@functools.cache
def _weights() -> _Weights:
    with np.load(DETECTOR) as file:
        arrays = dict(file)
    if arrays["format"] != FORMAT:
        raise InputError(f"{DETECTOR} does not belong to this release of the workbook.")
    marks = dict(zip(unpacked(arrays["marks"]), arrays["mark weights"].tolist(), strict=True))
    return _Weights(arrays, marks, Dictionary(arrays))
