"""The one way to open a file: out of a zip or a tar, decompressed and decoded, within limits."""

import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

from smart_open.compression import compression_wrapper, get_supported_extensions

from ..machine.errors import InputError
from .folders import wanted
from .notes import Notes
from .options import Options

LONGEST_ROW = 10_000_000  # characters
MOST_BYTES = 500_000_000  # unpacked, of a file that is held in memory whole

_HEAD = 4096  # bytes that are enough to tell a format
_TAR = re.compile(r".*\.(tgz|tar(\.\w+)?)", re.IGNORECASE)


@contextmanager
def readable(name: object, encoding: str = "utf-8") -> Iterator[None]:
    """Turn the ways in which a file can be unreadable into one sentence that names it."""
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding} text, or has NUL bytes: set the parameter encoding, say to cp1252 or utf-16."
        ) from None
    except (OSError, EOFError, ImportError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"{name} cannot be read: {error}.") from None


def uncompressed(path: PurePath) -> PurePath:
    """The name without a last .gz, .bz2 or .xz."""
    return path.with_suffix("") if path.suffix.lower() in get_supported_extensions() else path


class Member:
    """An open file, which may lie in an archive. It can be read once."""

    def __init__(self, name: str, packed: IO[bytes], on_disk: IO[bytes], encoding: str | None) -> None:
        self.name = name
        self.suffix = uncompressed(PurePath(name)).suffix.lower()
        self.encoding = encoding or ("latin-1" if "englishText_" in name else "utf-8")  # those are Wikicorpus's
        self._on_disk = on_disk
        unpacked: Any = compression_wrapper(packed, "rb", filename=name)
        self.stream = io.BufferedReader(unpacked, 1 << 16)
        self.head = self.stream.peek(_HEAD)[:_HEAD]
        self.beginning = self.head.decode(self.encoding, "ignore").lstrip("\ufeff").lstrip()

    def position(self) -> int:
        """How many bytes of the file on disk have been read."""
        return 0 if self._on_disk.closed else self._on_disk.tell()

    def pieces(self, longest: int, errors: str = "strict") -> Iterator[str]:
        """Lines with their ends. One of over `longest` characters comes in several pieces."""
        with readable(self.name, self.encoding), io.TextIOWrapper(self.stream, self.encoding, errors) as text:
            while piece := text.readline(longest):
                if "\0" in piece:  # UTF-16 without a byte order mark is also valid UTF-8
                    raise UnicodeError
                yield piece

    def lines(self, errors: str = "strict") -> Iterator[str]:
        """Whole lines with their ends, for formats that have a record on each."""
        for number, line in enumerate(self.pieces(LONGEST_ROW + 1, errors), 1):
            if len(line) > LONGEST_ROW:
                raise InputError(f"{self.name}, line {number}: a row may have at most {LONGEST_ROW:,} characters.")
            yield line.removeprefix("\ufeff")

    def whole(self, most_xml: int = MOST_BYTES) -> bytes:
        """All the bytes. Word's and Excel's files are zips of XML, whose size unpacked is checked too."""
        data = io.BytesIO()
        with readable(self.name), self.stream:
            while chunk := self.stream.read(1 << 20):
                self.require_size(data.tell() + data.write(chunk), MOST_BYTES)
            if self.head.startswith(b"PK"):
                parts = zipfile.ZipFile(data).infolist()
                self.require_size(sum(part.file_size for part in parts if "/media/" not in part.filename), most_xml)
        return data.getvalue()

    def require_size(self, size: int, most: int) -> None:
        """Refuse the file if `size` bytes are too many."""
        if size > most:
            raise InputError(f"{self.name} is too large: it unpacks to over {most / 1e6:g} MB. Save it in parts.")


def members(path: Path, options: Options, notes: Notes) -> Iterator[Member]:
    """The file itself, or those in it if it is a zip or a tar. Nothing is unpacked onto the disk."""
    with readable(path), path.open("rb") as raw:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(raw) as archive:
                names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
                for name in wanted(names, notes, options.tidy):
                    yield Member(f"{path}/{name}", _unzipped(archive, name), raw, options.encoding)
        elif _TAR.fullmatch(path.name):
            with tarfile.open(fileobj=raw) as bundle:
                kept = set(wanted([entry.name for entry in bundle if entry.isfile()], notes, options.tidy))
                for entry in bundle:
                    if entry.name in kept and (stream := bundle.extractfile(entry)):
                        yield Member(f"{path}/{entry.name}", stream, raw, options.encoding)
        else:
            yield Member(str(path), raw, raw, options.encoding)


def _unzipped(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    try:
        return archive.open(name)
    except RuntimeError as error:  # a password, or a compression that Python lacks
        raise InputError(f"{archive.filename} cannot be read, so unpack it first: {error}.") from None
