"""Make a benchmark of search from a user's documents, queries and judgments."""

import math
import os
import re
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ..corpora.text_table import load_table
from ..errors import InputError, warn
from ..reading.notes import Notes
from ..reading.options import Options
from ..reading.rows import is_number, small_tables
from ..user_code import brief
from .text_tasks import Retrieval

TextsById: TypeAlias = str | os.PathLike | pd.Series | dict

_ID = re.compile(r"(doc|document|corpus|q|query)?[\W_]*id", re.IGNORECASE)
_HEADINGS = {
    "query": re.compile(r"(query|question|q|topic)[\W_]*(id)?", re.IGNORECASE),
    "document": re.compile(r"(document|doc|corpus|file)[\W_]*(id|no)?", re.IGNORECASE),
    "gold": re.compile(r"relevan(ce|t)|rel|grade|gain|score|label|rating", re.IGNORECASE),
}
_WITHOUT_HEADINGS = {2: ["query", "document"], 3: ["query", "document", "gold"], 4: ["query", "", "document", "gold"]}
_LABELS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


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
        grade = _LABELS.get(grade.lower(), grade)
        gain = float(grade.replace(",", ".").replace("−", "-")) if is_number(grade) else math.nan
        if not (row.get("query") and row.get("document") and math.isfinite(gain)):
            raise InputError(f"{path}, row {number}: {brief(cells)} is not a query, a document and a relevance.")
        judged.append((row["query"], row["document"], gain))
    if not judged:
        raise InputError(f"{path} has a header and no rows.")
    return pd.DataFrame(judged, columns=list(_HEADINGS))


def _role(heading: str) -> str:
    return next((role for role, pattern in _HEADINGS.items() if pattern.fullmatch(heading)), "")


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
