"""The files inside whatever a user names: a file, a folder, a zip or a tar, each perhaps compressed."""

import io
import lzma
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

# What operating systems and editors leave in folders, and pictures.
_STRAY = re.compile(r"\..*|~\$.*|.*~|__macosx|thumbs\.db|desktop\.ini|icon\r|.*\.(png|jpe?g|gif)", re.IGNORECASE)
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
    # The BNC comes with manuals and schemas. Only Texts is the corpus.
    return [name for name in names if re.search(r"(^|/)Texts/\w/\w\w/\w+\.xml$", name)] or names


def _is_stray(name: str) -> bool:
    return any(_STRAY.fullmatch(part) for part in PurePosixPath(name).parts)


def files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    names = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
    return [path / name for name in _wanted(names)]


def members(name: str, raw: IO[bytes]) -> Iterator[Member]:
    """Nothing is unpacked onto the disk."""
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(raw) as archive:
            for inner in _wanted([entry.filename for entry in archive.infolist() if not entry.is_dir()]):
                yield _member(f"{name}/{inner}", archive.open(inner))
    elif _TAR.fullmatch(name):
        with tarfile.open(fileobj=raw) as bundle:
            for entry in bundle:
                if entry.isfile() and not _is_stray(entry.name) and (stream := bundle.extractfile(entry)):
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
