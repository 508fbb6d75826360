"""Call a function that a user wrote, so that a mistake in it is told as theirs."""

import reprlib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .errors import InputError


def name_of(step: Any) -> str:
    """What a step is called in tables."""
    step = getattr(step, "func", step)  # functools.partial
    return step if isinstance(step, str) else getattr(step, "__name__", type(step).__name__).strip("<>")


def is_ours(step: object) -> bool:
    """Code from anywhere else can change without notice, so no result is ever stored under its name."""
    return type(step).__module__.startswith(f"{__package__}.")


def brief(value: object) -> str:
    """A value's repr, short enough for a message."""
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 80
    return shortener.repr(value)


def returned(value: object) -> str:
    """The end of a sentence about a wrong result, with the usual cause if it shows."""
    if value is None:
        return "None. Is a return missing?"
    if callable(value):
        return "a function, and not its result. Are the brackets () missing?"
    if shape := getattr(value, "shape", None):
        return f"an array of shape {shape}."
    return f"{brief(value)}."


@contextmanager
def blaming(kind: str, step: Any, given: object) -> Iterator[None]:
    """`given` is what the step was working on."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[2:]  # past this function and the one that uses it
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        line = f", at line {own[-1].lineno}" if own else ""
        if own and own[-1].line:
            line += f" ({own[-1].line})"
        raise InputError(
            f"The {kind} {name_of(step)} failed on {brief(given)}{line}: {type(error).__name__}: {error}"
        ) from error
