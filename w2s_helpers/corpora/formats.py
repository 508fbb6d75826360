"""One reader for each format of text."""

import json
import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from typing import IO, Any, TextIO
from xml.etree.ElementTree import ParseError

from lxml import etree

from ..errors import InputError
from .rows import DELIMITERS, bounded_lines, records
from .source import Passage, Sentence
from .tokens import LONGEST_PASSAGE, cut_point

_MARKUP_LINE = re.compile(r"[\s\ufeff]*(<doc [^\n]*>|</doc>|ENDOFARTICLE\.)\s*")  # WikiExtractor's and Wikicorpus's
_LINES_ABOVE_HEADER = 20
_LONGEST_PARSED_SENTENCE = 10_000


def plain(text: TextIO) -> Iterator[str]:
    """Lines, with a very long one in pieces so that it is never held whole."""
    rest = ""
    while chunk := text.readline(LONGEST_PASSAGE):
        if "\0" in chunk:  # UTF-16 without a byte order mark is also valid UTF-8
            raise UnicodeError
        line = rest + chunk
        end = len(line) if line.endswith("\n") or len(chunk) < LONGEST_PASSAGE else cut_point(line)
        if not _MARKUP_LINE.fullmatch(line):
            yield line[:end]
        rest = line[end:]
    yield rest


def wikitext(text: TextIO) -> Iterator[str]:
    return (re.sub(r" @([-,.])@ ", r"\1", line) for line in plain(text))


def csv_column(text: TextIO, name: str, column: str) -> Iterator[str]:
    lines = bounded_lines(text, name)
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    headers = [
        (number, -len(cells), delimiter, [cell.casefold() for cell in cells])
        for delimiter in DELIMITERS
        for number, cells in records(top, delimiter)
        if column.strip().casefold() in (cell.casefold() for cell in cells)
    ]
    if not headers:
        first = next((line.strip() for line in top if line.strip()), "")
        raise InputError(f"{name} has no column {column!r}: set the parameter column. The file begins {first[:80]!r}.")
    start, _, delimiter, header = min(headers)
    if header.count(column.strip().casefold()) > 1:
        raise InputError(f"{name} has two columns called {column!r}.")
    place = header.index(column.strip().casefold())
    for number, cells in records(chain(top, lines), delimiter):
        if number <= start or not any(cells):
            continue
        if len(header) == 1:
            yield " ".join(cells)
        elif len(cells) <= place or any(cells[len(header) :]):
            raise InputError(f"{name}, line {number}: {len(cells)} cells under a header of {len(header)}.")
        else:
            yield from cells[place].splitlines()


def json_lines(text: TextIO, name: str, column: str) -> Iterator[Passage]:
    for number, line in enumerate(bounded_lines(text, name), 1):
        if not line.strip():
            continue
        try:
            fields = {key.casefold(): value for key, value in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError):
            raise InputError(
                f"{name}, line {number}: not a JSON object, and JSON Lines has one on each line."
            ) from None
        if column.casefold() not in fields:
            raise InputError(f"{name}, line {number}: no {column!r} among {list(fields)}: set the parameter column.")
        yield from in_memory(fields[column.casefold()], f"{name}, line {number}")


def in_memory(text: object, where: str) -> list[Passage]:
    """A string, a list of tokens, or a missing value."""
    if isinstance(text, str):
        return list(text.splitlines())
    if text is None or str(text) in ("nan", "<NA>"):
        return []
    tokens: list[Any] = list(text) if hasattr(text, "__iter__") and not isinstance(text, dict) else [None]
    if not all(isinstance(token, str) for token in tokens):
        raise InputError(f"{where}: {str(text)[:60]} is neither text nor a list of words.")
    return [Sentence(tokens)]


def conllu(text: TextIO, name: str) -> Iterator[Sentence]:
    numbered = enumerate(bounded_lines(text, name), 1)
    for is_blank, block in groupby(numbered, key=lambda row: not row[1].strip()):
        rows = [] if is_blank else [(number, line.rstrip("\n").split("\t")) for number, line in block if line[0] != "#"]
        # "3-4" spans two words and "5.1" is an ellipsis: neither is a node of the tree.
        rows = [(number, cells) for number, cells in rows if not re.fullmatch(r"\d+[-.]\d+", cells[0])]
        if len(rows) > _LONGEST_PARSED_SENTENCE:
            raise InputError(f"{name}, line {rows[0][0]}: a sentence of over {_LONGEST_PARSED_SENTENCE:,} words.")
        for place, (number, cells) in enumerate(rows, 1):
            if len(cells) < 8 or cells[0] != str(place):
                raise InputError(
                    f"{name}, line {number}: expected word {place} of a sentence, in 10 tab-separated fields."
                )
        if not rows:
            continue
        _, forms, _, universal, specific, _, heads, labels = zip(*(cells[:8] for _, cells in rows), strict=True)
        if set(heads) == {"_"}:
            yield Sentence(forms)
            continue
        for (number, _), head in zip(rows, heads, strict=True):
            if not head.isdecimal() or int(head) > len(rows):
                raise InputError(f"{name}, line {number}: the head {head!r} is not a word of this sentence.")
        positions = [int(head) - 1 if int(head) else place for place, head in enumerate(heads)]
        yield Sentence(forms, positions, labels, specific if set(universal) == {"_"} else universal)


def bnc(stream: IO[bytes], name: str) -> Iterator[str]:
    try:
        for _, sentence in etree.iterparse(stream, tag="s", resolve_entities=False):
            yield "".join(token.text or "" for token in sentence.iter("w", "c"))
            sentence.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is not well-formed XML: {error.msg}.") from None


def mediawiki(stream: IO[bytes], name: str) -> Iterator[str]:
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki

    try:
        for _, markup, _ in extract_pages(stream, filter_namespaces=("0",)):  # articles only
            if markup and not markup.lstrip().upper().startswith("#REDIRECT"):
                yield from re.sub(r"'{2,}|={2,}", "", filter_wiki(markup)).splitlines()
    except (ParseError, ValueError) as error:
        raise InputError(f"{name} is not a whole MediaWiki dump: {error}.") from None
