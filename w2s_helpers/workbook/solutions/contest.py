"""Call a student's function, and score it beside a rival."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...composition.pair_model import PairModel
from ...evaluation.compare import compare
from ...machine.errors import InputError, blaming, brief, returned
from ..exercises import Scored

Function = Callable[..., Any]
_LEAST_ANSWERED = 0.5  # of the items that the rival answers


def called(function: Function, kind: type, *arguments: Any) -> Any:
    """Its result, which must be of this `kind`: str or float."""
    given = arguments[0] if len(arguments) == 1 else arguments
    with blaming("function", function, given):
        result = function(*arguments)
    if isinstance(result, np.ndarray) and result.size == 1:  # as `similarity` gives for one pair
        result = result.item()
    if not isinstance(result, str if kind is str else int | float | np.integer | np.floating | np.bool_):
        wanted = "a string" if kind is str else "a number"
        raise InputError(f"It should return {wanted}, but on {brief(given)} it gave {returned(result)}")
    return result


class OfPairs(PairModel):
    """A function of two texts, as a model that a benchmark can score."""

    def __init__(self, function: Function) -> None:
        self.function = function

    def similarity(self, first: Any, second: Any) -> np.ndarray:
        """The function's number for each pair."""
        numbers = np.array([called(self.function, float, *pair) for pair in zip(first, second, strict=True)], float)
        if np.isinf(numbers).any():
            raise InputError("It gave infinity. Does it divide by 0?")
        if len(numbers) > 1 and (numbers == numbers[0]).all():
            raise InputError(f"It gives {numbers[0]:g} for every pair, so it cannot tell one from another.")
        return numbers

    def _fingerprint(self) -> None:
        return None


def both(own: Any, rival: Any, benchmark: Any, metric: int = 0) -> Scored:
    """Their scores on the items that both answer, by the benchmark's first metric or a later one."""
    rows = compare({"own": own, "rival": rival}, benchmark, baselines=False)
    yours = rows.iloc[2 * metric]
    theirs = rows.iloc[2 * metric + 1]
    answered = f"Yours has an answer for only {yours['shared']:,} of the {theirs['scored']:,} items"
    if yours["shared"] < _LEAST_ANSWERED * theirs["scored"]:
        raise InputError(f"{answered}, which is too few. A vector of zeros, or NaN, is no answer.")
    if np.isnan(yours["shared_score"]):
        raise InputError("It gives every item the same similarity, so there is nothing to score.")
    note = ""
    if yours["shared"] < theirs["scored"]:
        note = f"{answered}, so both are scored on those. On all of them its rival gets {theirs['score']:.3f}."
    return Scored(yours["shared_score"], theirs["shared_score"], note)
