"""Texts with columns, from CSV, Excel and JSON. A record maps headings, in lower case, to cells."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from ..machine.errors import InputError
from .delimited import Row, delimited_rows, filled_width
from .excel import sheets_of
from .notes import Notes, OddRows
from .opening import Member, readable
from .options import Options
from .rows import find_header, usual_width

Record = dict[str, Any]

_ROWS_TO_JUDGE = 100
_SURVEY_HEADINGS = re.compile(r'\{"ImportId":.*|Open-Ended Response')  # as Qualtrics and SurveyMonkey write them


class _NoSuchColumnError(InputError):
    """One sheet may lack the column of texts, if another has it."""


def distinct_headings(cells: Iterable[str]) -> list[str]:
    """In lower case. A second "score" is "score (2)", and a column without a heading is "column 3"."""
    seen = Counter[str]()
    headings = []
    for number, cell in enumerate(cells, 1):
        heading = cell.strip().casefold() or f"column {number}"
        seen[heading] += 1
        headings.append(heading if seen[heading] == 1 else f"{heading} ({seen[heading]})")
    return headings


def _csv(member: Member, options: Options, notes: Notes) -> Iterator[Record]:
    return _table(member.name, delimited_rows(member.lines(), 2, options.heading), options, notes)


def _excel(member: Member, options: Options, notes: Notes) -> Iterator[Record]:
    """From every sheet that has the column of texts."""
    found: dict[str, list[Record]] = {}
    errors = []
    for title, rows in sheets_of(member, options.sheet).items():
        try:
            found[title] = list(_table(f"{member.name} ({title})", iter(rows), options, notes))
        except _NoSuchColumnError as error:
            errors.append(error)
            notes.add("Left out sheets without the column of texts ({count}): {examples}.", example=title)
    if errors and not found:
        raise errors[0]
    for title, records in found.items():
        if len(found) > 1:
            notes.add("Read {count} sheets as one table: {examples}. The argument sheet picks one.", example=title)
            records = [with_columns(record, {"sheet": title}) for record in records]
        yield from records


def with_columns(record: Record, more: Record) -> Record:
    """A column that the record has already keeps its heading."""
    return {f"{heading} (2)" if heading in record else heading: cell for heading, cell in more.items()} | record


def _table(name: str, rows: Iterator[Row], options: Options, notes: Notes) -> Iterator[Record]:
    top = list(islice(rows, _ROWS_TO_JUDGE + (options.header or 0)))
    if not top:
        return
    header, body = find_header(name, top, lambda row: _heads(row, top, options), lambda _: False, options.header, notes)
    if options.header is False:
        headings = [str(number + 1) for number in range(max(len(cells) for _, cells in top))]
    else:
        headings = distinct_headings(header)
    if options.heading not in headings:
        width = usual_width(top, 2)
        columns = headings or next(cells for _, cells in top if filled_width(cells) >= width)
        raise _NoSuchColumnError(
            f"{name} has no column {options.heading!r}: set the parameter column to one of {str(columns)[:300]}."
        )
    if f"{options.heading} (2)" in headings:
        sentence = f"Two columns are headed {options.heading!r} in {{examples}}, and the first was taken for the texts."
        notes.add(sentence, example=PurePath(name).name)

    last_heading = _last_row_of_headings(header, body[:2]) if options.tidy else 0
    place = headings.index(options.heading)
    odd = OddRows(name)
    for number, cells in chain(body, rows):
        if number <= last_heading or (options.tidy and cells == header and len(header) > 1):
            sentence = "Left out further rows of headings ({count}) in {examples}. tidy=False keeps them."
            notes.add(sentence, example=PurePath(name).name)
            continue
        with odd:
            if len(headings) == 1:
                cells = [" ".join(cells)]
            if len(cells) <= place or any(cells[len(headings) :]):
                raise InputError(f"{name}, line {number}: {len(cells)} cells under a header of {len(headings)}.")
            yield dict(zip(headings, cells, strict=False))
    odd.report(notes)


def _heads(row: Row, top: list[Row], options: Options) -> bool:
    """Whether a row is the header. Below a full row, the word "text" may also be data: the type of a message, say."""
    headings = distinct_headings(row.cells)
    if options.heading not in headings:
        return False
    if all(sum(map(bool, cells)) < sum(map(bool, row.cells)) for number, cells in top if number < row.number):
        return True
    below = [dict(zip(headings, cells, strict=False)) for number, cells in top if number > row.number]
    lengths = {heading: sum(len(record.get(heading, "")) for record in below) for heading in headings}
    recurs = any(record.get(options.heading, "").casefold() == options.heading for record in below)
    return lengths[options.heading] == max(lengths.values()) > 0 and not recurs


def _last_row_of_headings(header: list[str], next_rows: list[Row]) -> int:
    """Survey tools put the questions and their codes below the header, and "Start Date" below "StartDate"."""
    last = 0
    for number, cells in next_rows:
        repeated = [
            cell
            for cell, heading in zip(cells, header, strict=False)
            if " " in cell and _squeezed(cell) == _squeezed(heading)
        ]
        if repeated or any(map(_SURVEY_HEADINGS.fullmatch, cells)):
            last = number
    return last


def _squeezed(cell: str) -> str:
    return cell.replace(" ", "").casefold()


def _json_lines(member: Member, options: Options, notes: Notes) -> Iterator[Record]:
    if re.match(r"\[\s*\{", member.beginning):  # one array, whatever the file is called
        yield from _json(member, options, notes)
        return
    odd = OddRows(member.name)
    for number, line in enumerate(member.lines(), 1):
        if line.strip():
            with odd:
                where = f"{member.name}, line {number}"
                yield from [_record(item, where, options) for item in _items(_decoded(line, where), options)]
    odd.report(notes)


def _json(member: Member, options: Options, notes: Notes) -> Iterator[Record]:
    with readable(member.name, member.encoding):
        value = _decoded(member.whole().decode(member.encoding).removeprefix("\ufeff"), member.name)
    odd = OddRows(member.name)
    for number, item in enumerate(value if isinstance(value, list) else _items(value, options), 1):
        with odd:
            fields = item if isinstance(item, dict) else {options.heading: item}
            yield _record(fields, f"{member.name}, item {number}", options)
    odd.report(notes)


def _decoded(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: not JSON ({error}).") from None


def _items(value: Any, options: Options) -> list[Any]:
    """The records in a JSON object: itself, the one list of records in it, or its rows if it holds whole columns."""
    if not isinstance(value, dict):
        return [value]
    texts = next((field for key, field in value.items() if key.casefold() == options.heading), ...)
    if isinstance(texts, dict) and all(isinstance(field, dict) for field in value.values()):  # as pandas writes it
        return [{key: field.get(row) for key, field in value.items()} for row in texts]
    if isinstance(texts, list) and 2 * sum(" " in str(text) for text in texts) > len(texts):  # those are no tokens
        columns = {key: field for key, field in value.items() if isinstance(field, list) and len(field) == len(texts)}
        return [value | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    lists = [field for field in value.values() if isinstance(field, list) and field and isinstance(field[0], dict)]
    return lists[0] if texts is ... and len(lists) == 1 else [value]


def _record(fields: Any, where: str, options: Options) -> Record:
    if not isinstance(fields, dict):
        raise InputError(f"{where}: not a JSON object.")
    record = dict(zip(distinct_headings(fields), fields.values(), strict=True))
    if options.heading not in record:
        raise InputError(f"{where}: no {options.heading!r} among {str(list(record))[:300]}: set the parameter column.")
    text = record[options.heading]
    is_tokens = isinstance(text, list) and all(isinstance(token, str) for token in text)
    if text != text:  # Python writes a missing value as NaN
        record[options.heading] = None
    elif not (text is None or isinstance(text, str) or is_tokens):
        raise InputError(f"{where}: {str(text)[:60]} is neither text nor a list of words.")
    return record


RECORD_READERS: dict[str, Callable[[Member, Options, Notes], Iterator[Record]]] = {
    "csv": _csv,
    "excel": _excel,
    "json": _json,
    "jsonl": _json_lines,
}
