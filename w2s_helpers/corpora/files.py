"""Read a user's files, each by the reader that its name or its first bytes call for."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from .. import cache
from ..errors import InputError
from ..progress import progress
from . import formats
from .members import Member, as_text, files_under, members, reading
from .source import Passage, Source

_DOCUMENTS = {
    ".pdf",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".xls",
    ".xlsx",
    ".parquet",
    ".epub",
    ".7z",
    ".rar",
    ".zip",
}


def from_path(path: Path, encoding: str | None = None, column: str | None = None) -> Source:
    files = files_under(path)
    with reading(path, "any"):
        # Names count as well as contents, because they choose the reader.
        contents = [(file.name, cache.file_digest(file)) for file in files]
    fingerprint = cache.digest("files", contents, encoding, column)
    return Source(path.resolve().name, fingerprint, lambda: _read(files, encoding, column or "text"))


def _read(files: list[Path], encoding: str | None, column: str) -> Iterator[Passage]:
    with progress("Reading", total=sum(file.stat().st_size for file in files)) as bar:
        for file in files:
            before = bar.n
            with reading(file, "any"), file.open("rb") as raw:
                for member in members(str(file), raw):
                    # Wikicorpus is known to be Latin-1.
                    stated = encoding or ("latin-1" if "englishText_" in member.name else "utf-8")
                    with reading(member.name, stated):
                        for passage in _passages(member, stated, column):
                            bar.update(max(0, before + raw.tell() - bar.n))
                            yield passage


def _passages(member: Member, encoding: str, column: str) -> Iterator[Passage]:
    name, head = member.name, member.head().removeprefix(b"\xef\xbb\xbf").lstrip()
    if member.suffix in _DOCUMENTS:
        raise InputError(f"{name} is not a text file: save it as text or CSV, or move it out of the corpus.")
    if re.match(rb"<(\?xml|!doctype|html|bncDoc|mediawiki)", head, re.IGNORECASE):
        if b"<bncDoc" in head:
            return formats.bnc(member.stream, name)
        if b"<mediawiki" in head:
            return formats.mediawiki(member.stream, name)
        raise InputError(f"{name} is HTML, or XML other than the BNC's or MediaWiki's: extract its text first.")
    text = as_text(member.stream, encoding)
    if member.suffix in (".conllu", ".conll"):
        return formats.conllu(text, name)
    if member.suffix in (".csv", ".tsv"):
        return formats.csv_column(text, name, column)
    if member.suffix in (".jsonl", ".ndjson", ".json") or re.match(rb'\{"\w+":', head):  # WikiExtractor's --json
        return formats.json_lines(text, name, column)
    if re.fullmatch(r"wiki\.(train|valid|test)\.(raw|tokens)", PurePosixPath(name).name):
        return formats.wikitext(text)
    return formats.plain(text)
