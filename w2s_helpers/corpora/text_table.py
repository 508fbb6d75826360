"""Texts with columns, such as a party or a year, as a DataFrame."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ..downloads import nltk_corpus
from ..errors import InputError, warn
from .formats import csv_rows, json_rows
from .members import as_text, files_under, members, reading
from .prose import without_markup
from .rows import OddRows, bounded_lines

# Presidents since 1945, by the names in NLTK's files.
_DEMOCRATS = {"Truman", "Kennedy", "Johnson", "Carter", "Clinton", "Obama", "Biden"}


def _speeches() -> pd.DataFrame:
    rows = []
    for kind, name in (("State of the Union", "state_union"), ("inaugural", "inaugural")):
        corpus = nltk_corpus(name)
        for file in corpus.fileids():
            year, president = re.split(r"[-.]", file)[:2]
            if int(year) >= 1945 and president != "Roosevelt":
                president = "GWBush" if president == "Bush" and int(year) > 2000 else president
                party = "Democratic" if president in _DEMOCRATS else "Republican"
                text = re.sub(r"[(\[](applause|laughter)\.?[)\]]", "", corpus.raw(file), flags=re.IGNORECASE)
                rows.append((int(year), president, party, kind, text))
    return pd.DataFrame(sorted(rows), columns=["year", "president", "party", "kind", "text"])


def _headlines() -> pd.DataFrame:
    corpus, rows = nltk_corpus("reuters"), []
    for file in corpus.fileids():
        headline, _, body = without_markup(corpus.raw(file)).partition("\n")
        if len(topics := corpus.categories(file)) == 1 and headline.isupper() and len(body.split()) >= 30:
            rows.append((headline.strip(), " ".join(body.split()), topics[0]))
    return pd.DataFrame(rows, columns=["text", "article", "topic"]).drop_duplicates("text", ignore_index=True)


NAMED_TABLES = {"speeches": _speeches, "headlines": _headlines}


def load_table(
    source: str | os.PathLike[str], column: str | None = None, *, encoding: str | None = None
) -> pd.DataFrame:
    """A row for each text of a CSV, Excel or JSON Lines file, a folder of text files, "speeches" or "headlines".

    The texts, which stand under the heading `column`, come out as `text`. Other headings are put in lower case.
    """
    if source in NAMED_TABLES:
        return NAMED_TABLES[str(source)]()
    path, column = Path(source).expanduser(), (column or "text").strip().casefold()
    if not path.exists():
        raise InputError(f"The table {source} is not a file, a folder or one of {', '.join(NAMED_TABLES)}.")
    rows = (row for file in files_under(path) for row in _rows(file, column, encoding or "utf-8", path.is_dir()))
    table = pd.DataFrame(rows, dtype=object).drop(columns="", errors="ignore")
    if column not in table:
        raise InputError(f"{path} holds no texts.")
    table = table.rename(columns={"text": "text (other)"} | {column: "text"}).mask(lambda cells: cells == "")
    for name in table.columns.drop("text"):
        with suppress(ValueError, TypeError):
            table[name] = pd.to_numeric(table[name]).convert_dtypes()
    table["text"] = table["text"].map(lambda text: without_markup(str(text)), na_action="ignore")
    return table


def _rows(file: Path, column: str, encoding: str, in_folder: bool) -> Iterator[dict[str, Any]]:
    odd, place = OddRows(file), {"file": file.stem, "folder": file.parent.name} if in_folder else {}
    with reading(file, encoding), file.open("rb") as raw:
        if file.suffix.lower() in (".xlsx", ".xlsm"):
            sheet = pd.read_excel(raw, header=None, dtype=str, keep_default_na=False).to_csv(index=False, header=False)
            yield from (place | row for _, row in csv_rows(io.StringIO(sheet), str(file), column, odd))
            return
        for member in members(str(file), raw):
            text = as_text(member.stream, encoding)
            if member.suffix in (".csv", ".tsv"):
                yield from (place | row for _, row in csv_rows(text, member.name, column, odd))
            elif member.suffix in (".jsonl", ".ndjson", ".json"):
                yield from (place | row for _, row in json_rows(text, member.name, column, odd))
            elif in_folder or member.name != str(file):
                inner = Path(member.name)
                yield {
                    "file": inner.stem,
                    "folder": inner.parent.name,
                    column: "".join(bounded_lines(text, member.name)),
                }
            else:
                yield from ({column: line.strip()} for line in bounded_lines(text, member.name) if line.strip())
    warn(*odd.notes())
