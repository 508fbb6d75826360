"""Make a benchmark of search from a user's documents, queries and judgments.

Make a benchmark from a user's table: rated pairs, labelled pairs or analogies. Its columns say which.
"""

import math
import os
import re
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ..corpora.text_table import load_table
from ..corpora.tokens import normalise
from ..machine.errors import InputError, brief, choose, unknown, warn
from ..reading.delimited import Row
from ..reading.notes import Notes, OddRows
from ..reading.options import Options
from ..reading.rows import find_header, is_number, small_tables, usual_width
from .benchmark import Benchmark
from .pair_tasks import LabelledPairs, RatedPairs
from .text_tasks import Retrieval
from .word_tasks import Analogies

LONGEST_TEXT = 20_000  # characters

_LEVELS = ("word", "phrase", "sentence")
# Chinese or Japanese that ends as a sentence does or is longer than their words are, or a long run of Thai or the like.
_UNSPACED_SENTENCE = re.compile("[。！？]$|[\u3040-\u309f\u3400-\u9fff]{7}|[\u0e00-\u0eff\u1780-\u17ff]{20}")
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


def read_benchmark(
    path: Path,
    columns: Iterable[str | int] | None = None,
    encoding: str = "utf-8",
    level: str | None = None,
    format: str | None = None,
    header: int | None = None,
    sheet: str | int | None = None,
) -> Benchmark:
    """The options of `load_benchmark` for a user's file.

    Args:
        path: a CSV, TSV or Excel file.
        columns: those to use, by heading or counted from 1: two texts and a rating, or four words.
        encoding: of the file.
        level: "word", "phrase" or "sentence". By default, the lengths of the texts say.
        format: "csv" or "excel", if the file's name misleads.
        header: the number of the header row, from 1, or False if there is none.
        sheet: the name or number of an Excel sheet.
    """
    if level not in (None, *_LEVELS):
        raise unknown("level", level, _LEVELS)
    notes = Notes()
    headings, body = _header_and_body(path, Options(encoding, format=format, header=header, sheet=sheet), notes)
    places = _places(path, headings, body, columns)
    width = len(headings) or (usual_width(body, 3) if columns is None else math.inf)
    ratings = [cells[places[2]] for _, cells in body if len(places) == 3 and places[2] < len(cells)]
    has_points = any("." in cell for cell in ratings)
    has_ratings = any(is_number(cell) and _number(cell) not in (0, 1) for cell in ratings)
    odd = OddRows(path)
    table = []
    for number, cells in body:
        with odd:
            where = f"{path}, row {number}"
            row: list[Any] = _chosen(cells, places, width, where)
            table.append(row if len(row) == 4 else [*row[:2], _value(row[2], has_points, has_ratings, where)])
    odd.report(notes)
    warn(*notes)
    if len(places) == 4:
        return Analogies(path.stem, pd.DataFrame(table, columns=list("abcd")))
    items = pd.DataFrame(table, columns=["first", "second", "gold"])
    kind = LabelledPairs if set(items["gold"]) == {0, 1} else RatedPairs
    return kind(path.stem, items, level or _level(pd.concat([items["first"], items["second"]])))


def _level(texts: pd.Series) -> str:
    """A list of words may hold a "New York" or two and still be a list of words."""
    if texts.map(lambda text: bool(_UNSPACED_SENTENCE.search(text))).mean() > 0.25:
        return "sentence"
    spaces = texts.str.count(" ")
    if (spaces > 0).mean() <= 0.25:
        return "word"
    return "phrase" if ((spaces < 3) & ~texts.str.contains(r"[.!?]$")).mean() > 0.9 else "sentence"


def _without_comments(rows: list[Row]) -> list[Row]:
    """A row that begins with # is a comment, unless it is shaped like the data, as "# of cats, pets, 3" is."""
    width = usual_width([row for row in rows if not row.cells[0].startswith("#")] or rows, 3)
    has_values = any(_is_value(cell) for _, cells in rows[-5:] for cell in cells)

    def is_comment(cells: list[str]) -> bool:
        if re.match(r"#($|\s)", cells[0]):
            return len(cells) != width or (not any(map(_is_value, cells)) if has_values else cells[0] == "#")
        return cells[0] == ":" or (cells[0].startswith(": ") and len(cells) == 1)  # a section of analogies

    return [row for row in rows if not is_comment(row.cells)]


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


def _header_and_body(path: Path, options: Options, notes: Notes) -> tuple[list[str], list[Row]]:
    tables = small_tables(path, options, notes, narrowest=3)
    if len(tables) > 1:
        raise InputError(f"{path} has tables in {', '.join(tables)}: choose one with sheet, or save it by itself.")
    every_row = next(iter(tables.values()), [])
    kept = {row.number for row in _without_comments(every_row)} | {options.header}
    rows = [row for row in every_row if row.number in kept]
    notes.add("Left out comments ({count}) in {examples}.", len(every_row) - len(rows), path.name)
    if not (width := usual_width(rows, 3)):
        raise InputError(f"{path} has no rows of two texts and a rating, or of four words.")
    full = [cells for _, cells in rows if len(cells) >= width]
    numeric = [place for place in range(width) if 2 * sum(_is_value(cells[place]) for cells in full) >= len(full)]

    def over_numbers(row: Row) -> list[str]:
        return [row.cells[place] for place in numeric if place < len(row.cells) and row.cells[place]]

    def is_header(row: Row) -> bool:
        if sum(any(pattern.fullmatch(_plain(cell)) for pattern in _HEADINGS) for cell in row.cells) >= 3:
            return True
        # An unknown heading is told from data by standing over numbers. "n/a" there is a gap, not a heading.
        over = over_numbers(row)
        if len(over) > 2 and over[1:] == [str(rater) for rater in range(1, len(over))]:
            over = over[:1]  # a mean, and then numbered raters
        return len(row.cells) >= width and not any(map(_is_value, over)) and not all(map(_NO_VALUE.fullmatch, over))

    def is_data(row: Row) -> bool:
        has_lost_its_rating = len(row.cells) == width - 1 and " " not in "".join(row.cells)
        if has_lost_its_rating and not any(map(is_header, rows[:3])):
            return True
        return len(row.cells) >= width or (len(row.cells) >= 3 and any(map(_is_value, over_numbers(row))))

    return find_header(str(path), rows, is_header, is_data, options.header, notes)


def _places(path: Path, header: list[str], body: list[Row], columns: Iterable[str | int] | None) -> list[int]:
    if not body:
        raise InputError(f"{path} has a header and no rows.")
    if columns is not None:
        names = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else []
        if len(names) not in (3, 4) or any(isinstance(name, Integral) and int(name) < 1 for name in names):
            raise InputError("columns lists three or four headings, or numbers counted from 1.")
        headings = {heading.lower(): place for place, heading in enumerate(header)}
        return [
            int(name) - 1 if isinstance(name, Integral) else choose("column", str(name).lower(), headings)
            for name in names
        ]

    found = [[place for place, cell in enumerate(header) if pattern.fullmatch(_plain(cell))] for pattern in _HEADINGS]
    for wanted in ((0, 1, 3, 4), (0, 1, 2)):
        if all(len(found[role]) == 1 for role in wanted):
            return [found[role][0] for role in wanted]

    width = len(header) or usual_width(body, 3)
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


TextsById: TypeAlias = str | os.PathLike | pd.Series | dict

_ID = re.compile(r"(doc|document|corpus|q|query)?[\W_]*id", re.IGNORECASE)
_JUDGMENT_HEADINGS = {
    "query": re.compile(r"(query|question|q|topic)[\W_]*(id)?", re.IGNORECASE),
    "document": re.compile(r"(document|doc|corpus|file)[\W_]*(id|no)?", re.IGNORECASE),
    "gold": re.compile(r"relevan(ce|t)|rel|grade|gain|score|label|rating", re.IGNORECASE),
}
_WITHOUT_HEADINGS = {2: ["query", "document"], 3: ["query", "document", "gold"], 4: ["query", "", "document", "gold"]}
_JUDGMENT_LABELS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


def read_judgments(
    path: Path, documents: TextsById, queries: TextsById | None = None, encoding: str = "utf-8"
) -> Retrieval:
    """The options of `load_benchmark` for search.

    Args:
        path: a table of `query`, `document` and perhaps `relevance`, where more is better; or TREC's qrels.
        documents: all that is searched: what `load_table` reads, or a Series or dict of texts by their ids.
        queries: likewise, if the judgments give the queries' ids and not their texts.
        encoding: of the files.
    """
    judged = _judgments(path, encoding)
    texts = _by_id(documents, "documents", encoding)
    _require_known(judged["document"], texts, path, "documents")
    if queries is not None:
        asked = _by_id(queries, "queries", encoding)
        _require_known(judged["query"], asked, path, "queries")
        judged["query"] = judged["query"].map(asked)
    elif judged["query"].str.fullmatch(r"\S*\d").all():
        raise InputError(f"{path} names its queries by ids, such as {judged['query'].iloc[0]}: give `queries` too.")
    task = Retrieval(path.stem, judged, texts)
    if not task.queries():
        raise InputError(f"No query in {path} has a document with a relevance above 0.")
    if hopeless := judged["query"].nunique() - len(task.queries()):
        warn(f"Left out queries that have no relevant document ({hopeless:,}) in {path.name}.")
    return task


def _judgments(path: Path, encoding: str) -> pd.DataFrame:
    notes = Notes()
    tables = small_tables(path, Options(encoding), notes, narrowest=2)
    warn(*notes)
    if len(tables) != 1:
        raise InputError(f"{path} must hold one table, of query, document and perhaps relevance.")
    (rows,) = tables.values()
    roles = [_role(cell) for cell in rows[0].cells]
    if roles.count("query") == roles.count("document") == 1 and roles.count("gold") <= 1:
        rows = rows[1:]
    elif len(roles) in _WITHOUT_HEADINGS:
        roles = _WITHOUT_HEADINGS[len(roles)]
    else:
        raise InputError(f"{path} has unclear columns: head them query, document and relevance.")
    judged = []
    for number, cells in rows:
        row = dict(zip(roles, cells, strict=False))
        grade = row.get("gold", "" if "gold" in roles else "1")
        grade = _JUDGMENT_LABELS.get(grade.lower(), grade)
        gain = float(grade.replace(",", ".").replace("−", "-")) if is_number(grade) else math.nan
        if not (row.get("query") and row.get("document") and math.isfinite(gain)):
            raise InputError(f"{path}, row {number}: {brief(cells)} is not a query, a document and a relevance.")
        judged.append((row["query"], row["document"], gain))
    if not judged:
        raise InputError(f"{path} has a header and no rows.")
    return pd.DataFrame(judged, columns=list(_JUDGMENT_HEADINGS))


def _role(heading: str) -> str:
    return next((role for role, pattern in _JUDGMENT_HEADINGS.items() if pattern.fullmatch(heading)), "")


def _by_id(source: TextsById, what: str, encoding: str) -> pd.Series:
    """A table's ids are its column `id`, or else its files' names, or else its rows' numbers from 1."""
    if isinstance(source, pd.Series | dict):
        texts = pd.Series(source)
    elif isinstance(source, str | os.PathLike):
        table = load_table(source, encoding=encoding)
        named = [*filter(_ID.fullmatch, table.columns), *table.columns.intersection(["file"])]
        texts = table["text"].set_axis(table[named[0]] if named else range(1, len(table) + 1))
    else:
        raise InputError(f"{what} is a file, a folder, or a Series or dict of texts, not a {type(source).__name__}.")
    texts = texts.fillna("").astype(str).set_axis([str(name) for name in texts.index])
    if texts.index.has_duplicates:
        raise InputError(f"Two of the {what} have the id {texts.index[texts.index.duplicated()][0]}.")
    return texts


def _require_known(ids: pd.Series, texts: pd.Series, path: Path, what: str) -> None:
    missing = ids[~ids.isin(texts.index)].unique()
    if len(missing):
        raise InputError(
            f"{path} names {what} that are not there ({len(missing):,}), such as {brief(missing[0])}. The ids of the"
            f" {what} are like {brief(texts.index[:3].tolist())}: a column `id` sets them."
        )
