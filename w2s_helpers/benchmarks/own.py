"""Make a benchmark from a user's table: rated pairs, labelled pairs or analogies. Its columns say which."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..corpora.rows import OddRows
from ..corpora.tokens import normalise
from ..errors import InputError, choose, warn
from ..user_code import brief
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
    header, body = _header_and_body(path, _without_comments(read_rows(path, encoding)))
    places = _places(path, header, body, columns)
    width = len(header) or (_usual_width(body) if columns is None else math.inf)
    odd, table = OddRows(path), []
    ratings = [cells[places[2]] for _, cells in body if len(places) == 3 and places[2] < len(cells)]
    has_points = any("." in cell for cell in ratings)
    has_ratings = any(is_number(cell) and _number(cell) not in (0, 1) for cell in ratings)
    for number, cells in body:
        with odd:
            where = f"{path}, row {number}"
            row: list[Any] = _chosen(cells, places, width, where)
            table.append(row if len(row) == 4 else [*row[:2], _value(row[2], has_points, has_ratings, where)])
    warn(*odd.notes())
    if len(places) == 4:
        return Analogies(path.stem, pd.DataFrame(table, columns=list("abcd")))
    items = pd.DataFrame(table, columns=["first", "second", "gold"])
    kind = LabelledPairs if set(items["gold"]) == {0, 1} else RatedPairs
    return kind(path.stem, items, _level(pd.concat([items["first"], items["second"]])))


def _level(texts: pd.Series) -> str:
    """A list of words may hold a "New York" or two and still be a list of words."""
    spaces = texts.str.count(" ")
    if (spaces > 0).mean() <= 0.25:
        return "word"
    return "phrase" if ((spaces < 3) & ~texts.str.contains(r"[.!?]$")).mean() > 0.9 else "sentence"


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows if len(cells) >= 3)
    return max(widths, key=widths.__getitem__, default=0)


def _without_comments(rows: list[Row]) -> list[Row]:
    """A row that begins with # is a comment, unless it is shaped like the data, as "# of cats, pets, 3" is."""
    width = _usual_width([row for row in rows if not row[1][0].startswith("#")] or rows)
    has_values = any(_is_value(cell) for _, cells in rows[-5:] for cell in cells)

    def is_comment(cells: list[str]) -> bool:
        if re.match(r"#($|\s)", cells[0]):
            return len(cells) != width or (not any(map(_is_value, cells)) if has_values else cells[0] == "#")
        return cells[0].startswith("sep=") or cells[0] == ":" or (cells[0].startswith(": ") and len(cells) == 1)

    return [row for row in rows if not is_comment(row[1])]


def _chosen(cells: list[str], places: list[int], width: float, where: str) -> list[str]:
    if len(cells) > width:
        raise InputError(
            f"{where}: {len(cells)} cells where others have {width}; is a comma unquoted? If rows do differ in length,"
            " give columns."
        )
    if any(place >= len(cells) or not cells[place] for place in places):
        raise InputError(f"{where}: a cell is empty or missing in {brief(cells)}.")
    if max(len(cells[place]) for place in places) > LONGEST_TEXT:
        raise InputError(f"{where}: a text may have at most {LONGEST_TEXT:,} characters.")
    return [normalise(cells[place]) for place in places]


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in _LABELS


def _plain(heading: str) -> str:
    return re.sub(r"\((?!mean\)|average\)).*\)|[\W_]", "", heading.lower())


def _header_and_body(path: Path, rows: list[Row]) -> tuple[list[str], list[Row]]:
    if not (width := _usual_width(rows)):
        raise InputError(f"{path} has no rows of two texts and a rating, or of four words.")
    full = [cells for _, cells in rows if len(cells) >= width]
    numeric = [place for place in range(width) if 2 * sum(_is_value(cells[place]) for cells in full) >= len(full)]

    for at, (_, cells) in enumerate(rows[:20]):
        named = sum(any(pattern.fullmatch(_plain(cell)) for pattern in _HEADINGS) for cell in cells)
        if len(cells) >= 3 and named >= 3:
            return cells, rows[at + 1 :]
        if len(cells) < width and not (
            len(cells) >= 3 and any(_is_value(cells[place]) for place in numeric if place < len(cells))
        ):
            continue  # a title, unless it is shaped like a row that has lost its rating
        # An unknown heading is told from data by standing over numbers. "n/a" there is a gap, not a heading.
        over = [cells[place] for place in numeric if place < len(cells) and cells[place]]
        if len(over) > 2 and over[1:] == [str(rater) for rater in range(1, len(over))]:
            over = over[:1]  # a mean, and then numbered raters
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

    width = len(header) or _usual_width(body)
    cells_of = [[cells[place] for _, cells in body if place < len(cells)] for place in range(width)]
    values = [place for place, cells in enumerate(cells_of) if 2 * sum(map(_is_value, cells)) > len(cells)]
    texts = [place for place in range(width) if place not in values]
    if len(values) != 1 or len(texts) == 4:  # row numbers are not ratings
        counting = [[str(first + step) for step in range(len(body))] for first in (0, 1)]
        values = [place for place in values if cells_of[place] not in counting]
    if (len(texts), len(values)) in ((2, 1), (4, 0)):
        return texts + values
    raise InputError(
        f"{path}, row {body[0][0]}: unclear which of {str(header or body[0][1])[:300]} to use (a decimal comma needs"
        " quotes): head them word1, word2 and score, or give columns."
    )


def _number(cell: str) -> float:
    return float(cell.replace(",", ".").replace("−", "-"))


def _value(cell: str, has_points: bool, has_ratings: bool, where: str) -> float:
    if not _is_value(cell):
        raise InputError(f"{where}: {cell!r} is not a number, a yes or a no.")
    if cell.lower() in _LABELS:
        if has_ratings:
            raise InputError(f"{where}: {cell!r} is a label, but other rows have ratings.")
        return _LABELS[cell.lower()]
    if has_points and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
        raise InputError(f"{where}: the comma in {cell!r} may mark decimals or thousands.")
    if not math.isfinite(_number(cell)):
        raise InputError(f"{where}: {cell!r} is too large.")
    return _number(cell)
