"""A user's file or folder as the source of a corpus.

Lines, cells and list items as passages for the tokeniser.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ..machine import cache
from ..machine.errors import InputError, warn
from ..machine.progress import progress
from ..reading.folders import files_under
from ..reading.notes import Notes
from ..reading.opening import members, readable
from ..reading.options import Options
from ..reading.prose import PRINTED_LIST, without_markup
from ..reading.texts import texts_in
from ..reading.treebanks import Tree
from .shard import Passage, Sentence, Source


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


_REVISION = 2  # of the readers: raise it when one of them reads some file differently


def from_path(path: Path, options: Options | None = None) -> Source:
    """The files are only read if the cache does not know their contents."""
    options = options or Options()
    left_out = Notes()
    files = files_under(path, left_out, options.tidy)
    warn(*left_out)
    with readable(path):
        inputs = cache.Inputs(files)
    notes = Notes()

    def read() -> Iterator[Passage]:
        yield from _read(files, options, notes)
        inputs.require_unchanged()

    # Names count as well as contents, because they choose the reader.
    contents = [(file.name, digest) for file, digest in zip(files, inputs.digests, strict=True)]
    parts: list[object] = ["files", contents, options.encoding, None if options.column is None else str(options.column)]
    if options != Options(options.encoding, options.column):
        parts.append([options.format, str(options.header), str(options.sheet), bool(options.tidy)])
    return Source(path.resolve().name, cache.digest(*parts), read, _REVISION, notes)


def _read(files: list[Path], options: Options, notes: Notes) -> Iterator[Passage]:
    with progress("Reading", total=sum(file.stat().st_size for file in files)) as bar:
        for file in files:
            before = bar.n
            for member in members(file, options, notes):
                for number, text in enumerate(texts_in(member, options, notes)):
                    if number % 100 == 0:
                        bar.update(max(0, before + member.position() - bar.n))
                    if isinstance(text, str):
                        yield from passages_of_line(text)
                    elif isinstance(text, Tree):
                        yield Sentence(text.forms, text.heads, text.labels, text.tags, lemmas=text.lemmas)
                    else:
                        yield from passages_of_text(text[options.heading], member.name)
