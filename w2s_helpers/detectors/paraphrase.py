"""One detector that is ready to use. tools/train_paraphrase.py makes its weights."""

import functools
from collections.abc import Sequence
from itertools import compress
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy.special import expit

from .. import cache
from ..compose.foreign import common_words, warn_if_foreign
from ..compose.pair_model import PairModel
from ..compose.setup import unpacked
from ..compose.texts import as_list
from ..encoders.built_in import BuiltInEncoder
from ..errors import InputError, warn
from ..paths import DETECTOR
from ..user_code import brief, is_ours
from ..vectors.loading import load_vectors
from ..vectors.provenance import DICTIONARY, TEACHER
from .dictionary import Dictionary
from .edits import Edit
from .evidence import evidence
from .features import require_short, text_pairs, word_marks, words_of
from .matching import Knowledge
from .trees import Walk, walk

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
        return cache.key(super()._fingerprint(), cache.file_digest(DETECTOR), encoder, revision=0)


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
