"""Check a student's answer."""

from collections.abc import Callable, Iterable
from typing import Any

from .. import cache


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
        return "Not tried yet: replace None with your answer."
    try:
        right = expected(answer) if callable(expected) else answer_digest(answer) == expected
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        return f"Not yet: this {type(answer).__name__} is not the kind of answer asked for ({error})."
    return "Right." if right else "Not yet: try again."
