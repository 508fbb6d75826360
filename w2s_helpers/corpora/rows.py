"""Split lines into cells the way that spreadsheets write them, and the way that people and scripts do."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import TextIO

from ..errors import InputError

DELIMITERS = "\t;,|"
LONGEST_ROW = 10_000_000  # characters

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


def bounded_lines(text: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_ROW + 1), ""), 1):
        if len(line) > LONGEST_ROW:
            raise InputError(f"{name}, line {number}: a row may have at most {LONGEST_ROW:,} characters.")
        if "\0" in line:
            raise UnicodeError
        yield line.removeprefix("\ufeff")


def split_rows(lines: Iterable[str], delimiter: str, width: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells. A quote that does not enclose a whole cell is an ordinary character.

    Scripts write tabs with no quoting, so two bare quotes can pass for one cell that holds tabs or whole rows.
    A line that has the table's `width` as it stands is therefore a row by itself.
    """
    numbered, returned = enumerate(lines, 1), deque[tuple[int, str]]()

    def take(taken: list[tuple[int, str]]) -> Iterator[str]:
        while item := (returned.popleft() if returned else next(numbered, None)):
            taken.append(item)
            yield item[1]

    while True:
        taken: list[tuple[int, str]] = []
        try:
            cells = next(csv.reader(take(taken), delimiter=delimiter, strict=True, skipinitialspace=True), None)
        except csv.Error:
            cells = None
        if not taken:
            return
        number, line = taken[0]
        swallowed = delimiter == "\t" and any("\t" in cell for cell in cells or ())
        if cells is None or (swallowed and all(text.count("\t") + 1 >= width > 1 for _, text in taken if text.strip())):
            cells = line.split(delimiter)
            returned.extendleft(reversed(taken[1:]))
        yield number, [cell.strip() for cell in cells]


class OddRows:
    """Leaves out the few rows of a file that cannot be read. Many of them mean that the file is misunderstood."""

    _MOST_SHARE, _PATIENCE = 0.1, 1000

    def __init__(self, name: object) -> None:
        self._name, self._rows, self.count, self._first = PurePath(str(name)).name, 0, 0, list[InputError]()

    def __enter__(self) -> None:
        self._rows += 1

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> bool:
        if not isinstance(error, InputError):
            return False
        self.count += 1
        self._first = [*self._first, error][:3]
        if self.count > self._PATIENCE:
            self._require_few()
        return True

    def _require_few(self) -> None:
        if self.count > self._MOST_SHARE * self._rows:
            raise self._first[0]

    def notes(self) -> list[str]:
        """To be called after the last row."""
        self._require_few()
        reasons = " ".join(str(error).rpartition(self._name + ", ")[2] for error in self._first)
        return [f"Left out {self.count:,} of the {self._rows:,} rows of {self._name}: {reasons}"] if self.count else []
