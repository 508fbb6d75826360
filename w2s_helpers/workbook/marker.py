"""Find an exercise's check, and tell the student what it says."""

from collections.abc import Callable
from typing import Any

from .exercises import feedback
from .solutions import EXERCISES
from .trainer import Trainer


class Marker:
    """Some checks train a model with what the student has built, for which they get the run's trainer."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer

    def check(self, answer: Any, expected: str | Callable[[Any], bool]) -> None:
        """Tell a student whether an `answer` is right.

        `expected` names one of the book's exercises, or is a digest of the answer, or a function that tests it.

        Example:
            run.check(6 * 7, lambda answer: answer == 42)
        """
        if isinstance(expected, str) and expected in EXERCISES:
            print(EXERCISES[expected].feedback(answer, self._trainer))
        else:
            print(feedback(answer, expected))
