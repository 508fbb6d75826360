"""The exercises of chapter 7."""

from typing import Any

from ...composition.composer import Composer
from ...vectors.loading import load_vectors
from ..exercises import Built, Exercise, Number, Scored
from .contest import Function, OfPairs, both


def _detector(detector: Function, _: Any) -> Scored:
    return both(OfPairs(detector), Composer(load_vectors("wiki")), "everyday-pairs")


EXERCISES: dict[str, Exercise] = {
    "lazy f1": Number(
        1.8 / 1.9,
        "find its precision and its recall first.",
        {0.9: "That is its precision, and its accuracy. F1 also takes in the recall.", 1: "That is its recall."},
    ),
    "overlap": Number(
        0.75,
        "count the different words in both, and then those in either.",
        {1: "Never is in only one of them, and counts below the line.", 3 / 7: "Count each different word once."},
    ),
    "detector": Built(
        _detector,
        "Accuracy on the test pairs",
        "the mean's cosine",
        "start from the cosine, and return 0 if only one sentence has a negation, or if their numbers differ.",
    ),
}
