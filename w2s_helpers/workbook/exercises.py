"""Check a student's answer."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from .. import cache
from ..errors import InputError

_NOT_TRIED = "Not tried yet: replace None with your answer."
_NEAR = 0.1  # of the right number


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
    if answer is None:
        return _NOT_TRIED
    try:
        right = expected(answer) if callable(expected) else answer_digest(answer) == expected
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        return f"Not yet: this {type(answer).__name__} is not the kind of answer asked for ({error})."
    return "Right." if right else "Not yet: try again."


class Number(NamedTuple):
    right: float
    hint: str
    mistakes: Mapping[float, str]  # the usual wrong answers, and what leads to each
    decimals: int = 2

    def feedback(self, answer: Any, _: object = None) -> str:
        if answer is None:
            return _NOT_TRIED
        wanted = f"a number to {self.decimals} decimals" if self.decimals else "a whole number"
        if (value := _number(answer)) is None:
            return f"Not yet: the answer is {wanted}, and this is a {type(answer).__name__}. Hint: {self.hint}"
        slack = 0.6 * 10**-self.decimals if self.decimals else 0.01
        if abs(value - self.right) <= slack:
            return "Right."
        for wrong, why in self.mistakes.items():
            if abs(value - wrong) <= slack:
                return f"Not yet. {why}"
        if abs(value - 100 * self.right) <= 100 * slack and self.decimals:
            return "Close: that is a percentage. Give it as a share of 1."
        if abs(value - self.right) <= max(_NEAR * abs(self.right), 10 * slack * bool(self.decimals)):
            return f"Close, but not quite: the answer is {wanted}. Hint: {self.hint}"
        return f"Not yet: too {'high' if value > self.right else 'low'}. Hint: {self.hint}"


def _number(answer: Any) -> float | None:
    """Also from text such as "about 0.7", "6,000" or "47%", and from an array of one."""
    if isinstance(answer, str):
        found = re.findall(r"(-?\d*\.?\d+)\s*(%?)", re.sub(r",(?=\d{3}\b)", "", answer).replace(",", "."))
        return float(found[0][0]) / (100 if found[0][1] else 1) if len(found) == 1 else None
    try:
        return float(answer.item() if hasattr(answer, "item") else answer)
    except (TypeError, ValueError):
        return None


class Word(NamedTuple):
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


class Built(NamedTuple):
    """The student makes something, and it is scored against a rival."""

    score: Callable[[Any, Any], tuple[float, float]]  # of the answer and of the rival, given the chapter
    measure: str
    rival: str
    hint: str

    def feedback(self, answer: Any, chapter: Any) -> str:
        if answer is None:
            return _NOT_TRIED
        if not callable(answer):
            return f"Not yet: give the function itself, by its name and without brackets. Hint: {self.hint}"
        try:
            own, rival = self.score(answer, chapter)
        except InputError as error:
            return f"Not yet. {error}"
        found = f"{self.measure}: yours {own:.3f}, {self.rival} {rival:.3f}."
        if own > rival + 1e-6:
            return f"{found} Right: yours is ahead. Can you go further?"
        return f"{found} {'Close' if own > rival - 0.02 else 'Not yet'}: it runs, but is not ahead. Hint: {self.hint}"
