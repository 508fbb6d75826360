"""Split lines into cells the way that spreadsheets write them, and the way that people and scripts do."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from .opening import LONGEST_ROW

SEPARATORS = "\t;,|"  # sentences have commas of their own, so the rarer ones have the first claim
ROWS_ABOVE_HEADER = 20  # at most

_LINES_TO_JUDGE = 1000
_LONGEST_JUDGED = 20_000  # characters of a line

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


class Row(NamedTuple):
    """A table's row."""

    number: int  # in the file, from 1
    cells: list[str]


def delimited_rows(lines: Iterator[str], narrowest: int, heading: str | None) -> Iterator[Row]:
    """The rows that hold anything, of a table that is at least `narrowest` cells wide and may have a `heading`."""
    top = list(islice(lines, _LINES_TO_JUDGE))
    separator, width = _find_separator(top, narrowest, heading)
    for row in _split(chain(top, lines), separator, width):
        if any(row.cells) and not (row.number == 1 and row.cells[0].startswith("sep=")):  # that is a hint to Excel
            yield row


def filled_width(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    return max((place + 1 for place, cell in enumerate(cells) if cell), default=0)


def _find_separator(top: list[str], narrowest: int, heading: str | None) -> tuple[str, int]:
    """The separator, and the table's width. A known heading settles both; otherwise the rows must agree."""
    headers = [
        (number, -len(cells), separator)
        for separator in SEPARATORS
        for number, cells in _split(top[:ROWS_ABOVE_HEADER], separator)
        if any(cell.casefold() == heading for cell in cells)
    ]
    if headers:
        _, negative_width, separator = min(headers)
        return separator, -negative_width

    top = [line[:_LONGEST_JUDGED] for line in top]
    candidates = SEPARATORS if heading else SEPARATORS + " "  # spaces cannot part texts
    shares = {separator: _agreement(top, separator, narrowest) for separator in candidates}
    separator = next(separator for separator in candidates if shares[separator] >= max(shares.values()) / 2)
    return separator, _width(top, separator)


def _width(lines: list[str], separator: str) -> int:
    """Lines without quotes show how wide the table is. If all have some, the commonest width will do."""
    plain = [line for line in lines if '"' not in line and separator in line] or lines
    widths = Counter(line.count(separator) + 1 for line in plain)
    return max(widths, key=widths.__getitem__, default=0)


def _agreement(lines: list[str], separator: str, narrowest: int) -> float:
    """The share of rows that are wide enough and, unless tabs part them, equally wide."""
    rows = _split(lines, separator, _width(lines, separator))
    widths = Counter(filled_width(cells) for _, cells in rows if any(cells))
    wide = [count for width, count in widths.items() if width >= narrowest]
    return (sum(wide) if separator == "\t" else max(wide, default=0)) / max(widths.total(), 1)


def _split(lines: Iterable[str], separator: str, width: int = 0) -> Iterator[Row]:
    """A quote that does not enclose a whole cell is an ordinary character.

    Scripts write tabs with no quoting, so two bare quotes can pass for one cell that holds tabs or whole rows.
    A line that has the table's `width` as it stands is therefore a row by itself.
    """
    numbered = enumerate(lines, 1)
    if separator == " ":  # as R writes tables, or as people line up columns
        for number, line in numbered:
            yield Row(number, [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"(?!\S)|(\S+)', line)])
        return
    returned = deque[tuple[int, str]]()

    def take(taken: list[tuple[int, str]]) -> Iterator[str]:
        while item := (returned.popleft() if returned else next(numbered, None)):
            taken.append(item)
            yield item[1]

    while True:
        taken: list[tuple[int, str]] = []
        try:
            cells = next(csv.reader(take(taken), delimiter=separator, strict=True, skipinitialspace=True), None)
        except csv.Error:
            cells = None
        if not taken:
            return
        number, line = taken[0]
        swallowed = separator == "\t" and any("\t" in cell for cell in cells or ())
        if cells is None or (swallowed and all(text.count("\t") + 1 >= width > 1 for _, text in taken if text.strip())):
            cells = line.split(separator)
            returned.extendleft(reversed(taken[1:]))
        yield Row(number, [cell.strip() for cell in cells])
