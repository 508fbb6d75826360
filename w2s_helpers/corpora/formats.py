"""One reader for each format that has records: tables, JSON Lines, treebanks and XML."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import IO, Any, TextIO
from xml.etree.ElementTree import ParseError

from lxml import etree

from ..errors import InputError
from .prose import without_markup
from .rows import DELIMITERS, OddRows, bounded_lines, split_rows
from .source import Passage, Sentence

_LINES_ABOVE_HEADER = 20
_LONGEST_PARSED_SENTENCE = 10_000
_PRINTED_LIST = re.compile(r"""\s*\[[\s\[]*['"].*['"][\s\]]*\]\s*""")


def passages_of(line: str) -> list[Passage]:
    """A line of text, or the lists of tokens that it spells out, as pandas writes a column of them."""
    if _PRINTED_LIST.fullmatch(line):
        # NumPy prints no commas, and Python would then join the words into one.
        spelled = line if re.search(r"""['"],""", line) else re.sub(r"""(['"]) (?=['"])""", r"\1,", line)
        with suppress(ValueError, SyntaxError, LookupError, TypeError, RecursionError, MemoryError):
            found = ast.literal_eval(spelled.strip())
            lists = found if isinstance(found[0], list) else [found]
            if all(isinstance(tokens, list) and all(isinstance(token, str) for token in tokens) for tokens in lists):
                return [Sentence(tokens) for tokens in lists]
    return [without_markup(line)]


def in_memory(text: object, where: str) -> list[Passage]:
    """A string, a list of tokens, or a missing value."""
    if isinstance(text, str):
        return [passage for line in text.splitlines() for passage in passages_of(line)]
    if text is None or str(text) in ("nan", "<NA>"):
        return []
    tokens: list[Any] = list(text) if hasattr(text, "__iter__") and not isinstance(text, dict) else [None]
    if not all(isinstance(token, str) for token in tokens):
        raise InputError(f"{where}: {str(text)[:60]} is neither text nor a list of words.")
    return [Sentence(tokens)]


def csv_rows(text: TextIO, name: str, column: str, odd: OddRows) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells by their headings, in lower case. The header is the row with `column`."""
    lines, column = bounded_lines(text, name), column.strip().casefold()
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    headers = [
        (number, -len(cells), delimiter, [cell.casefold() for cell in cells])
        for delimiter in DELIMITERS
        for number, cells in split_rows(top, delimiter)
        if column in (cell.casefold() for cell in cells)
    ]
    if not headers:
        first = next((line.strip() for line in top if line.strip()), "")
        raise InputError(f"{name} has no column {column!r}: set the parameter column. The file begins {first[:80]!r}.")
    start, _, delimiter, header = min(headers)
    if header.count(column) > 1:
        raise InputError(f"{name} has two columns called {column!r}.")
    for number, cells in split_rows(chain(top, lines), delimiter, len(header)):
        if number <= start or not any(cells):
            continue
        with odd:
            cells = [" ".join(cells)] if len(header) == 1 else cells
            if len(cells) <= header.index(column) or any(cells[len(header) :]):
                raise InputError(f"{name}, line {number}: {len(cells)} cells under a header of {len(header)}.")
            yield number, dict(zip(header, cells, strict=False))


def json_rows(text: TextIO, name: str, column: str, odd: OddRows) -> Iterator[tuple[int, dict[str, Any]]]:
    """As `csv_rows`, for JSON Lines."""
    for number, line in enumerate(bounded_lines(text, name), 1):
        if not line.strip():
            continue
        with odd:
            where = f"{name}, line {number}"
            try:
                fields = {key.casefold(): value for key, value in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError):
                raise InputError(f"{where}: not a JSON object, and JSON Lines has one on each line.") from None
            if (value := fields.get(column.strip().casefold(), ...)) is ...:
                raise InputError(f"{where}: no {column!r} among {list(fields)}: set the parameter column.")
            if not isinstance(value, str):
                in_memory(value, where)  # so that one cell which holds no text is an odd row too
            yield number, fields


def passages_in(rows: Iterator[tuple[int, dict[str, Any]]], name: str, column: str) -> Iterator[Passage]:
    for number, row in rows:
        yield from in_memory(row[column.strip().casefold()], f"{name}, line {number}")


def conllu(text: TextIO, name: str, odd: OddRows) -> Iterator[Sentence]:
    # "3-4" spans two words and "5.1" is an ellipsis: neither is a node of the tree.
    numbered = (row for row in enumerate(bounded_lines(text, name), 1) if not re.match(r"#|\d+[-.]\d+\t", row[1]))
    for is_blank, block in groupby(numbered, key=lambda row: not row[1].strip()):
        rows = [(number, line.rstrip("\n").split("\t")) for number, line in islice(block, _LONGEST_PARSED_SENTENCE + 1)]
        if is_blank:
            continue
        if len(rows) > _LONGEST_PARSED_SENTENCE:
            raise InputError(f"{name}, line {rows[0][0]}: a sentence of over {_LONGEST_PARSED_SENTENCE:,} words.")
        with odd:
            yield _tree(rows, name)


def _tree(rows: list[tuple[int, list[str]]], name: str) -> Sentence:
    for place, (number, cells) in enumerate(rows, 1):
        if len(cells) < 8 or cells[0] != str(place):
            raise InputError(f"{name}, line {number}: expected word {place} of a sentence, in 10 tab-separated fields.")
    _, forms, _, universal, specific, _, heads, labels = zip(*(cells[:8] for _, cells in rows), strict=True)
    if set(heads) == {"_"}:
        return Sentence(forms)
    for (number, _), head in zip(rows, heads, strict=True):
        if not head.isdecimal() or int(head) > len(rows):
            raise InputError(f"{name}, line {number}: the head {head!r} is not a word of this sentence.")
    positions = [int(head) - 1 if int(head) else place for place, head in enumerate(heads)]
    return Sentence(forms, positions, labels, specific if set(universal) == {"_"} else universal)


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
