"""A user's definitions, synonyms, antonyms or translations, from a file, a DataFrame, a dict or a list of pairs."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ..machine.errors import InputError, brief, warn
from ..reading.delimited import Row
from ..reading.notes import Notes, OddRows
from ..reading.options import Options
from ..reading.rows import find_header, is_number, small_tables, usual_width

Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[str, Any] | Iterable[tuple[str, str]]

# What a column holds, by its heading. Of two columns of words, the second holds whichever relation is asked for.
_HEADINGS = {
    "words": "(head)?word|term|lemma|entry|first|second",
    "synonyms": "syn|synonym",
    "antonyms": "ant|antonym|opposite",
    "definitions": "definition|meaning|gloss",
    "translations": "translation",
}


def entries(table: Table | None, relation: str, notes: Notes) -> list[tuple[str, list[str]]]:
    """Each word with what the table gives it as its `relation`, such as "definitions" or "synonyms"."""
    if table is None:
        return []
    header, rows = _header_and_rows(table, relation, notes)
    rows = _of_relation(rows, relation)
    places = _places(header, relation)
    odd = OddRows(relation)
    found = []
    for number, row in rows:
        if places:  # other columns, such as remarks, are passed over; cells past the header are more words
            row = [row[place] if place < len(row) else "" for place in places] + row[len(header) :]
        word, *others = [_items(cell) for cell in row] or [[]]
        cells = word + [item for other in others for item in other]
        if any(is_number(str(cell)) for cell in cells):
            notes.add(
                f"Left out rows of the {relation} that hold a number ({{count}}): {{examples}}.", 1, f"row {number}"
            )
        elif any(others) or not places:  # under a header, a word may well have a synonym and no antonym
            with odd:
                if len(word) != 1 or len(cells) < 2 or not all(isinstance(cell, str) for cell in cells):
                    raise InputError(f"{relation}, row {number}: expected a word and what goes with it: {brief(row)}.")
                found.append((cells[0], cells[1:] if relation == "definitions" else _listed(cells[1:])))
    odd.report(notes)
    if rows and not found:
        raise InputError(
            f"No row of the {relation} has a word and what goes with it, without numbers: {brief(rows[0][1])}."
        )
    return found


def word_pairs(table: Table | None, relation: str, notes: Notes) -> list[tuple[str, str]]:
    """The `entries` as one pair for each other word, in the table's order."""
    return [(word, other) for word, others in entries(table, relation, notes) for other in others]


def translations(table: Table) -> list[tuple[str, str]]:
    notes = Notes()
    pairs = word_pairs(table, "translations", notes)
    warn(*notes)
    return pairs


def _items(cell: Any) -> list[Any]:
    """A cell may be missing, or hold a list."""
    items = list(cell) if isinstance(cell, Iterable) and not isinstance(cell, str) else [cell]
    items = [item.strip() if isinstance(item, str) else item for item in items]
    return [item for item in items if not (pd.api.types.is_scalar(item) and (pd.isna(item) or item == ""))]


def _listed(cells: list[str]) -> list[str]:
    return [word.strip() for cell in cells for word in re.split("[,;|]", cell) if word.strip()]


def _role(heading: object) -> str | None:
    plain = str(heading).strip().lower()
    return next(
        (role for role, name in _HEADINGS.items() if re.fullmatch(rf"({name})\(?s?\)?[ _.]?(\d+|[ab])?", plain)), None
    )


def _header_and_rows(table: Any, relation: str, notes: Notes) -> tuple[list[Any], list[Row]]:
    if isinstance(table, str | os.PathLike):
        return _from_file(Path(table).expanduser(), relation, notes)
    header = []
    if isinstance(table, pd.DataFrame):
        if not pd.api.types.is_integer_dtype(table.index) and "words" not in map(_role, table.columns):
            table = table.reset_index(names="word") if table.shape[1] == 1 or _role(table.columns[0]) else table
        if table.shape[1] > 2 and not pd.api.types.is_integer_dtype(table.columns) and not any(map(_role, table)):
            raise InputError(f"Unclear which of {brief(list(table))} hold the {relation}: give just two columns.")
        header = list(table.columns)
        table = table.to_numpy().tolist()
    elif isinstance(table, Mapping | pd.Series):
        table = [(word, other) for word, value in table.items() for other in _items(value)]
    elif not isinstance(table, Iterable):
        raise InputError(f"The {relation} are a file, a DataFrame, a dict or a list of pairs, not {brief(table)}.")
    rows = (list(row) if isinstance(row, Iterable) and not isinstance(row, str) else [row] for row in table)
    return header, [Row(number, row) for number, row in enumerate(rows, 1)]


def _from_file(path: Path, relation: str, notes: Notes) -> tuple[list[str], list[Row]]:
    if not path.is_file():
        raise InputError(f"The file {path} does not exist.")
    tables = small_tables(path, Options(), notes, narrowest=2)
    chosen = [rows for title, rows in tables.items() if len(tables) == 1 or _role(title) == relation]
    if len(chosen) != 1:
        raise InputError(f"{path} needs one table of two columns or more, or a sheet called {relation}.")
    rows = [row for row in chosen[0] if not row.cells[0].startswith("#")]
    notes.add("Left out comments ({count}) in {examples}.", len(chosen[0]) - len(rows), path.name)

    def is_header(row: Row) -> bool:
        roles = [role for role in map(_role, row.cells) if role]
        return len(roles) > 1 or (len(row.cells) == usual_width(rows[:100], 2) and row is rows[0] and relation in roles)

    def is_data(row: Row) -> bool:
        is_a_title = " " in row.cells[0] and any(map(is_header, rows[:3]))
        return len(row.cells) > 1 and not is_a_title

    return find_header(str(path), rows, is_header, is_data, None, notes)


def _of_relation(rows: list[Row], relation: str) -> list[Row]:
    """A last column may say of each pair whether it is of synonyms or of antonyms."""
    if not all(len(cells) > 2 and _role(cells[-1]) in ("synonyms", "antonyms") for _, cells in rows):
        return rows
    return [Row(number, cells[:-1]) for number, cells in rows if _role(cells[-1]) == relation]


def _places(header: list[Any], relation: str) -> list[int]:
    """The column of words and then those of the relation, or nothing if the headings do not say."""
    roles = [_role(heading) for heading in header]
    if not any(roles):
        return []
    word = roles.index("words") if "words" in roles else 0
    others = [place for place in range(len(roles)) if place != word]
    for wanted in (relation, "words"):
        if own := [place for place in others if roles[place] == wanted]:
            return [word, *own]
    if len(others) == 1 and "antonyms" not in roles and (relation != "antonyms" or roles[others[0]] is None):
        return [word, *others]
    raise InputError(f"Of the columns {brief(header)}, one must hold the words and another be headed {relation}.")
