"""The exercises of chapter 6."""

from typing import Any

from ...composition.composer import Composer
from ...vectors.loading import load_vectors
from ..exercises import Built, Exercise, Number, Scored
from .contest import Function, both


def _composition(composition: Function, _: Any) -> Scored:
    wiki = load_vectors("wiki")
    return both(Composer(wiki, composition), Composer(wiki), "lee", metric=1)


EXERCISES: dict[str, Exercise] = {
    "reversed": Number(
        130 / 160,
        "write out both vectors of eight numbers.",
        {1: "That holds for a sum or a product. Side by side, happy meets ending.", 130: "Divide by both lengths."},
    ),
    "weight of the": Number(
        0.001 / 0.061,
        "the weight is a / (a + p), with p as a share of 1.",
        {0.001 / 6.001: "p is a share, so 6% is 0.06.", 0.06 / 0.061: "That is p / (a + p)."},
        decimals=3,
    ),
    "reach": Number(
        8,
        "each layer reads states that have already read their own neighbours.",
        {
            4: "That is one layer's reach. The next reads states that have already looked that far.",
            16: "That counts both sides. How far is it on one?",
            17: "That is the whole width, with the word itself. How far is it on one side?",
        },
        decimals=0,
    ),
    "composition": Built(
        _composition,
        "Pearson's r on Lee's news items",
        "the mean",
        "common words have short vectors. Multiply the rows by their lengths,"
        " np.linalg.norm(rows, axis=1, keepdims=True), and add them up with .sum(axis=0).",
        "rows has a row for each word. To multiply each by a number of its own, those numbers must stand in a column,"
        " which is what keepdims=True gives.",
    ),
}
