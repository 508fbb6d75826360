"""What a benchmark needs from anything that compares two texts."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from gensim.models import KeyedVectors
from sklearn.base import BaseEstimator

from ..machine import cache
from ..machine.errors import InputError, is_ours
from ..vectors.lookup import fingerprint
from .texts import Sentences, listed


class PairModel(BaseEstimator):
    """A subclass gives `similarity`, and perhaps a way to be fitted for a benchmark."""

    threshold: ClassVar[float | None] = None  # set when the model decides for itself where "yes" begins

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """One number per pair, higher for more alike, or NaN where the model has nothing to go on."""
        raise NotImplementedError

    def _for_benchmark(self, first: Sequence[str], second: Sequence[str], labels: np.ndarray) -> Self:
        """A model fitted on a benchmark's training pairs, if it needs fitting. This one is left as it is."""
        return self

    def _without_training_text(self) -> "PairModel":
        """What to score on a benchmark that has none."""
        return self

    def _fingerprint(self) -> str | None:
        """None if its answers depend on a user's code, and so must never be kept."""
        if not is_ours(self):
            return None
        parameters = {
            name: fingerprint(value) if isinstance(value, KeyedVectors) else repr(value)
            for name, value in self.get_params(deep=False).items()
        }
        return cache.key(type(self).__name__, parameters, getattr(self, "fitted_on_", None))

    def __sklearn_clone__(self) -> Any:
        twin = type(self)(**self.get_params(deep=False))  # shares the vectors, which scikit-learn would copy
        if hasattr(self, "_sklearn_output_config"):
            twin._sklearn_output_config = dict(self._sklearn_output_config)
        return twin


def paired(first: Sentences, second: Sentences) -> tuple[list[Any], list[Any]]:
    """Two lists of texts of one length, from whatever the user gave."""
    if isinstance(first, str) or isinstance(second, str):
        raise InputError("Give two lists of sentences of equal length: put a single sentence in [brackets].")
    if isinstance(first, set | frozenset) or isinstance(second, set | frozenset):
        raise InputError("A set has no order, so its sentences cannot be paired: give two lists.")
    firsts = listed(first)
    seconds = listed(second)
    if len(firsts) != len(seconds):
        raise InputError(f"Give two lists of sentences of equal length, not of {len(firsts):,} and {len(seconds):,}.")
    return firsts, seconds


def require_pairs(first: Sequence[str], second: Sequence[str]) -> None:
    paired(first, second)
