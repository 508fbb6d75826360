"""The errors and warnings that users are meant to read, and the wording they share."""

import difflib
import warnings
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, TypeVar

import pydantic

T = TypeVar("T")
Fields = TypeVar("Fields", bound=pydantic.BaseModel)


class InputError(ValueError):
    """A file, name or setting cannot be used. The message says why, in one sentence."""


class MissingDataError(InputError):
    """A data set or model is not on this machine and could not be fetched. The message says how to get it."""


class InputWarning(UserWarning):
    """The work went on, but something in the input was left out or may not mean what the user thinks."""


def warn(*messages: str) -> None:
    """Give each message as an `InputWarning`, from the line that called our caller."""
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=3)


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    names = sorted(map(str, known))
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}."
    return InputError(f"Unknown {kind} {name!r}: {hint}")


def choose(kind: str, name: str, options: Mapping[str, T]) -> T:
    """Look up a name that a user gave."""
    if name not in options:
        raise unknown(kind, name, options)
    return options[name]


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """A size as Python's own int. NumPy's integers have another repr, and JSON cannot hold them."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is a whole number, at least {least}, not {value!r}.")
    return int(value)


def validated(fields: type[Fields], values: Mapping[str, Any], kind: str) -> Fields:
    """Coerce `values` to the types of `fields`, or name the first one that does not fit."""
    for name in values:
        if name not in fields.model_fields:
            raise unknown(kind, name, fields.model_fields)
    try:
        return fields(**values)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause from None
        name = str(first["loc"][0])
        reason = first["msg"][0].lower() + first["msg"][1:]
        raise InputError(f"The {kind} {name} cannot be {values.get(name)!r}: {reason}.") from None
