"""Read a user's files, each by the reader that its name or its first bytes call for."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from .. import cache
from ..errors import InputError
from ..progress import progress
from . import formats, prose
from .members import Member, as_text, files_under, members, reading
from .rows import OddRows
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
_REVISION = 1  # of the readers: raise it when one of them reads some file differently


def from_path(path: Path, encoding: str | None = None, column: str | None = None) -> Source:
    files, notes = files_under(path), list[str]()
    with reading(path, "any"):
        inputs = cache.Inputs(files)

    def read() -> Iterator[Passage]:
        yield from _read(files, encoding, column or "text", notes)
        inputs.require_unchanged()

    # Names count as well as contents, because they choose the reader.
    contents = [(file.name, digest) for file, digest in zip(files, inputs.digests, strict=True)]
    return Source(path.resolve().name, cache.digest("files", contents, encoding, column), read, _REVISION, notes)


def _read(files: list[Path], encoding: str | None, column: str, notes: list[str]) -> Iterator[Passage]:
    with progress("Reading", total=sum(file.stat().st_size for file in files)) as bar:
        for file in files:
            before = bar.n
            with reading(file, "any"), file.open("rb") as raw:
                for member in members(str(file), raw):
                    # Wikicorpus is known to be Latin-1.
                    stated = encoding or ("latin-1" if "englishText_" in member.name else "utf-8")
                    odd = OddRows(member.name)
                    with reading(member.name, stated):
                        for number, passage in enumerate(_passages(member, stated, column, odd, notes)):
                            if not number % 100 and not raw.closed:  # a short file is read to its end at once
                                bar.update(max(0, before + raw.tell() - bar.n))
                            yield passage
                    notes += odd.notes()


def _passages(member: Member, encoding: str, column: str, odd: OddRows, notes: list[str]) -> Iterator[Passage]:
    name, head = member.name, member.head().removeprefix(b"\xef\xbb\xbf").lstrip()
    if member.suffix in _DOCUMENTS:
        raise InputError(f"{name} is not a text file: save it as text or CSV, or move it out of the corpus.")
    if re.match(rb"<(\?xml|!doctype|html|bncDoc|mediawiki)", head, re.IGNORECASE) or member.suffix == ".xml":
        if b"<bncDoc" in head:
            return formats.bnc(member.stream, name)
        if b"<mediawiki" in head:
            return formats.mediawiki(member.stream, name)
        if not head.startswith(b"<doc "):  # WikiExtractor's, whatever it is called
            raise InputError(f"{name} is HTML, or XML other than the BNC's or MediaWiki's: extract its text first.")
    text = as_text(member.stream, encoding)
    if member.suffix in (".conllu", ".conll") or head.startswith((b"# sent_id", b"# newdoc")):
        return formats.conllu(text, name, odd)
    if member.suffix in (".csv", ".tsv"):
        return formats.passages_in(formats.csv_rows(text, name, column, odd), name, column)
    if member.suffix in (".jsonl", ".ndjson", ".json") or re.match(rb'\{"\w+":', head):  # WikiExtractor's --json
        return formats.passages_in(formats.json_rows(text, name, column, odd), name, column)
    if member.suffix in (".srt", ".vtt") or prose.CUE_TIMES.search(head[:200].decode("latin-1")):
        lines = prose.subtitles(text)
    elif re.fullmatch(r"wiki\.(train|valid|test)\.(raw|tokens)", PurePosixPath(name).name):
        lines = prose.wikitext(text)
    else:
        lines = prose.plain(text, notes)
    return (passage for line in lines for passage in formats.passages_of(line))
