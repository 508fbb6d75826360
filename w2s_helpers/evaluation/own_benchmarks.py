"""Make a benchmark from a user's table: of rated pairs, labelled pairs, analogies, or judgments for search."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ..corpora.load import load_table
from ..corpora.tokens import normalise
from ..machine.errors import InputError, brief, choose, unknown, warn
from ..reading.notes import Notes, parse_rows
from ..reading.opening import Options
from ..reading.tables import Row, Table, is_number, numeric_columns, read_table, value_of
from .benchmark import Benchmark, LabelledPairs, RatedPairs
from .text_tasks import Retrieval
from .word_tasks import Analogies

TextsById: TypeAlias = str | os.PathLike | pd.Series | dict

LONGEST_TEXT = 20_000  # characters

_LEVELS = ("word", "phrase", "sentence")
# Chinese or Japanese that ends as a sentence does or is longer than their words are, or a long run of Thai or the like.
_UNSPACED_SENTENCE = re.compile("[。！？]$|[\u3040-\u309f\u3400-\u9fff]{7}|[\u0e00-\u0eff\u1780-\u17ff]{20}")
# What a column holds, by the letters and digits of its heading.
_TEXT = "(word|w|term|sentence|sent|s|text|string|phrase|question|item)"
_PAIR_HEADINGS = {
    "first": f"first{_TEXT}?|{_TEXT}(1|a|one)|1{_TEXT}|a",
    "second": f"second{_TEXT}?|{_TEXT}(2|b|two)|2{_TEXT}|b",
    "third": f"third{_TEXT}?|{_TEXT}(3|c)|c",
    "fourth": f"fourth{_TEXT}?|{_TEXT}(4|d)|d|target|answer|expected|solution",
    "gold": "(average|human|is)*"
    "(score|rating|sim|similarity|relatedness|label|quality|paraphrase|duplicate|mean|gold|simlex999)+",
}
_JUDGMENT_HEADINGS = {
    "query": "(query|question|q|topic)(id)?",
    "document": "(document|doc|corpus|file)(id|no)?",
    "gold": "relevan(ce|t)|rel|grade|gain|score|label|rating",
}


def read_benchmark(
    path: Path,
    columns: Iterable[str | int] | None = None,
    encoding: str = "utf-8",
    level: str | None = None,
    format: str | None = None,
    header: int | None = None,
    sheet: str | int | None = None,
) -> Benchmark:
    """`columns` are two texts and a rating, or four words, each by its heading or its number in the file."""
    if level not in (None, *_LEVELS):
        raise unknown("level", level, _LEVELS)
    table = read_table(path, Options(encoding, format=format, header=header, sheet=sheet), _is_header, 3)
    places = _evident_columns(path, table) if columns is None else _named_columns(columns, table.headings)
    width = table.width if table.headings or columns is None else math.inf
    ratings = [cell for row in table.rows for cell in row.cells[places[2] :][:1]]
    has_points = any("." in cell for cell in ratings)
    has_ratings = any(value_of(cell) not in (0, 1, None) for cell in ratings)

    def item(row: Row) -> list:
        if len(row.cells) > width:
            raise InputError(f"{len(row.cells)} cells where others have {width}. Quote a comma, or give columns.")
        cells = [normalise(row.cells[place]) if place < len(row.cells) else "" for place in places]
        if not all(cells):
            raise InputError(f"a cell is empty or missing in {brief(row.cells)}.")
        if max(map(len, cells)) > LONGEST_TEXT:
            raise InputError(f"a text may have at most {LONGEST_TEXT:,} characters.")
        if len(cells) == 4:
            return cells
        if has_points and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cells[2]):
            raise InputError(f"the comma in {cells[2]!r} may mark decimals or thousands.")
        gold = _gold(cells[2])
        if has_ratings and not is_number(cells[2]):
            raise InputError(f"{cells[2]!r} is a label, but other rows have ratings.")
        return [*cells[:2], gold]

    notes = Notes()
    rows = list(parse_rows(table.rows, item, str(path), notes, "row"))
    warn(*notes)
    if len(places) == 4:
        return Analogies(path.stem, pd.DataFrame(rows, columns=list("abcd")))
    items = pd.DataFrame(rows, columns=["first", "second", "gold"])
    kind = LabelledPairs if set(items["gold"]) == {0, 1} else RatedPairs
    return kind(path.stem, items, level or _level(pd.concat([items["first"], items["second"]])))


def _gold(cell: str) -> float:
    value = value_of(cell)
    if value is None or not math.isfinite(value):
        raise InputError(f"{cell!r} is not a number, a yes or a no.")
    return value


def _level(texts: pd.Series) -> str:
    """A list of words may hold a "New York" or two and still be a list of words."""
    if texts.map(_UNSPACED_SENTENCE.search).notna().mean() > 0.25:
        return "sentence"
    spaces = texts.str.count(" ")
    if (spaces > 0).mean() <= 0.25:
        return "word"
    return "phrase" if ((spaces < 3) & ~texts.str.contains(r"[.!?]$")).mean() > 0.9 else "sentence"


def _headed(cells: list[str], patterns: dict[str, str]) -> dict[str, int]:
    """The place of each kind of column that exactly one heading names."""
    plain = [re.sub(r"\((?!mean\)|average\)).*\)|[\W_]", "", cell.lower()) for cell in cells]
    found = {role: [at for at, cell in enumerate(plain) if re.fullmatch(name, cell)] for role, name in patterns.items()}
    return {role: places[0] for role, places in found.items() if len(places) == 1}


def _is_header(cells: list[str]) -> bool:
    return len(_headed(cells, _PAIR_HEADINGS)) > 2


def _named_columns(columns: Iterable[str | int], headings: list[str]) -> list[int]:
    names = list(columns) if pd.api.types.is_list_like(columns) else []
    if len(names) not in (3, 4) or any(isinstance(name, Integral) and int(name) < 1 for name in names):
        raise InputError("columns lists three or four headings, or numbers counted from 1.")
    places = {heading.lower(): place for place, heading in enumerate(headings)}
    return [
        int(name) - 1 if isinstance(name, Integral) else choose("column", str(name).lower(), places) for name in names
    ]


def _filled_columns(rows: list[Row]) -> list[int]:
    filled = Counter(place for row in rows for place, cell in enumerate(row.cells) if cell)
    return sorted(place for place, count in filled.items() if 2 * count >= len(rows))


def _evident_columns(path: Path, table: Table) -> list[int]:
    headed = _headed(table.headings, _PAIR_HEADINGS)
    for roles in (["first", "second", "third", "fourth"], ["first", "second", "gold"]):
        if headed.keys() >= set(roles):
            return [headed[role] for role in roles]
    values = numeric_columns(table.rows)
    texts = [place for place in _filled_columns(table.rows) if place not in values]
    if len(values) != 1 or len(texts) == 4:  # row numbers are not ratings
        counting = [[[str(first + step)] for step in range(len(table.rows))] for first in (0, 1)]
        values = [place for place in values if [row.cells[place : place + 1] for row in table.rows] not in counting]
    if (len(texts), len(values)) in ((2, 1), (4, 0)):
        return texts + values
    raise InputError(
        f"{path}, row {table.rows[0].number}: unclear which of {str(table.headings or table.rows[0].cells)[:300]}"
        " to use (a decimal comma needs quotes): head them word1, word2 and score, or give columns."
    )


def read_judgments(
    path: Path, documents: TextsById, queries: TextsById | None = None, encoding: str = "utf-8"
) -> Retrieval:
    """`path` has `query`, `document` and perhaps `relevance`, or is TREC's qrels. The others are texts by ids."""
    judged = _judgments(path, encoding)
    texts = _by_id(documents, judged["document"], "documents", encoding)
    if queries is not None:
        judged["query"] = judged["query"].map(_by_id(queries, judged["query"], "queries", encoding))
    elif judged["query"].str.fullmatch(r"\S*\d").all():
        raise InputError(f"{path} names its queries by ids, such as {judged['query'].iloc[0]}: give `queries` too.")
    answered = judged.loc[judged["gold"] > 0, "query"].nunique()
    if not answered:
        raise InputError(f"No query in {path} has a document with a relevance above 0.")
    if hopeless := judged["query"].nunique() - answered:
        warn(f"Left out queries that have no relevant document ({hopeless:,}) in {path.name}.")
    return Retrieval(path.stem, judged, texts)


def _judgments(path: Path, encoding: str) -> pd.DataFrame:
    def is_header(cells: list[str]) -> bool:
        return _headed(cells, _JUDGMENT_HEADINGS).keys() >= {"query", "document"}

    table = read_table(path, Options(encoding), is_header, 2)
    places = list(_headed(table.headings, _JUDGMENT_HEADINGS).values())
    if not is_header(table.headings):
        places = _filled_columns(table.rows)
        if len(places) == 4:  # TREC's second column is always 0
            del places[1]
    if len(places) not in (2, 3):
        raise InputError(f"{path} has unclear columns: head them query, document and relevance.")
    judged = []
    for number, cells, _ in table.rows:
        query, document, grade, *_ = [cells[place] if place < len(cells) else "" for place in places] + ["1"]
        gain = value_of(grade)
        if not (query and document) or gain is None or not math.isfinite(gain):
            raise InputError(f"{path}, row {number}: {brief(cells)} is not a query, a document and a relevance.")
        judged.append((query, document, gain))
    return pd.DataFrame(judged, columns=list(_JUDGMENT_HEADINGS))


def _by_id(source: TextsById, judged: pd.Series, what: str, encoding: str) -> pd.Series:
    """A table's ids are its column `id`, or else its files' names, or else its rows' numbers from 1."""
    if isinstance(source, pd.Series | dict):
        texts = pd.Series(source)
    else:
        table = load_table(source, encoding=encoding)
        named = [*table.filter(regex=r"^(doc|document|corpus|q|query)?[\W_]*id$"), *table.filter(["file"])]
        texts = table["text"].set_axis(table[named[0]] if named else range(1, len(table) + 1))
    texts = texts.fillna("").astype(str).set_axis([str(name) for name in texts.index])
    if texts.index.has_duplicates:
        raise InputError(f"Two of the {what} have the id {texts.index[texts.index.duplicated()][0]}.")
    if len(missing := judged[~judged.isin(texts.index)].unique()):
        raise InputError(
            f"The judgments name {what} that are not there ({len(missing):,}), such as {brief(missing[0])}. The ids of"
            f" the {what} are like {brief(texts.index[:3].tolist())}: a column `id` sets them."
        )
    return texts
