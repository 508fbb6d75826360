"""The table of compositions. Each entry has its own way to transform texts, and perhaps to learn from them first."""

import functools
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, choose
from ..user_code import blaming, brief, name_of
from ..vectors.kinds import Matrix
from ..vectors.lookup import dense
from . import arithmetic, hybrid, learned_phrases, paragraph, structure
from .setup import Learned, Setup
from .texts import Texts


class Composition(NamedTuple):
    """All that the rest of the package needs to know of a composition, so that nothing tests for one by name."""

    summary: str
    transform: Callable[[Texts, Setup], Matrix]
    fit: Callable[[Any, Setup], Learned] | None = None
    needs_fitting: bool = False
    fits_on_corpus: bool = False  # and not on Texts
    weight: float | None = None  # the default; the compositions of two words have one
    least_weight: float = -np.inf
    takes_sparse: bool = False
    width_follows_texts: bool = False  # until it is fitted
    words_to_fit: int | None = None  # of a corpus, if it needs more text than a benchmark brings
    without_text: str = ""  # what is lost when it is fitted on nothing
    uses_vectors: bool = True
    revision: int = 0  # raise it when the results change


def _learning(summary: str, transform: Any, fit: Any, **more: Any) -> Composition:
    return Composition(summary, transform, fit, needs_fitting=True, **more)


_ONLY_WEIGHTED = "the compositions sif and whitened are only a weighted mean on it"

COMPOSITIONS = {
    "sum": Composition("the sum of the word vectors", arithmetic.sums, takes_sparse=True),
    "mean": Composition("the mean of the word vectors", arithmetic.means, takes_sparse=True),
    "product": Composition("the element-wise product of the word vectors", arithmetic.products),
    "concat": Composition(
        "the word vectors side by side", arithmetic.side_by_side, arithmetic.fit_length, width_follows_texts=True
    ),
    "sif": _learning(
        "a mean that favours rare words, less the direction that all sentences share",
        arithmetic.sif,
        arithmetic.fit_sif,
        without_text=_ONLY_WEIGHTED,
    ),
    "whitened": _learning(
        "the same mean, with the directions in which sentences vary most scaled down",
        arithmetic.whitened,
        arithmetic.fit_whitening,
        without_text=_ONLY_WEIGHTED,
    ),
    "structured": _learning(
        "SIF, joined with words bound to their roles and to their neighbours",
        structure.structured,
        structure.fit,
        revision=1,
    ),
    "hybrid": _learning(
        "the whitened vector for meaning, beside TF-IDF for the exact words",
        hybrid.hybrid,
        hybrid.fit,
        without_text="hybrid weighs all words alike",
        revision=1,
    ),
    "paragraph": _learning(
        "a vector trained to predict the text's words",
        paragraph.infer,
        paragraph.fit,
        uses_vectors=False,
        words_to_fit=500_000,
    ),
    "weighted": Composition("two words added with unequal weights", learned_phrases.weighted, weight=0.6),
    "dilation": Composition("the second of two words, stretched along the first", learned_phrases.dilated, weight=2.0),
    "full-additive": _learning(
        "one matrix for the first word and one for the second, learned from a corpus's phrases",
        learned_phrases.full_additive,
        learned_phrases.fit,
        fits_on_corpus=True,
        weight=100.0,
        least_weight=0,
    ),
    "matrices": _learning(
        "a matrix for each first word, learned from a corpus's phrases",
        learned_phrases.matrices,
        learned_phrases.fit,
        fits_on_corpus=True,
        weight=10.0,
        least_weight=0,
    ),
}


def composition(method: Any) -> Composition:
    """The entry for a name, or one made for a user's function."""
    if callable(method):
        summary = f"{name_of(method)} of the word vectors"
        return Composition(summary, functools.partial(_by_function, method), takes_sparse=True)
    return choose("composition", str(method), COMPOSITIONS)


def _by_function(function: Callable[[np.ndarray], Any], texts: Texts, setup: Setup) -> np.ndarray:
    """The function gets a row for each of a text's known words, in order. It is not asked about a text with none."""
    words = setup.look_up(texts)
    rows = words.rows_in(texts)
    composed: dict[int, np.ndarray] = {}
    for text, (start, end) in enumerate(pairwise(texts.bounds.tolist())):
        found = rows[start:end]
        if (found >= 0).any():
            composed[text] = _one_vector(function, dense(words.table[found[found >= 0]]), texts.tokens[text])
    shapes = {vector.shape for vector in composed.values()}
    if len(shapes) > 1:
        lengths = " and ".join(str(length) for (length,) in sorted(shapes)[:2])
        raise InputError(f"The composition {name_of(function)} must give vectors of one length, but gave {lengths}.")
    if shapes:
        (width,) = shapes.pop()
    else:
        width = len(_one_vector(function, dense(setup.vectors.vectors[[0, -1]]), "two words"))
    result = np.zeros((len(texts), width), np.float32)
    for text, vector in composed.items():
        result[text] = vector
    return result


def _one_vector(function: Callable[[np.ndarray], Any], rows: np.ndarray, words: object) -> np.ndarray:
    with blaming("composition", function, words):
        vector = np.asarray(result := function(rows), np.float32)
    if vector.ndim != 1:
        found = brief(result) if not vector.ndim else f"an array of shape {vector.shape}"
        raise InputError(
            f"The composition {name_of(function)} must return one vector, but on {brief(words)} it gave {found}: is"
            " axis=0 or a return missing?"
        )
    if not np.isfinite(vector).all():
        raise InputError(f"The composition {name_of(function)} gave NaN or infinity on {brief(words)}.")
    return vector
