"""Excel's sheets as rows of cells."""

import datetime
import io
import re
import warnings
from typing import Any

from ..machine.errors import InputError, unknown
from .delimited import Row
from .opening import Member

MOST_CELLS = 20_000_000


def sheets_of(member: Member, sheet: str | int | None) -> dict[str, list[Row]]:
    """By their names, the rows that hold anything. `sheet` picks one, by its name or counted from 1."""
    import openpyxl

    data = io.BytesIO(member.whole())
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            return _rows(_chosen(book.worksheets, sheet), member.name)
    except InputError:
        raise
    except Exception as error:  # a damaged file can raise anything
        raise InputError(f"{member.name} is not a whole Excel workbook: {error}.") from None


def _chosen(worksheets: list[Any], sheet: str | int | None) -> list[Any]:
    if sheet is None:
        return worksheets
    by_number = {str(number): each for number, each in enumerate(worksheets, 1)}
    by_name = {each.title.casefold(): each for each in worksheets}
    if found := (by_number | by_name).get(str(sheet).casefold()):
        return [found]
    raise unknown("sheet", sheet, [each.title for each in worksheets])


def _rows(worksheets: list[Any], name: str) -> dict[str, list[Row]]:
    sheets: dict[str, list[Row]] = {}
    size = 0
    for worksheet in worksheets:
        worksheet.reset_dimensions()  # some programs state them wrongly
        for number, cells in enumerate(worksheet.iter_rows(), 1):
            size += max(len(cells), 1)
            _require_few(size, name)
            if any(written := list(map(_as_written, cells))):
                sheets.setdefault(worksheet.title, []).append(Row(number, written))
    for rows in sheets.values():
        width = max(len(cells) for _, cells in rows)
        _require_few(width * len(rows), name)
        for _, cells in rows:
            cells += [""] * (width - len(cells))
    return sheets


def _require_few(cells: int, name: str) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"{name} is too large: a workbook may have {MOST_CELLS:,} cells. Save it as CSV.")


def _as_written(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):  # Excel stores a carriage return as _x000D_
        return re.sub(r"\r+\n?", "\n", unescape(value)).strip()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if type(value) is int and set(cell.number_format) == {"0"}:  # a postcode that is shown as 02139
        return str(value).zfill(len(cell.number_format))
    return str(value)
