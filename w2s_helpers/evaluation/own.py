"""Make a benchmark from a user's table: rated pairs, labelled pairs or analogies. Its columns say which."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..corpora.tokens import normalise
from ..errors import InputError, choose
from .benchmark import Benchmark
from .pair_tasks import LabelledPairs, RatedPairs
from .sheets import Row, is_number, read_rows
from .word_tasks import Analogies

LONGEST_TEXT = 20_000  # characters

_LABELS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_NO_VALUE = re.compile(r"[\W_]*(n\W?a|nan|null|none|tbd|\d.*)?[\W_]*", re.IGNORECASE)
_TEXT = r"(word|w|term|sentence|sent|s|text|string|phrase|question|item)"
_HEADINGS = [  # matched in lower case, with only letters and digits
    re.compile(rf"(first{_TEXT}?|{_TEXT}(1|a|one)|1{_TEXT}|a)"),
    re.compile(rf"(second{_TEXT}?|{_TEXT}(2|b|two)|2{_TEXT}|b)"),
    re.compile(
        r"(mean|average|human|gold|is)*(score|rating|sim|similarity|relatedness|label|quality|paraphrase|duplicate|mean|gold|simlex999)+"
    ),
    re.compile(rf"(third{_TEXT}?|{_TEXT}(3|c)|c)"),
    re.compile(rf"(fourth{_TEXT}?|{_TEXT}(4|d)|d|target|answer|expected|solution)"),
]


def read_benchmark(path: Path, columns: Sequence[str | int] | None = None, encoding: str = "utf-8") -> Benchmark:
    """`columns` settles which to use, by heading or counted from 1: two texts and a rating, or four words."""
    rows = [row for row in read_rows(path, encoding) if not re.match(r"#($|\s)|sep=", row[1][0])]
    rows = [row for row in rows if not (row[1][0].startswith(": ") and len(row[1]) == 1) and row[1][0] != ":"]
    header, body = _header_and_body(path, rows)
    places = _places(path, header, body, columns)
    for number, cells in body:
        if any(place >= len(cells) or not cells[place] for place in places):
            raise InputError(f"{path}, row {number}: a cell is empty or missing in {cells}.")
        if header and len(cells) > len(header):
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells under {len(header)} headings; is a comma unquoted?"
            )
        if max(len(cells[place]) for place in places) > LONGEST_TEXT:
            raise InputError(f"{path}, row {number}: a text may have at most {LONGEST_TEXT:,} characters.")
    table = [[normalise(cells[place]) for place in places] for _, cells in body]
    if len(places) == 4:
        return Analogies(path.stem, pd.DataFrame(table, columns=list("abcd")))

    items = pd.DataFrame(table, columns=["first", "second", "gold"])
    items["gold"] = _values(path, [(number, cells[places[2]]) for number, cells in body])
    # A list of words may hold a "New York" or two and still be a list of words.
    spaced = items[["first", "second"]].map(lambda text: " " in text).to_numpy().mean()
    kind = LabelledPairs if set(items["gold"]) == {0, 1} else RatedPairs
    return kind(path.stem, items, "sentence" if spaced > 0.25 else "word")


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in _LABELS


def _plain(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", heading.lower())


def _header_and_body(path: Path, rows: list[Row]) -> tuple[list[str], list[Row]]:
    widths = Counter(len(cells) for _, cells in rows if len(cells) >= 3)
    if not widths:
        raise InputError(f"{path} has no rows of two texts and a rating, or of four words.")
    width = widths.most_common(1)[0][0]
    full = [cells for _, cells in rows if len(cells) >= width]
    numeric = [place for place in range(width) if 2 * sum(_is_value(cells[place]) for cells in full) >= len(full)]

    for at, (_, cells) in enumerate(rows[:20]):
        named = sum(any(pattern.fullmatch(_plain(cell)) for pattern in _HEADINGS) for cell in cells)
        if len(cells) >= 3 and named >= 3:
            return cells, rows[at + 1 :]
        if len(cells) < width:
            continue  # a title, unless it is shaped like a row that has lost its rating
        # An unknown heading is told from data by standing over numbers. "n/a" there is a gap, not a heading.
        over = [cells[place] for place in numeric if cells[place]]
        if over and not any(_is_value(cell) for cell in over) and not all(map(_NO_VALUE.fullmatch, over)):
            return cells, rows[at + 1 :]
        above = [row for row in rows[:at] if len(row[1]) == width - 1 and " " not in "".join(row[1])]
        return [], above + rows[at:]
    raise InputError(f"{path} has no table in its first 20 rows.")


def _places(path: Path, header: list[str], body: list[Row], columns: Sequence[str | int] | None) -> list[int]:
    if not body:
        raise InputError(f"{path} has a header and no rows.")
    if columns is not None:
        if isinstance(columns, str) or len(columns) not in (3, 4) or any(isinstance(c, int) and c < 1 for c in columns):
            raise InputError("columns lists three or four headings, or numbers counted from 1.")
        headings = {heading.lower(): place for place, heading in enumerate(header)}
        return [name - 1 if isinstance(name, int) else choose("column", name.lower(), headings) for name in columns]

    found = [[place for place, cell in enumerate(header) if pattern.fullmatch(_plain(cell))] for pattern in _HEADINGS]
    for wanted in ((0, 1, 3, 4), (0, 1, 2)):
        if all(len(found[role]) == 1 for role in wanted):
            return [found[role][0] for role in wanted]

    width = len(header) or Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    for number, cells in body:
        if len(cells) > width:
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells where others have {width}; is a comma unquoted?"
            )
    cells_of = [[cells[place] for _, cells in body if place < len(cells)] for place in range(width)]
    values = [place for place, cells in enumerate(cells_of) if 2 * sum(map(_is_value, cells)) > len(cells)]
    texts = [place for place in range(width) if place not in values]
    if len(values) != 1 or len(texts) == 4:  # row numbers are not ratings
        counting = [[str(first + step) for step in range(len(body))] for first in (0, 1)]
        values = [place for place in values if cells_of[place] not in counting]
    if (len(texts), len(values)) in ((2, 1), (4, 0)):
        return texts + values
    raise InputError(
        f"{path}, row {body[0][0]}: unclear which of {header or body[0][1]} to use (a decimal comma needs quotes):"
        " head them word1, word2 and score, or give columns."
    )


def _values(path: Path, cells: list[tuple[int, str]]) -> list[float]:
    values, points = [], any("." in cell for _, cell in cells)
    for number, cell in cells:
        if not _is_value(cell):
            raise InputError(f"{path}, row {number}: {cell!r} is not a number, a yes or a no.")
        if points and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
            raise InputError(f"{path}, row {number}: the comma in {cell!r} may mark decimals or thousands.")
        value = _LABELS[cell.lower()] if cell.lower() in _LABELS else float(cell.replace(",", ".").replace("−", "-"))
        if not math.isfinite(value):
            raise InputError(f"{path}, row {number}: {cell!r} is too large.")
        values.append(value)
    if not set(values) <= {0, 1}:
        for number, cell in cells:
            if cell.lower() in _LABELS:
                raise InputError(f"{path}, row {number}: {cell!r} is a label, but other rows have ratings.")
    return values
