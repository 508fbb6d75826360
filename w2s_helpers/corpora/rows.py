"""Split lines into cells the way that spreadsheets write them, and the way that people and scripts do."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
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


def records(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells. A quote that does not enclose a whole cell is an ordinary character."""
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
        # Two bare quotes can enclose several whole rows, and would pass for one long cell.
        swallowed = len(taken) > 1 and delimiter == "\t" and len({text.count("\t") for _, text in taken}) == 1
        if cells is None or (swallowed and "\t" in line):
            cells = line.split(delimiter)
            returned.extendleft(reversed(taken[1:]))
        yield number, [cell.strip() for cell in cells]
