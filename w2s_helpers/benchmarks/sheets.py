"""Read a small table however it was saved: CSV or TSV with any separator, text with spaces, or xlsx."""

import re
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path

from ..corpora.members import as_text, members, reading
from ..corpora.rows import DELIMITERS, bounded_lines, split_rows
from ..errors import InputError

Row = tuple[int, list[str]]  # its number in the file, and its cells

MOST_ROWS, MOST_CELLS, MOST_BYTES = 500_000, 10_000_000, 500_000_000
_LONGEST_JUDGED = 5000  # characters of a line that are enough to find the separator
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.replace("−", "-")) is not None


def read_rows(path: Path, encoding: str, narrowest: int = 3) -> list[Row]:
    """The rows that hold anything, without the empty cells at their ends and without empty columns."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path} cannot be read: save it as xlsx or CSV.")
    with reading(path, encoding):
        rows = (
            _workbook(path, narrowest)
            if path.suffix.lower() in (".xlsx", ".xlsm")
            else _delimited(path, encoding, narrowest)
        )
    used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})
    rows = [(number, [cells[place] for place in used if place < len(cells)]) for number, cells in rows]
    return [
        (number, _trimmed([unicodedata.normalize("NFC", cell) for cell in cells]))
        for number, cells in rows
        if any(cells)
    ]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} is too large for a benchmark: the limits are {MOST_ROWS:,} rows, {MOST_CELLS:,} cells and"
        f" {MOST_BYTES:,} bytes."
    )


def _workbook(path: Path, narrowest: int) -> list[Row]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise _too_large(path)
    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except KeyError:
        raise InputError(f"{path} is not an Excel workbook.") from None
    sheets = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        sheets[sheet.title] = rows = list[Row]()
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if any(value is not None for value in values):
                rows.append((number, ["" if value is None else str(value).strip() for value in values]))
            if len(rows) > MOST_ROWS:
                raise _too_large(path)
    book.close()
    tables = {
        title: rows for title, rows in sheets.items() if any(sum(map(bool, cells)) >= narrowest for _, cells in rows)
    }
    if len(tables) > 1:
        raise InputError(f"{path} has tables on the sheets {', '.join(tables)}: save the benchmark's sheet by itself.")
    return next(iter(tables.values()), [])


def _delimited(path: Path, encoding: str, narrowest: int) -> list[Row]:
    lines, size, cells = [], 0, 0
    with path.open("rb") as raw:
        for member in members(str(path), raw):
            for line in bounded_lines(as_text(member.stream, encoding), str(path)):
                lines.append(line)
                size += len(line)
                cells += sum(map(line.count, DELIMITERS))
                if len(lines) > MOST_ROWS or size > MOST_BYTES or cells > MOST_CELLS:
                    raise _too_large(path)
    top = [line[:_LONGEST_JUDGED] for line in lines[:1000]]

    def split(lines: list[str], delimiter: str) -> list[Row]:
        if delimiter == " ":
            if sum(line.count(" ") for line in lines) > MOST_CELLS:
                raise _too_large(path)
            return [(number, line.split()) for number, line in enumerate(lines, 1)]
        # Lines without quotes show how wide the table is. If all have some, the commonest width will do.
        plain = [line for line in top if '"' not in line and delimiter in line] or top
        widths = Counter(line.count(delimiter) + 1 for line in plain)
        return list(split_rows(lines, delimiter, max(widths, key=widths.__getitem__, default=0)))

    def agreement(delimiter: str) -> float:
        """The share of rows that are wide enough for a benchmark and, unless tabs part them, equally wide."""
        widths = Counter(len(_trimmed(cells)) for _, cells in split(top, delimiter) if any(cells))
        wide = [count for width, count in widths.items() if width >= narrowest]
        return (sum(wide) if delimiter == "\t" else max(wide, default=0)) / max(widths.total(), 1)

    # Sentences have commas and spaces of their own, so the rarer separators have the first claim.
    shares = {delimiter: agreement(delimiter) for delimiter in DELIMITERS + " "}
    return split(lines, next(delimiter for delimiter, share in shares.items() if share >= max(shares.values()) / 2))
