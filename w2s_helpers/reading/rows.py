"""Rows of cells from CSV or Excel, and the one way to find their header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from ..machine.errors import InputError
from .delimited import ROWS_ABOVE_HEADER, SEPARATORS, Row, delimited_rows, filled_width
from .excel import sheets_of
from .formats import format_of
from .notes import Notes
from .opening import MOST_BYTES, Member, members
from .options import Options

# Of a table that is held in memory whole: a benchmark or a dictionary.
MOST_ROWS = 500_000
MOST_CELLS = 10_000_000

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+−]?\d+)?")


def is_number(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def usual_width(rows: list[Row], narrowest: int) -> int:
    """The commonest number of cells in rows that have at least `narrowest`, or 0."""
    widths = Counter(width for _, cells in rows if (width := filled_width(cells)) >= narrowest)
    return max(widths, key=widths.__getitem__, default=0)


def find_header(
    name: str,
    rows: list[Row],
    is_header: Callable[[Row], bool],
    is_data: Callable[[Row], bool],
    header: int | None,
    notes: Notes,
) -> tuple[list[str], list[Row]]:
    """The headings, if there are any, and the rows of data. The user's `header` settles where they are.

    Otherwise the table starts at the first row that is a header or is data, and what stands above that is a title.
    """
    if header is False:
        return [], rows
    if header is not None:
        for place, row in enumerate(rows):
            if row.number == header:
                return row.cells, rows[place + 1 :]
        raise InputError(f"{name} has no header in row {header}.")
    for place, row in enumerate(rows[:ROWS_ABOVE_HEADER]):
        has_header = is_header(row)
        if has_header or is_data(row):
            sentence = (
                "Left out rows above the table ({count}) in {examples}. The argument header says where it starts."
            )
            notes.add(sentence, place, PurePath(name).name)
            return (row.cells, rows[place + 1 :]) if has_header else ([], rows[place:])
    return [], rows


def small_tables(path: Path, options: Options, notes: Notes, narrowest: int) -> dict[str, list[Row]]:
    """A file's tables that are `narrowest` cells wide or more, by the name of their sheet or their file.

    They have no empty rows or columns, and rows have no empty cells at their ends.
    """
    tables: dict[str, list[Row]] = {}
    for member in members(path, options, notes):
        format = format_of(member, options)
        if format == "excel":
            tables |= sheets_of(member, options.sheet)
        elif format in ("csv", "text"):
            tables[member.name] = list(delimited_rows(_few_lines(member), narrowest, None))
        else:
            raise InputError(f"{member.name} is in the format {format}, but a table is needed: save it as CSV or xlsx.")
    if sum(map(len, tables.values())) > MOST_ROWS:
        raise _too_large(path)
    tables = {title: _compact(rows) for title, rows in tables.items()}
    wide = {title: rows for title, rows in tables.items() if usual_width(rows, narrowest)}
    for title in tables.keys() - wide.keys():
        notes.add("Left out sheets or files that hold no table ({count}): {examples}.", example=title)
    return wide


def _few_lines(member: Member) -> Iterator[str]:
    size = 0
    cells = 0
    for number, line in enumerate(member.lines(), 1):
        size += len(line)
        cells += sum(map(line.count, SEPARATORS)) or line.count(" ")
        if number > MOST_ROWS or size > MOST_BYTES or cells > MOST_CELLS:
            raise _too_large(member.name)
        yield line


def _too_large(name: object) -> InputError:
    return InputError(
        f"{name} is too large: the limits are {MOST_ROWS:,} rows, {MOST_CELLS:,} cells and {MOST_BYTES:,} bytes."
    )


def _compact(rows: list[Row]) -> list[Row]:
    used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})
    compact = []
    for number, cells in rows:
        kept = [unicodedata.normalize("NFC", cells[place]) for place in used[: len(cells)] if place < len(cells)]
        compact.append(Row(number, kept[: filled_width(kept)]))
    return compact
