"""The one reader of tables, whether they are text or workbooks, and the one finder of their header."""

import csv
import io
import math
import re
import warnings
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path, PurePath
from statistics import mode
from typing import Any, NamedTuple
from unicodedata import normalize

from ..machine.errors import InputError, unknown, warn
from .notes import Notes
from .opening import LONGEST_ROW, MOST_BYTES, Member, Options, members

SEPARATORS = "\t;,|"  # sentences have commas of their own, so the rarer ones have the first claim
ROWS_ABOVE_HEADER = 20  # at most
ROWS_TO_JUDGE = 100
MOST_WORKBOOK_CELLS = 20_000_000
MOST_ROWS = 500_000  # of a benchmark or a dictionary
MOST_CELLS = 10_000_000  # likewise

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+−]?\d+)?")
_LABELS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_NO_WORD = re.compile(r"(?i)[\W_]*(n\W?a|nan|null|none|tbd|\d.*)?[\W_]*")
_COMMENT = re.compile(r"#|:(\s|$)")  # the colon begins a section of analogies
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


class Row(NamedTuple):
    number: int  # in the file, from 1
    cells: list[str]  # stripped, and without the empty ones at the end
    written: list[Any]  # as the file has them; a workbook's may be numbers and dates

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Table(NamedTuple):
    headings: list[str]
    rows: list[Row]
    width: float  # a longer row has a separator inside a cell, which cannot happen in a workbook


_NO_HEADER = Row(0, [], [])
IsHeader = Callable[[list[str]], bool]  # whether these cells are headings that the caller knows


def is_number(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def value_of(cell: str) -> float | None:
    """Of a number, a yes or a no."""
    return float(cell.replace(",", ".").replace("−", "-")) if is_number(cell) else _LABELS.get(cell.lower())


def _row(number: int, written: list[Any]) -> Row:
    # A workbook stores 3 as 3.0, and a day as its midnight.
    cells = [cell.strip() if isinstance(cell, str) else re.sub(r"\.0$| 00:00:00$", "", str(cell)) for cell in written]
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, cells, written)


def _usual_width(rows: list[Row], narrowest: int) -> int:
    return mode([len(row.cells) for row in rows if len(row.cells) >= narrowest] or [0])


def delimited_rows(lines: Iterator[str], narrowest: int = 2, heading: str | None = None) -> Iterator[Row]:
    """The rows that hold anything. The separator is one that sets `heading` apart, or on which rows agree."""
    top = list(islice(lines, 1000))
    sample = [line[:20_000] for line in top]
    separators = SEPARATORS if heading else SEPARATORS + " "  # spaces cannot part texts
    tried = {separator: list(_split(sample, separator, sample)) for separator in separators}
    headers = [
        (row.number, -len(row.written), separator)
        for separator, rows in tried.items()
        for row in rows[:ROWS_ABOVE_HEADER]
        if heading and heading in map(str.casefold, row.cells)
    ]

    def agreement(separator: str) -> float:
        """The share of rows that are wide enough and, unless tabs part them, equally wide."""
        widths = Counter(len(row.cells) for row in tried[separator])
        wide = [count for width, count in widths.items() if width >= narrowest]
        return (sum(wide) if separator == "\t" else max(wide, default=0)) / max(widths.total(), 1)

    best = max(map(agreement, separators))
    chosen = min(headers)[-1] if headers else next(each for each in separators if agreement(each) >= best / 2)
    return _split(chain(top, lines), chosen, sample)


def _split(lines: Iterable[str], separator: str, sample: list[str]) -> Iterator[Row]:
    """A quote that does not enclose a whole cell is an ordinary character.

    Scripts write tabs with no quoting, so two bare quotes can pass for one cell that holds tabs or whole rows.
    A line that has the usual number of tabs as it stands is therefore a row by itself.
    """
    with_tabs = [line for line in sample if "\t" in line]
    unquoted = [line for line in with_tabs if '"' not in line]
    tabs = mode(line.count("\t") for line in unquoted or with_tabs or ["\t"])
    is_spaced = re.search(f'[{separator}] +"[^"]', "".join(sample)) is not None
    numbered = enumerate(lines, 1)
    returned: deque[tuple[int, str]] = deque()  # lines that a quote ran into, to be read again
    taken: list[tuple[int, str]] = []  # the lines of this row

    def take() -> str | None:
        item = returned.popleft() if returned else next(numbered, None)
        if item is None:
            return None
        taken.append(item)
        return item[1]

    def quoted_row(line: str) -> list[str]:
        rest = chain([line], iter(take, None))
        with suppress(csv.Error):
            cells = next(csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=is_spaced))
            has_swallowed = separator == "\t" and "\t" in "".join(cells)
            if not has_swallowed or any(each.strip() and each.count("\t") < tabs for _, each in taken):
                return cells
        returned.extendleft(reversed(taken[1:]))
        return line.rstrip("\n").split(separator)

    for line in iter(take, None):
        if separator == " ":  # as R writes tables, or as people line up columns
            cells = [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"(?!\S)|(\S+)', line)]
        else:
            cells = quoted_row(line) if '"' in line else line.rstrip("\n").split(separator)
        row = _row(taken[0][0], cells)
        taken.clear()
        if row.cells and not (row.number == 1 and row.cells[0].startswith("sep=")):  # that is a hint to Excel
            yield row


def sheets(member: Member, sheet: str | int | None, notes: Notes) -> dict[str, list[Row]]:
    """By their titles, the rows that hold anything. `sheet` picks one, by its title or counted from 1."""
    from python_calamine import CalamineWorkbook

    with member.whole("a workbook without a password") as data, warnings.catch_warnings(action="ignore"):
        if b"xl/workbook.xml" in data:
            found = _xlsx(data, member, notes)
        else:
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            found = {title: book.get_sheet_by_name(title).to_python(False) for title in book.sheet_names}
        titles = {str(number): title for number, title in enumerate(found, 1)} | {t.casefold(): t for t in found}
        if sheet is not None and str(sheet).casefold() not in titles:
            raise unknown("sheet", sheet, found)
        tables: dict[str, list[Row]] = {}
        size = 0
        for title in found if sheet is None else [titles[str(sheet).casefold()]]:
            for number, cells in enumerate(found[title], 1):
                size += len(cells) or 1
                if size > MOST_WORKBOOK_CELLS:
                    raise InputError(f"{member.name} is too large, with over {MOST_WORKBOOK_CELLS:,} cells: use CSV.")
                if (row := _row(number, cells)).cells:
                    tables.setdefault(title, []).append(row)
        return tables


def _xlsx(data: bytes, member: Member, notes: Notes) -> dict[str, Iterable[list]]:
    """Not by calamine, which fills the whole rectangle up to a stray cell, and shows the postcode 02139 as 2139."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def value(cell: Any) -> Any:
        if isinstance(cell.value, str):  # Excel stores a carriage return as _x000D_
            return re.sub(r"\r+\n?", "\n", unescape(cell.value))
        if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
            return str(cell.value).zfill(len(cell.number_format))
        return "" if cell.value is None else cell.value

    archive = zipfile.ZipFile(io.BytesIO(data))
    for part in archive.namelist():
        for cell in _UNCALCULATED.findall(archive.read(part)) if "worksheets/" in part else ():
            sentence = "Formulas with no stored value ({count}) are empty, in {examples}: open and save it in Excel."
            notes.add(sentence, example=f"{cell.decode()} of {member.path.name}")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for worksheet in book.worksheets:
        worksheet.reset_dimensions()  # some programs state them wrongly
    return {each.title: (list(map(value, cells)) for cells in each.iter_rows()) for each in book.worksheets}


def find_header(
    name: str, top: list[Row], is_header: IsHeader, header: int | None, notes: Notes, narrowest: int = 2
) -> tuple[Row, list[Row]]:
    """The header, which is empty if there is none, and the rows below it. The user's `header` settles where it is.

    Otherwise it is the first row with known headings, or else with words over the columns of numbers.
    """
    if header is False or not top:
        return _NO_HEADER, top
    if header:
        for below, row in enumerate(top, 1):
            if row.number == header:
                return row, top[below:]
        raise InputError(f"{name} has no header in row {header}.")
    place = _known_headings(top, is_header)
    if place is None:
        place = _words_over_numbers(top[:ROWS_TO_JUDGE])
    titles = list(takewhile(lambda row: _is_title(row, narrowest), top[:-1])) if place is None else top[:place]
    sentence = "Left out rows above the table ({count}) in {examples}. The argument header says where it starts."
    notes.add(sentence, len(titles), PurePath(name).name)
    return (_NO_HEADER, top[len(titles) :]) if place is None else (top[place], top[place + 1 :])


def _known_headings(top: list[Row], is_header: IsHeader) -> int | None:
    """Below a row that is as full, they are data: "text" may be the type of a message.

    But a few remarks of two cells, such as "Exported, today", may stand above them, if they occur only once.
    """
    places = [place for place, row in enumerate(top[:ROWS_TO_JUDGE]) if is_header(row.cells)]
    for place in places:
        fullest = max((row.filled for row in top[:place]), default=0)
        is_below_remarks = fullest <= 2 and place <= 5 and len(places) == 1
        if place < ROWS_ABOVE_HEADER and (fullest < top[place].filled or is_below_remarks):
            return place
    return None


def numeric_columns(rows: list[Row]) -> list[int]:
    """The places of those in which most cells are numbers, yes or no."""
    filled = Counter(place for row in rows for place, cell in enumerate(row.cells) if cell)
    values = Counter(place for row in rows for place, cell in enumerate(row.cells) if value_of(cell) is not None)
    return sorted(place for place, count in values.items() if 2 * count > filled[place] and 4 * count >= len(rows))


def _words_over_numbers(top: list[Row]) -> int | None:
    numeric = numeric_columns(top[1:])
    for place, row in enumerate(top[:ROWS_ABOVE_HEADER]):
        if len(row.cells) >= _usual_width(top, 2):
            over = [cell for column, cell in enumerate(row.cells) if column in numeric]
            values = [value for value in map(value_of, over) if value is not None]
            if values and values[:2] != [1, 2]:  # those would number the raters
                return None
            if not all(map(_NO_WORD.fullmatch, over)):
                return place
    return None


def _is_title(row: Row, narrowest: int) -> bool:
    """A short row of single words is rather data that has lost a cell."""
    return row.filled == 1 or (row.filled < narrowest and " " in "".join(row.cells))


def read_table(path: Path, options: Options, is_header: IsHeader, narrowest: int, title: str = "") -> Table:
    """The one table in a file that is `narrowest` cells wide or more. Of several sheets, the pattern `title` picks."""
    notes = Notes()
    tables: dict[str, list[Row]] = {}
    format = None
    for member in members(path, options, notes):
        format = options.format or member.format()
        if format == "excel":
            tables |= sheets(member, options.sheet, notes)
        elif format in ("csv", "text"):
            tables[member.name] = list(delimited_rows(_few_lines(member), narrowest))
        else:
            raise InputError(f"{member.name} is in the format {format}, but a table is needed: save it as CSV or xlsx.")
    wide = [name for name, rows in tables.items() if any(row.filled >= narrowest for row in rows)]
    chosen = [name for name in wide if re.fullmatch(title, name, re.IGNORECASE)] or wide
    if not chosen:
        raise InputError(" ".join([f"{path} has no rows of {narrowest} cells or more.", *notes]))
    if len(chosen) > 1:
        raise InputError(f"{path} has tables in {', '.join(chosen)}: choose one with sheet, or save it by itself.")
    for name in tables.keys() - wide:
        notes.add("Left out sheets or files that hold no table ({count}): {examples}.", example=name)
    rows = tables[chosen[0]]
    if len(rows) > MOST_ROWS:
        raise InputError(f"{path} is too large: it may have {MOST_ROWS:,} rows.")
    width = _usual_width([row for row in rows if not _COMMENT.match(row.cells[0])], narrowest)

    def is_comment(row: Row) -> bool:
        is_like_data = len(row.cells) == width and numeric_columns([row])  # as "# of cats, pets, 3" is
        return not is_like_data and row.number != options.header

    kept = [row for row in rows if not (_COMMENT.match(row.cells[0]) and is_comment(row))]
    for row in kept:
        row.cells[:] = [normalize("NFC", cell) for cell in row.cells]
    notes.add("Left out comments ({count}) in {examples}.", len(rows) - len(kept), path.name)
    header, body = find_header(str(path), kept, is_header, options.header, notes, narrowest)
    warn(*notes)
    if not body:
        raise InputError(f"{path} has a header and no rows.")
    return Table(header.cells, body, math.inf if format == "excel" else len(header.cells) or width)


def _few_lines(member: Member) -> Iterator[str]:
    size = 0
    cells = 0
    for number, line in enumerate(member.lines(), 1):
        size += len(line)
        cells += sum(map(line.count, SEPARATORS)) or line.count(" ")
        if number > MOST_ROWS or size > MOST_BYTES or cells > MOST_CELLS:
            raise InputError(
                f"{member.name} is too large: the limits are {MOST_ROWS:,} rows, {MOST_CELLS:,} cells and"
                f" {MOST_BYTES:,} bytes."
            )
        yield line
