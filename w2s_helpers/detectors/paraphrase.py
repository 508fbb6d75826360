"""One detector that is ready to use. tools/train_paraphrase.py makes its weights."""

import functools
from collections.abc import Sequence
from itertools import compress
from typing import ClassVar

import numpy as np
from gensim.models import KeyedVectors
from scipy.special import expit

from .. import cache
from ..compose.pair_model import PairModel
from ..compose.setup import unpacked
from ..compose.texts import as_list
from ..errors import InputError, warn
from ..paths import DETECTOR
from ..user_code import brief, is_ours
from ..vectors.loading import load_vectors
from ..vectors.tracks import DICTIONARY
from .edits import Relations, edit_measures
from .features import MEASURES, require_short, text_pairs, word_marks, words_of

FORMAT = 1


class Paraphrase(PairModel):
    """The probability that two English sentences say the same thing, from boosted trees over how they differ.

    With `use_vectors=False` it is the same detector, trained and run without word vectors.
    """

    threshold: ClassVar[float] = 0.5
    track: ClassVar[str] = DICTIONARY  # it knows WordNet's synonyms and antonyms
    holds_wordnet: ClassVar[bool] = True

    def __init__(self, use_vectors: bool = True) -> None:
        self.use_vectors = use_vectors

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """NaN for a pair in which a text is missing or has no words."""
        pairs = list(zip(*text_pairs(_blank_if_missing(first), _blank_if_missing(second)), strict=True))
        usable = [all(map(words_of, pair)) for pair in pairs]
        if not all(usable):
            example = pairs[usable.index(False)]
            warn(f"{usable.count(False):,} pairs have a text without words, and get no probability: {brief(example)}.")
        result, pairs = np.full(len(pairs), np.nan), [(min(pair), max(pair)) for pair in compress(pairs, usable)]
        if pairs:
            weights, marks, relations = _weights()
            by_words = [sum(marks.get(mark, 0) for mark in word_marks(pair)) for pair in pairs]
            rows = np.column_stack([measures(pairs, relations, self.use_vectors), by_words])
            prefix = "with" if self.use_vectors else "without"
            result[usable] = expit(forest_scores(rows, weights[f"{prefix} nodes"], weights[f"{prefix} roots"]))
        return result

    def _fingerprint(self) -> str | None:
        return cache.digest(super()._fingerprint(), cache.file_digest(DETECTOR)) if is_ours(self) else None


def _blank_if_missing(texts: Sequence[str]) -> Sequence[str]:
    if isinstance(texts, str | set | frozenset):  # refused later, with advice
        return texts
    return [text if np.iterable(text) else "" for text in as_list(texts)]


def measures(pairs: list[tuple[str, str]], relations: Relations, use_vectors: bool) -> np.ndarray:
    first, second = map(list, zip(*pairs, strict=True))
    require_short(map(words_of, first + second))
    groups = [MEASURES[group](_wiki(), first, second) for group in ["overlap", "vectors"][: 1 + use_vectors]]
    return np.nan_to_num(np.hstack([*groups, list(edit_measures(first, second, _wiki(), relations, use_vectors))]))


def forest_scores(rows: np.ndarray, nodes: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """The sum over the trees of the leaf that each row reaches. A leaf leads to itself."""
    at = np.tile(roots, (len(rows), 1))
    while True:
        goes_left = np.take_along_axis(rows, nodes["measure"][at], axis=1) <= nodes["threshold"][at]
        following = np.where(goes_left, nodes["left"][at], nodes["right"][at])
        if np.array_equal(following, at):
            return nodes["value"][at].sum(axis=1)
        at = following


@functools.cache
def _wiki() -> KeyedVectors:
    return load_vectors("wiki")


@functools.cache
def _weights() -> tuple[dict[str, np.ndarray], dict[str, float], Relations]:
    with np.load(DETECTOR) as file:
        weights = dict(file)
    if weights["format"] != FORMAT:
        raise InputError(f"{DETECTOR} does not belong to this release of the workbook.")
    synonyms, antonyms, bases = (
        {tuple(pair.split()) for pair in unpacked(weights[name])} for name in Relations._fields
    )
    marks = dict(zip(unpacked(weights["marks"]), weights["mark weights"].tolist(), strict=True))
    return weights, marks, Relations(synonyms, antonyms, dict(bases))  # type: ignore[arg-type]
