"""Read a user's text files and WikiExtractor output, plain or compressed."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from smart_open.compression import compression_wrapper

from .. import cache
from ..errors import InputError
from ..progress import progress
from .source import Passage, Source
from .tokens import LONGEST_PASSAGE, cut_point

_MARKUP_LINE = re.compile(r"\s*(<doc [^\n]*>|</doc>|ENDOFARTICLE\.)\s*")


def from_path(path: Path, encoding: str) -> Source:
    files = [path] if path.is_file() else sorted(file for file in path.rglob("*") if _is_text(file, path))
    fingerprint = cache.digest("files", [cache.file_digest(file) for file in files], encoding)
    return Source(path.resolve().name, fingerprint, lambda: _read(files, encoding))


def _is_text(file: Path, folder: Path) -> bool:
    return file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts)


def _read(files: list[Path], encoding: str) -> Iterator[Passage]:
    with progress("Reading", total=sum(file.stat().st_size for file in files)) as bar:
        for file in files:
            with file.open("rb") as raw:
                before = bar.n
                try:
                    with io.TextIOWrapper(compression_wrapper(raw, "rb"), encoding) as text:
                        for line in _lines(text):
                            bar.update(before + raw.tell() - bar.n)
                            if not _MARKUP_LINE.fullmatch(line):
                                yield line
                except UnicodeError:
                    raise InputError(f"{file} is not {encoding} text: set the parameter `encoding`.") from None


def _lines(text: TextIO) -> Iterator[str]:
    """Lines, with a very long one in pieces so that it is never held whole."""
    rest = ""
    while chunk := text.readline(LONGEST_PASSAGE):
        line = rest + chunk
        end = len(line) if line.endswith("\n") or len(chunk) < LONGEST_PASSAGE else cut_point(line)
        yield line[:end]
        rest = line[end:]
    yield rest
