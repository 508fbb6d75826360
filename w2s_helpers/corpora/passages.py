"""Lines, cells and list items as passages for the tokeniser."""

import ast
import re
from contextlib import suppress
from typing import Any

import pandas as pd

from ..errors import InputError
from ..reading.prose import PRINTED_LIST, without_markup
from .source import Passage, Sentence


def passages_of_line(line: str) -> list[Passage]:
    """A line of text, or the lists of tokens that it spells out, as pandas writes a column of them."""
    if not PRINTED_LIST.fullmatch(line):
        return [line]
    # NumPy prints no commas, and Python would then join the words into one.
    spelled = line if re.search(r"""['"],""", line) else re.sub(r"""(['"]) (?=['"])""", r"\1,", line)
    with suppress(ValueError, SyntaxError, LookupError, TypeError, RecursionError, MemoryError):
        found = ast.literal_eval(spelled.strip())
        lists = found if isinstance(found[0], list) else [found]
        if all(isinstance(tokens, list) and all(isinstance(token, str) for token in tokens) for tokens in lists):
            return [Sentence(tokens) for tokens in lists]
    return [without_markup(line)]


def passages_of_text(text: Any, where: str) -> list[Passage]:
    """Of a string, a list of tokens, or a missing value."""
    if isinstance(text, str):
        return [passage for line in text.splitlines() for passage in passages_of_line(line)]
    if pd.api.types.is_scalar(text) and pd.isna(text):
        return []
    if not hasattr(text, "__iter__") or isinstance(text, dict | bytes):
        raise InputError(f"{where}: {ascii(text)[:60]} is neither text nor a list of words.")
    tokens = list(text)
    if wrong := [token for token in tokens if not isinstance(token, str)]:
        raise InputError(f"{where}: {ascii(wrong[0])[:60]} stands among its words, and is no string.")
    return [Sentence(tokens)]
