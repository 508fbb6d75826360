"""Check a student's answer."""

import difflib
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..machine import cache
from ..machine.errors import InputError, MissingDataError

_NOT_TRIED = "Not tried yet: replace None with your answer."
_NEAR = 0.1  # of the right number
_SPELLED_NUMBER = re.compile(
    r"\s*(about|roughly|around|~|≈|\w+ ?=)?\s*(?P<number>-?\d*\.?\d+)\s*((?P<percent>%)|words|pairs|n-grams)?[\s.]*",
    re.IGNORECASE,
)


def answer_digest(answer: Any) -> str:
    """An exercise is checked against this, so that its check gives nothing away. Numbers count to two decimals."""
    if isinstance(answer, str):
        return cache.digest(answer.strip().lower())[:6]
    if isinstance(answer, set | frozenset):
        return cache.digest(sorted(map(answer_digest, answer)))[:6]
    if isinstance(answer, Iterable):
        return cache.digest([answer_digest(part) for part in answer])[:6]
    return cache.digest(round(float(answer), 2) + 0.0)[:6]


def feedback(answer: Any, expected: str | Callable[[Any], bool]) -> str:
    """For an exercise of a teacher's own, whose answer is known by its digest or by a test."""
    if answer is None:
        return _NOT_TRIED
    try:
        right = expected(answer) if callable(expected) else answer_digest(answer) == expected
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
        return f"Not yet: this {type(answer).__name__} is not the kind of answer asked for ({error})."
    return "Right." if right else "Not yet: try again."


class Number(NamedTuple):
    """The answer is a number."""

    right: float
    hint: str
    mistakes: Mapping[float, str]  # the usual wrong answers, and what leads to each
    decimals: int = 2

    def feedback(self, answer: Any, _: object = None) -> str:
        if answer is None:
            return _NOT_TRIED
        wanted = f"a number to {self.decimals} decimals" if self.decimals else "a whole number"
        if (value := _number(answer)) is None:
            return f"Not yet: the answer is {wanted}, and {_not_a_number(answer)}. Hint: {self.hint}"
        slack = 0.6 * 10**-self.decimals if self.decimals else 0.01
        if abs(value - self.right) <= slack:
            return "Right."
        for wrong, why in self.mistakes.items():
            if abs(value - wrong) <= slack:
                return f"Not yet. {why}"
        if abs(value - 100 * self.right) <= 100 * slack and self.decimals:
            return "Close: that is a percentage. Give it as a share of 1."
        is_one_place_off = self.decimals and abs(value - self.right) <= 10 * slack
        if is_one_place_off or abs(value - self.right) <= _NEAR * abs(self.right):
            return f"Close, but not quite: the answer is {wanted}. Hint: {self.hint}"
        return f"Not yet: too {'high' if value > self.right else 'low'}. Hint: {self.hint}"


def _number(answer: Any) -> float | None:
    """Also from text such as "about 0.7", "6,000" or "47%", and from an array of one. "ln(10)" is no number."""
    if isinstance(answer, str):
        found = _SPELLED_NUMBER.fullmatch(re.sub(r"(?<=\d)(?<!\b0),(?=\d{3}\b)", "", answer).replace(",", "."))
        if not found:
            return None
        return float(found["number"]) / (100 if found["percent"] else 1)
    try:
        value = float(answer.item() if hasattr(answer, "item") else answer)
    except (TypeError, ValueError, OverflowError):
        return None
    return value if math.isfinite(value) else None


def _not_a_number(answer: Any) -> str:
    if isinstance(answer, str):
        return "this is text. Leave out the quotes, and Python works out a sum such as 7 / 10 or np.log(2)"
    if isinstance(answer, tuple):
        return "a comma makes this several. Write 1.5 and 1500, without commas"
    if isinstance(answer, float | np.floating):
        return f"this is {answer}, as comes of dividing by 0 or taking its logarithm"
    return f"this is a {type(answer).__name__}"


class Word(NamedTuple):
    """The answer is a short text. Capitals and spaces do not count."""

    right: str
    hint: str
    mistakes: Mapping[str, str]

    def feedback(self, answer: Any, _: object = None) -> str:
        if answer is None:
            return _NOT_TRIED
        if not isinstance(answer, str):
            return f"Not yet: the answer is text in quotes, and this is a {type(answer).__name__}. Hint: {self.hint}"
        said = "".join(answer.lower().split())
        if said == self.right:
            return "Right."
        if said in self.mistakes:
            return f"Not yet. {self.mistakes[said]}"
        is_near = difflib.SequenceMatcher(None, said, self.right).ratio() > 0.75
        return f"{'Close: check the spelling' if is_near else 'Not yet'}. Hint: {self.hint}"


class Scored(NamedTuple):
    """What the student's function and its rival scored."""

    own: float
    rival: float
    note: str = ""


class Built(NamedTuple):
    """The student writes a function, and it is scored against a rival."""

    score: Callable[[Any, Any], tuple]  # given the function and the run's trainer: the fields of `Scored`
    measure: str
    rival: str
    hint: str
    advice: str = ""  # for when the function itself fails

    def feedback(self, answer: Any, trainer: Any) -> str:
        """What to tell the student. Whatever their function does, this does not raise."""
        if answer is None or _is_empty(answer):
            return "Not tried yet: write the function, and have it return its result in place of None."
        if not callable(answer):
            return f"Not yet: give the function itself, by its name and without brackets. Hint: {self.hint}"
        try:
            own, rival, note = Scored(*self.score(answer, trainer))
        except MissingDataError as error:
            return f"This exercise cannot be checked here. {error}"
        except InputError as error:
            advice = self.advice if error.__cause__ else ""
            stop = "" if str(error).endswith((".", "?")) else "."
            return f"Not yet. {error}{stop} {advice}".strip()
        except Exception as error:  # a result so odd that it failed further on
            return f"Not yet: what it returns cannot be scored ({type(error).__name__}: {error}). Hint: {self.hint}"
        found = f"{self.measure}: yours {own:.3f}, {self.rival} {rival:.3f}. {note}".strip()
        if own > rival + 1e-6:
            return f"{found} Right: yours is ahead. Can you go further?"
        return f"{found} {'Close' if own > rival - 0.02 else 'Not yet'}: it runs, but is not ahead. Hint: {self.hint}"


def _is_empty(function: Any) -> bool:
    """Whether its body still does nothing, as when the exercise began."""
    code = getattr(function, "__code__", None)
    return code is not None and code.co_code == _empty.__code__.co_code and code.co_consts == _empty.__code__.co_consts


def _empty() -> None:
    return None


Exercise = Number | Word | Built
