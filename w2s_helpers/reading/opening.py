"""The one way to open files: out of a folder, a zip or a tar, decompressed and decoded, within limits."""

import codecs
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path, PurePath
from typing import IO, Any

from smart_open.compression import compression_wrapper, get_supported_extensions

from ..machine.errors import InputError, unknown
from ..machine.paths import cache_folders
from .notes import Notes

LONGEST_ROW = 10_000_000  # characters
MOST_BYTES = 500_000_000  # unpacked, of a file that is held in memory whole

# Each format, with the pattern of its files' names.
FORMATS = {
    "text": r".*\.txt",
    "csv": r".*\.(csv|tsv|tab)",
    "excel": r".*\.(xls[xmb]?|ods)",
    "json": r".*\.json",
    "jsonl": r".*\.(jsonl|ndjson)",
    "word": r".*\.doc[xm]",
    "pdf": r".*\.pdf",
    "html": r".*\.x?html?",
    "tei": r".*\.tei",
    "subtitles": r".*\.(srt|vtt)",
    "conllu": r".*\.conllu?",
    "wikitext": r"wiki\.(train|valid|test)\.(raw|tokens)",
    "wikiextractor": "",
    "bnc": "",
    "mediawiki": "",
}
# How they begin, for a name that does not say, such as wiki_00 or a.xml.
_XML_ROOT = r"(<[?!][^>]*>[^<]*)*<"
_SIGNATURES = {
    "pdf": r"%PDF-",
    "wikiextractor": r"<doc ",
    "bnc": _XML_ROOT + "bncDoc",
    "mediawiki": _XML_ROOT + "mediawiki",
    "tei": r"(?=<)[\s\S]*<(\w+:)?(TEI|teiCorpus)\b",
    "html": r"(?i)<!doctype html|" + _XML_ROOT + "html",
    "conllu": r"# (sent_id|newdoc|global\.columns)",
    "json": r'(\[\s*)?\{\s*"[^"\n]+"\s*:',
    "subtitles": r"WEBVTT|\d+\s+[\d:,.]+ *--> *\d",
}
# What is not read, by its suffix or by how it begins, and what to do.
_NOT_READ = {
    r"\.(doc|odt|rtf|pages|wpd|epub|mht|mhtml|pptx?|odp) |\S* \{\\rtf": "save it as docx or as plain text",
    r"\.(numbers|parquet|feather|sav|dta|rds|rdata|sqlite) ": "save it as xlsx or CSV",
    r"\.(7z|rar|zip) ": "unpack it first",
    r"\.(mp3|m4a|wav|mp4|mov) ": "give a transcript",
    r"\S* PK\x03\x04": "if it is a zip or an Office file, let its name end in .zip, .docx or .xlsx",
    r"\.xml |(?!\.txt)\S* <\?xml": "it is XML, but not TEI, the BNC's or MediaWiki's, so try format='html'",
}

# What operating systems and editors leave behind.
_STRAY = re.compile(r"(?i)(^|/)(\.[^/]+|~\$[^/]*|[^/]*~|__macosx|thumbs\.db|desktop\.ini|icon\r)(/|$)")
# Pictures, notebooks, and what a browser saves beside a page.
_PICTURE_OR_CODE = re.compile(r"(?i).*\.(png|jpe?g|gif|tiff?|svg|webp|ico|ipynb|css|js)")
_MANUAL = re.compile(r"(?i)(.*/)?(read_?me|licen[cs]e|copying|contributing)(\.(txt|md|rst))?")
_TREEBANK_MANUAL = re.compile(r"(.*/)?(stats\.xml|eval\.log|not-to-release/.*)")
_BNC_TEXT = re.compile(r"(.*/)?Texts/\w/\w\w/\w+\.xml")
# What the decompressors raise, and the parsers of XML.
_DAMAGE = OSError, EOFError, ImportError, SyntaxError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError


class UnreadableError(InputError):
    """No argument can make this file give text, so among other files it is left out."""


@dataclass(frozen=True)
class Options:
    """What a user can say about their files. `load_corpus` and `load_table` describe each."""

    encoding: str | None = None
    column: str | int | None = None
    format: str | None = None
    header: int | None = None  # False if there is none
    sheet: str | int | None = None
    tidy: bool = True
    raw: bool = False

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise InputError(f"Unknown encoding {self.encoding!r}: try utf-8, cp1252 or utf-16.") from None
        if self.format not in (None, *FORMATS):
            raise unknown("format", self.format, FORMATS)
        if not (self.header is None or self.header is False or (isinstance(self.header, Integral) and self.header > 0)):
            raise InputError(f"header is a row's number, counted from 1, or False for none, not {self.header!r}.")

    @property
    def heading(self) -> str:
        """Of the column of texts, in lower case."""
        return str(self.column or "text").strip().casefold()


@contextmanager
def readable(name: object, encoding: str = "utf-8") -> Iterator[None]:
    """Turn the ways in which reading can fail into one sentence that names the file."""
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding} text, or has NUL bytes: set the parameter encoding, say to cp1252 or utf-16."
        ) from None
    except _DAMAGE as error:
        raise InputError(f"{name} cannot be read: {error}.") from None


def uncompressed(path: PurePath) -> PurePath:
    """The name without a last .gz, .bz2 or .xz."""
    return path.with_suffix("") if path.suffix.lower() in get_supported_extensions() else path


class Member:
    """An open file, which may lie in an archive. It can be read once."""

    def __init__(self, name: str, packed: IO[bytes], on_disk: IO[bytes], encoding: str | None) -> None:
        self.name = name
        self.path = uncompressed(PurePath(name))
        self.suffix = self.path.suffix.lower()
        is_wikicorpus = re.fullmatch(r"englishText_\d+_\d+", self.path.name)
        self.encoding = encoding or ("latin-1" if is_wikicorpus else "utf-8")
        self._on_disk = on_disk
        unpacked: Any = compression_wrapper(packed, "rb", filename=name)
        self.stream = io.BufferedReader(unpacked, 1 << 16)
        self.head = self.stream.peek()[:4096]
        self.beginning = self.head.decode(self.encoding, "ignore").lstrip("\ufeff").lstrip()
        self.signature = next((format for format, start in _SIGNATURES.items() if re.match(start, self.beginning)), "")

    def format(self) -> str:
        """One of FORMATS, by the name. Only a name that says nothing leaves it to the signature."""
        named = (format for format, pattern in FORMATS.items() if re.fullmatch(pattern, self.path.name.lower()))
        format = next(named, self.signature or "text")
        for pattern, advice in _NOT_READ.items():
            if format in ("text", "csv") and re.match(pattern, f"{self.suffix} {self.beginning}"):
                raise UnreadableError(f"{self.name} is in a format that is not read: {advice}.")
        return format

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

    def text(self) -> str:
        text = io.StringIO()
        for piece in self.pieces(LONGEST_ROW):
            self.require_size(text.tell() + text.write(piece), MOST_BYTES)
        return text.getvalue().removeprefix("\ufeff")

    @contextmanager
    def whole(self, kind: str, most_xml: int = MOST_BYTES) -> Iterator[bytes]:
        """All the bytes, for a library, which can raise anything if they are not of this `kind`."""
        with readable(self.name, self.encoding):
            data = io.BytesIO()
            while chunk := self.stream.read(1 << 20):
                self.require_size(data.tell() + data.write(chunk), MOST_BYTES)
            try:
                if self.head.startswith(b"PK\x03\x04"):  # Word's and Excel's files are zips of XML
                    parts = zipfile.ZipFile(data).infolist()
                    self.require_size(sum(part.file_size for part in parts if "/media/" not in part.filename), most_xml)
                yield data.getvalue()
            except (InputError, UnicodeError):
                raise
            except Exception as error:
                raise UnreadableError(f"{self.name} cannot be read as {kind}: {error}.") from None

    def require_size(self, size: int, most: int) -> None:
        if size > most:
            raise InputError(f"{self.name} is too large: it unpacks to over {most / 1e6:g} MB. Save it in parts.")


def members(path: Path, options: Options, notes: Notes) -> Iterator[Member]:
    """The file itself, or those in it if it is a zip or a tar. Nothing is unpacked onto the disk."""
    with readable(path), path.open("rb") as file:
        if path.suffix.lower() == ".zip":
            archive = zipfile.ZipFile(file)
            for name in _wanted([name for name in archive.namelist() if not name.endswith("/")], notes, options.tidy):
                try:
                    stream = archive.open(name)
                except RuntimeError as error:  # a password, or a compression that Python lacks
                    raise InputError(f"{path} cannot be read, so unpack it first: {error}.") from None
                yield Member(f"{path}/{name}", stream, file, options.encoding)
        elif re.fullmatch(r"(?i).*\.(tgz|tar(\.\w+)?)", path.name):
            with tarfile.open(fileobj=file) as bundle:
                kept = set(_wanted([entry.name for entry in bundle if entry.isfile()], notes, options.tidy))
                for entry in bundle:
                    if entry.name in kept and (content := bundle.extractfile(entry)):
                        yield Member(f"{path}/{entry.name}", content, file, options.encoding)
        else:
            yield Member(str(path), file, file, options.encoding)


def files_under(path: Path, notes: Notes | None = None, tidy: bool = True) -> list[Path]:
    """The file itself, or the wanted files at any depth in a folder. Our own cache and runs are passed over."""
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    names = []
    seen = set(cache_folders())
    for folder, inner, files in os.walk(path, onerror=refuse, followlinks=True):
        here = Path(folder)
        is_a_run = "scores.csv" in files and ("records" in inner or "report.html" in files)
        if here.resolve() in seen or (is_a_run and here != path):
            inner.clear()
            continue
        seen.add(here.resolve())  # links may lead in a circle
        inner[:] = sorted(name for name in inner if not _STRAY.search(name))
        names += [(here / file).relative_to(path).as_posix() for file in files]
    return [path / name for name in _wanted(names, notes or Notes(), tidy)]


def _wanted(names: list[str], notes: Notes, tidy: bool) -> list[str]:
    """In order, without what only comes with the data."""
    names = sorted(name for name in names if not _STRAY.search(name))
    for name in filter(_PICTURE_OR_CODE.fullmatch, names):
        notes.add("Left out files that are pictures or code ({count}): {examples}.", example=name)
    names = [name for name in names if not _PICTURE_OR_CODE.fullmatch(name)]
    treebanks = {name.partition(".conllu")[0] for name in names if ".conllu" in name}

    def is_data(name: str) -> bool:
        is_plain_copy = name.partition(".txt")[0] in treebanks
        return not (_MANUAL.fullmatch(name) or is_plain_copy or (treebanks and _TREEBANK_MANUAL.fullmatch(name)))

    kept = list(filter(_BNC_TEXT.fullmatch, names)) or list(filter(is_data, names))
    if not (tidy and kept):
        return names
    for name in sorted(set(names) - set(kept)):
        sentence = "Left out files that describe or copy the others ({count}): {examples}. tidy=False reads them."
        notes.add(sentence, example=name)
    return kept
