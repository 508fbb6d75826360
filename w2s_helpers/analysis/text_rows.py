"""Check the table that `uses` or `contrast` is given, and find its texts, groups, units and strata."""

import re
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype, is_scalar

from ..errors import InputError, choose, warn

MOST_GROUPS = 30
MOST_COMBINATIONS = 500  # of a group and a stratum
_MAKE_PERIODS = "make periods of them first, as with table['year'] // 10 * 10"


def as_table(texts: Any) -> pd.DataFrame:
    """A table as it is, or a column or list of texts as a table."""
    if isinstance(texts, pd.DataFrame):
        return texts
    if isinstance(texts, pd.Series):
        return texts.to_frame("text")
    if isinstance(texts, str | bytes | Mapping | Set) or not isinstance(texts, Iterable):
        raise InputError(f"Give a table, as load_table does, or a list of texts, not a {type(texts).__name__}.")
    return pd.Series(list(texts), dtype=object).to_frame("text")


def complete_rows(table: pd.DataFrame, **columns: Hashable) -> pd.DataFrame:
    """The texts and these columns, under the keywords' names, less the rows with a gap. The index is the table's."""
    wanted = {"text": "text"} | {role: name for role, name in columns.items() if name is not None}
    rows = pd.DataFrame({role: _column(table, name) for role, name in wanted.items()})
    is_blank = rows.astype(object).map(lambda cell: isinstance(cell, str) and not cell.strip())
    is_complete = ~(is_blank | rows.isna()).any(axis=1).to_numpy()
    rows = rows[is_complete].set_axis(table.index[is_complete])
    if not all(isinstance(text, str) for text in rows["text"]):
        raise InputError("The column text holds something other than text, such as numbers or lists.")
    if rows.empty:
        raise InputError(f"The table has no row with a {' and a '.join(map(str, wanted.values()))}.")
    if len(rows) < len(table):
        missing = " or the ".join(map(str, wanted.values()))
        warn(f"Left out {len(table) - len(rows):,} of {len(table):,} rows, in which the {missing} is missing.")
    return rows


def _column(table: pd.DataFrame, name: Hashable) -> pd.Series:
    if not isinstance(name, Hashable):
        raise InputError(f"Name one column, not a {type(name).__name__}. To use two, join them into one first.")
    if name not in table:
        name = choose("column", str(name).casefold(), {str(each).strip().casefold(): each for each in table})
    column = table[name]
    if isinstance(column, pd.DataFrame):
        raise InputError(f"The table has several columns called {name}: rename all but one.")
    if column.dtype == object and not all(is_scalar(cell) or isinstance(cell, tuple) for cell in column):
        raise InputError(f"The column {name} holds something other than text or numbers, such as lists.")
    return column.reset_index(drop=True)


class GroupedRows:
    """A table's texts, each with the number of its group, of its independent unit and of its stratum."""

    def __init__(self, table: pd.DataFrame, by: Hashable, units_by: Hashable = None, within: Hashable = None) -> None:
        if not isinstance(table, pd.DataFrame):
            raise InputError(
                f"contrast takes a DataFrame with a column text, as load_table gives, not a {type(table).__name__}."
            )
        if by is None:
            raise InputError("by must name the column that holds the groups.")
        rows = complete_rows(table, group=by, unit=units_by, stratum=within)
        self.texts: list[str] = rows["text"].tolist()
        self.labels = rows.index
        self.groups, self.names = _numbered(rows["group"], by)
        self.units = np.arange(len(rows)) if units_by is None else pd.factorize(rows["unit"])[0]
        self.strata = np.zeros(len(rows), int) if within is None else _numbered(rows["stratum"], within)[0]
        self.is_ordered = _is_ordered(rows["group"], self.names)
        self._check(by, units_by, within)
        _mention_empty_groups(_column(table, by), self.names)

    def _check(self, by: Hashable, units_by: Hashable, within: Hashable) -> None:
        count = len(self.names)
        if not 2 <= count <= MOST_GROUPS:
            advice = f": {_MAKE_PERIODS}" if count > MOST_GROUPS else ""
            raise InputError(
                f"The column {by} must have 2 to {MOST_GROUPS} groups with texts, and has {count:,}{advice}."
            )
        if len(set(zip(self.groups, self.units, strict=True))) == count and units_by is not None:
            raise InputError(f"Each {by} has only one {units_by}, so chance cannot be told from a difference.")
        combinations = len(set(zip(self.groups, self.strata, strict=True)))
        if combinations == self.strata.max() + 1:
            raise InputError(f"No {within} has texts of more than one {by}, so it cannot be held fixed.")
        if combinations > MOST_COMBINATIONS:
            raise InputError(
                f"{by} and {within} occur in {combinations:,} combinations, and {MOST_COMBINATIONS} is the most:"
                f" pool the values of {within}, or {_MAKE_PERIODS}."
            )

    def continues(self) -> np.ndarray:
        """Whether each row is of the same unit, group and stratum as the one before it."""
        kinds = np.column_stack([self.units, self.groups, self.strata])
        return np.append(False, (kinds[1:] == kinds[:-1]).all(axis=1))


def _numbered(column: pd.Series, name: Hashable) -> tuple[np.ndarray, list[Any]]:
    """Each row's number, and the values in their order. "Labour" and "labour " are one value."""
    if column.dtype == "category" or is_numeric_dtype(column):
        numbers, values = pd.factorize(column, sort=True)
        return numbers, list(values)
    written = column.astype(str).reset_index(drop=True)
    tidy = written.str.strip().groupby(written.str.strip().str.casefold()).transform("first")
    if merged := written.nunique() - tidy.nunique():
        warn(
            f"{merged:,} of the values of {name} differ from another only in case or spaces, and are counted with it."
            " A categorical column keeps them apart."
        )
    names = sorted(tidy.unique(), key=_natural_order)
    return pd.Index(names).get_indexer(tidy), names


def _natural_order(name: str) -> str:
    """So that wave 2 comes before wave 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def _is_ordered(column: pd.Series, names: list[Any]) -> bool:
    """Whether the groups have an order of their own, as periods do, and not just the alphabet's."""
    if is_numeric_dtype(column) or is_datetime64_any_dtype(column):
        return True
    if column.dtype == "category" and column.cat.ordered:
        return True
    return len({re.sub(r"\d+", "0", str(name)) for name in names}) == 1  # 1950s and 1960s, or wave 1 and wave 2


def _mention_empty_groups(column: pd.Series, names: list[Any]) -> None:
    declared = column.cat.categories if column.dtype == "category" else column.dropna().astype(str).unique()
    present = {"", *(str(name).strip().casefold() for name in names)}
    if empty := [str(name) for name in declared if str(name).strip().casefold() not in present]:
        warn(f"These groups have no texts, and are left out: {', '.join(empty[:10])}.")
