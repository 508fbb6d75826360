"""The files inside whatever a user names: a file, a folder, a zip or a tar, each perhaps compressed."""

import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from smart_open.compression import compression_wrapper, get_supported_extensions

from ..errors import InputError
from ..paths import cache_folders

# What operating systems and editors leave in folders, pictures, and notebooks.
_STRAY = re.compile(r"\..*|~\$.*|.*~|__macosx|thumbs\.db|desktop\.ini|icon\r|.*\.(png|jpe?g|gif|ipynb)", re.IGNORECASE)
_ABOUT_THE_TEXT = re.compile(r"(.*/)?(read_?me|licen[cs]e|copying|contributing)(\.(txt|md|rst))?", re.IGNORECASE)
# The BNC and treebanks come with manuals, schemas and raw copies. Where files like these are, they are the corpus.
_CORPUS_PROPER = re.compile(r"(.*/)?Texts/\w/\w\w/\w+\.xml"), re.compile(r".*\.conllu(\.\w+)?", re.IGNORECASE)
_TAR = re.compile(r".*\.(tgz|tar(\.\w+)?)", re.IGNORECASE)


class Member(NamedTuple):
    name: str
    stream: io.BufferedReader  # decompressed

    @property
    def suffix(self) -> str:
        """Less any suffix of compression."""
        path = PurePosixPath(self.name.lower())
        return path.with_suffix("").suffix if path.suffix in get_supported_extensions() else path.suffix

    def head(self) -> bytes:
        return self.stream.peek(4096)[:4096]


def _wanted(names: list[str]) -> list[str]:
    names = sorted(name for name in names if not _is_stray(name))
    for proper in _CORPUS_PROPER:
        names = list(filter(proper.fullmatch, names)) or names
    return [name for name in names if not _ABOUT_THE_TEXT.fullmatch(name)] or names


def _is_stray(name: str) -> bool:
    return any(_STRAY.fullmatch(part) for part in PurePosixPath(name).parts)


def files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    names, seen = [], set(cache_folders())
    for folder, inner, files in os.walk(path, onerror=_unreadable, followlinks=True):
        here = Path(folder)
        is_a_run = "scores.csv" in files and ("records" in inner or "report.html" in files)
        if here.resolve() in seen or (is_a_run and here != path):
            inner.clear()
            continue
        seen.add(here.resolve())  # links may lead in a circle
        inner[:] = sorted(name for name in inner if not _is_stray(name))
        names += [(here / file).relative_to(path).as_posix() for file in files]
    return [path / name for name in _wanted(names)]


def _unreadable(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")


def members(name: str, raw: IO[bytes]) -> Iterator[Member]:
    """Nothing is unpacked onto the disk."""
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(raw) as archive:
            for inner in _wanted([entry.filename for entry in archive.infolist() if not entry.is_dir()]):
                yield _member(f"{name}/{inner}", archive.open(inner))
    elif _TAR.fullmatch(name):
        with tarfile.open(fileobj=raw) as bundle:
            wanted = set(_wanted([entry.name for entry in bundle if entry.isfile()]))
            for entry in bundle:
                if entry.name in wanted and (stream := bundle.extractfile(entry)):
                    yield _member(f"{name}/{entry.name}", stream)
    else:
        yield _member(name, raw)


def _member(name: str, raw: IO[bytes]) -> Member:
    return Member(name, io.BufferedReader(compression_wrapper(raw, "rb", filename=name), 1 << 16))  # type: ignore[arg-type, type-var]


@contextmanager
def reading(name: object, encoding: str) -> Iterator[None]:
    """Turn the ways in which a file can be unreadable into one sentence that names it."""
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding} text, or has NUL bytes: set the parameter encoding, say to cp1252 or utf-16."
        ) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"{name} cannot be read: {error}.") from None


def as_text(stream: IO[bytes], encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}: try utf-8, cp1252 or utf-16.") from None
