"""Texts with columns, such as a party or a year, as a DataFrame."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

import pandas as pd

from ..machine.downloads import nltk_corpus
from ..machine.errors import InputError, warn
from ..machine.jobs import room
from ..reading.folders import files_under
from ..reading.notes import Notes
from ..reading.opening import members, uncompressed
from ..reading.options import Options
from ..reading.prose import without_markup
from ..reading.records import Record, with_columns
from ..reading.texts import texts_in
from ..reading.treebanks import Tree

# No leading zero or plus sign, as postcodes and telephone numbers have, and too few digits to be an identifier.
_QUANTITY = re.compile(r"-?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][-+]\d+)?")
_HALF_AN_EMOJI = re.compile("[\ud800-\udfff]")  # it ends a truncated post, and pandas cannot store it
_COPIES = 5  # how many times the size of its cells it takes to make a table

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
    corpus = nltk_corpus("reuters")
    rows = []
    for file in corpus.fileids():
        headline, _, body = without_markup(corpus.raw(file)).partition("\n")
        if len(topics := corpus.categories(file)) == 1 and headline.isupper() and len(body.split()) >= 30:
            rows.append((headline.strip(), " ".join(body.split()), topics[0]))
    return pd.DataFrame(rows, columns=["text", "article", "topic"]).drop_duplicates("text", ignore_index=True)


NAMED_TABLES = {"speeches": _speeches, "headlines": _headlines}


def load_table(
    source: str | os.PathLike[str],
    column: str | int | None = None,
    *,
    encoding: str | None = None,
    format: str | None = None,
    header: int | None = None,
    sheet: str | int | None = None,
    tidy: bool = True,
) -> pd.DataFrame:
    """Texts with their columns. The texts come out as `text`, and other headings in lower case.

    A table gives a row for each of its own. A folder gives one for each document, with its `file` and `folder`.
    A single document gives one for each paragraph. A warning counts whatever was left out or mended.

    Args:
        source: "speeches", "headlines", or any file, folder or archive that `load_corpus` reads.
        column: the heading of the texts, by default "text".
        encoding: of the files, if not UTF-8.
        format: such as "text", "csv" or "html", if a file's name and beginning mislead.
        header: the number of the header row, from 1. With False there is none, and `column` is a number.
        sheet: the name or number of one Excel sheet. By default, all that have the column are read.
        tidy: False keeps wrapped lines, ligatures, markup, repeated captions and the like as they are written.

    >>> load_table("speeches").columns.tolist()
    ['year', 'president', 'party', 'kind', 'text']
    """
    options = Options(encoding, column, format, header, sheet, tidy)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"load_table takes the path of a file or a folder, not a {type(source).__name__}.")
    if source in NAMED_TABLES:
        return NAMED_TABLES[str(source)]()
    path = Path(source).expanduser()
    if not (source and os.path.exists(path)):  # noqa: PTH110 (pathlib raises on a long name)
        raise InputError(f"The table {str(source)[:200]} is not a file, a folder or one of {', '.join(NAMED_TABLES)}.")
    notes = Notes()
    records = [_storable(record, notes) for record in _records(path, options, notes)]
    if not records:
        raise InputError(f"{path} holds no texts.")
    table = pd.DataFrame(records, dtype=object).rename(columns={"text": "text (other)"} | {options.heading: "text"})
    table = table.mask(table.eq(""))
    table = table.drop(columns=[name for name in table.filter(regex=r"^column \d+$") if table[name].isna().all()])
    if "folder 2" not in table:  # then `folder` says it all
        table = table.drop(columns="folder 1", errors="ignore")
    for name in table.columns.drop("text"):
        table[name] = _typed(table[name])
    table["text"] = table["text"].map(str, na_action="ignore")
    warn(*notes)
    return table


def _records(path: Path, options: Options, notes: Notes) -> Iterator[Record]:
    files = _texts_by_file(path, options, notes)
    for name, texts in files.items():
        place = _place(PurePath(name), path)
        lines = [" ".join(text.forms) + "\n" if isinstance(text, Tree) else text for text in texts]
        prose = "".join(line for line in lines if isinstance(line, str))
        if texts and isinstance(texts[0], dict):
            more = place if path.is_dir() or len(files) > 1 else {}
            yield from (with_columns(record, more) for record in texts if isinstance(record, dict))
        elif name == str(path):
            yield from ({options.heading: line.strip()} for line in prose.split("\n") if line.strip())
        else:
            yield with_columns({options.heading: prose}, place)


def _texts_by_file(path: Path, options: Options, notes: Notes) -> dict[str, list[str | Record | Tree]]:
    """A table is held whole, so one that unpacks to more than the memory holds is refused as soon as that shows."""
    files: dict[str, list[str | Record | Tree]] = {}
    needed = 0
    most = room()
    for file in files_under(path, notes, options.tidy):
        for member in members(file, options, notes):
            files[member.name] = []
            for text in texts_in(member, options, notes):
                files[member.name].append(text)
                needed += _COPIES * sum(map(sys.getsizeof, text.values() if isinstance(text, dict) else [text]))
                if needed > most:
                    raise InputError(f"{path} is too large to hold as a table: load_corpus reads any size.")
    return files


def _place(file: PurePath, top: Path) -> Record:
    """For labour/2019/a.txt, `folder` is 2019, `folder 1` is labour and `folder 2` is 2019."""
    place = {"file": uncompressed(file).stem, "folder": file.parent.name}
    folders = file.relative_to(top).parts[:-1]
    return place | {f"folder {depth}": folder for depth, folder in enumerate(folders, 1)}


def _storable(record: Record, notes: Notes) -> Record:
    for heading, cell in record.items():
        if isinstance(cell, str) and not cell.isascii():
            record[heading], count = _HALF_AN_EMOJI.subn("", cell)
            notes.add("Left out halves of emoji ({count}), which are no characters.", count)
    return record


def _typed(cells: pd.Series) -> pd.Series:
    """Numbers, if they all are quantities, and if cells that differ (as 1.1 and 1.10 do) remain different."""
    given = cells.dropna()
    if len(given) and all(isinstance(cell, bool) for cell in given):
        return cells.astype("boolean")
    if not all(_QUANTITY.fullmatch(str(cell)) for cell in given):
        return cells
    numbers = cells.map(float, na_action="ignore").astype(float)
    spellings = {str(cell).removesuffix(".0") for cell in given}
    return numbers.convert_dtypes() if numbers.nunique() == len(spellings) else cells
