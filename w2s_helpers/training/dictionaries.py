"""A user's definitions, synonyms, antonyms or translations, from a file, a DataFrame, a dict or a list of pairs."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ..machine.errors import InputError, brief, warn
from ..reading.notes import Notes, parse_rows
from ..reading.opening import Options
from ..reading.tables import is_number, read_table

Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[str, Any] | Iterable[tuple[str, str]]

# What a column holds, by its heading. Of two columns of words, the second holds whichever relation is asked for.
_HEADINGS = {
    "words": "((head)?word|term|lemma|entry|first|second)",
    "synonyms": "(syn|synonym)",
    "antonyms": "(ant|antonym|opposite)",
    "definitions": "(definition|meaning|gloss)",
    "translations": "translation",
}


def load_dictionary(
    source: Table, *, encoding: str | None = None, header: int | None = None, sheet: str | int | None = None
) -> list[tuple[str, str]]:
    """Pairs of a word and a translation, from two columns, or from those headed `word` and `translation`.

    `source` is a file, a DataFrame, a dict or a list of pairs. The other arguments are those of `load_table`.
    """
    notes = Notes()
    pairs = word_pairs(source, "translations", notes, Options(encoding, header=header, sheet=sheet))
    warn(*notes)
    return pairs


def word_pairs(
    table: Table | None, relation: str, notes: Notes, options: Options | None = None
) -> list[tuple[str, str]]:
    """The `entries`, as a pair for each word that a cell lists."""
    found = entries(table, relation, notes, options)
    return [
        (word, other.strip()) for word, cells in found for other in re.split("[,;|]", ",".join(cells)) if other.strip()
    ]


def entries(
    table: Table | None, relation: str, notes: Notes, options: Options | None = None
) -> list[tuple[str, list[str]]]:
    """Each word with the cells that give its `relation`, such as "definitions" or "synonyms"."""
    if table is None:
        return []
    headings, rows = _headings_and_rows(table, relation, options or Options())
    if all(
        len(cells) > 2 and _role(cells[-1]) in ("synonyms", "antonyms") for _, cells in rows
    ):  # each pair says which
        rows = [(number, cells[:-1]) for number, cells in rows if _role(cells[-1]) == relation]
    places = _places(headings, relation)

    def entry(row: tuple[int, list]) -> tuple[str, list[str]] | None:
        number, cells = row
        if places:  # other columns, such as remarks, are passed over; cells past the header are more words
            cells = [cells[place] if place < len(cells) else "" for place in places] + cells[len(headings) :]
        word, others = _items(cells[:1]), _items(cells[1:])
        if any(is_number(str(cell)) for cell in word + others):
            notes.add(
                f"Left out rows of the {relation} that hold a number ({{count}}): {{examples}}.", 1, f"row {number}"
            )
        elif others or not places:  # under a header, a word may well have a synonym and no antonym
            if len(word) != 1 or not others or not all(isinstance(cell, str) for cell in word + others):
                raise InputError(f"expected a word and what goes with it: {brief(cells)}.")
            return word[0], others
        return None

    found = list(filter(None, parse_rows(rows, entry, relation, notes, "row")))
    if rows and not found:
        raise InputError(
            f"No row of the {relation} has a word and what goes with it, without numbers: {brief(rows[0][1])}."
        )
    return found


def _items(cell: Any) -> list[Any]:
    """A cell may be missing, or hold a list."""
    if pd.api.types.is_list_like(cell):
        return [item for each in cell for item in _items(each)]
    cell = cell.strip() if isinstance(cell, str) else cell
    return [] if pd.isna(cell) or cell == "" else [cell]


def _role(heading: object) -> str | None:
    roles = (
        role
        for role, name in _HEADINGS.items()
        if re.fullmatch(rf"(?i) *{name}\(?s?\)?[ _.]?(\d+|[ab])? *", str(heading))
    )
    return next(roles, None)


def _headings_and_rows(table: Any, relation: str, options: Options) -> tuple[list, list[tuple[int, list]]]:
    def is_header(cells: list[str]) -> bool:
        """But "word, term" is rather a pair of synonyms."""
        roles = set(map(_role, cells)) - {None}
        is_numbered = bool(roles) and cells[-1].endswith("2")  # word1, word2
        return len(cells) > 1 and (len(roles) > 1 or relation in roles or is_numbered)

    if isinstance(table, str | os.PathLike):
        found = read_table(Path(table).expanduser(), options, is_header, 2, _HEADINGS[relation] + "s?")
        first = min(next(place for place, cell in enumerate(row.cells) if cell) for row in found.rows)
        return found.headings[first:], [(row.number, row.cells[first:]) for row in found.rows]
    if isinstance(table, pd.DataFrame):
        if not pd.api.types.is_integer_dtype(table.index) and "words" not in map(_role, table):
            table = table.reset_index(names="word") if table.shape[1] == 1 or _role(table.columns[0]) else table
        if table.shape[1] > 2 and not pd.api.types.is_integer_dtype(table.columns) and not any(map(_role, table)):
            raise InputError(f"Unclear which of {brief(list(table))} hold the {relation}: give just two columns.")
        return list(table), list(enumerate(table.to_numpy().tolist(), 1))
    if isinstance(table, Mapping | pd.Series):
        table = [(word, other) for word, value in table.items() for other in _items(value)]
    if not isinstance(table, Iterable):
        raise InputError(f"The {relation} are a file, a DataFrame, a dict or a list of pairs, not {brief(table)}.")
    return [], [(number, list(row) if pd.api.types.is_list_like(row) else [row]) for number, row in enumerate(table, 1)]


def _places(headings: list, relation: str) -> list[int]:
    """The column of words and then those of the relation, or nothing if the headings do not say."""
    roles = list(map(_role, headings))
    if not any(roles):
        return []
    word = roles.index("words") if "words" in roles else 0
    others = [place for place, heading in enumerate(headings) if place != word and heading != ""]
    for wanted in (relation, "words"):
        if own := [place for place in others if roles[place] == wanted]:
            return [word, *own]
    if len(others) == 1 and "antonyms" not in roles and (relation != "antonyms" or roles[others[0]] is None):
        return [word, *others]
    raise InputError(f"Of the columns {brief(headings)}, one must hold the words and another be headed {relation}.")
