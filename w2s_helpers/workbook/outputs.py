"""The folder that a run writes. Each notebook keeps a record there, and scores.csv joins those."""

import importlib.metadata
import json
import os
import platform
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from filelock import FileLock, Timeout
from matplotlib.figure import Figure
from matplotlib.text import Text

from .. import __version__
from ..evaluation.compare import ORIGIN, SCORE
from ..machine.errors import InputError
from ..machine.jobs import cores
from ..plots.style import png
from ..tables.typeset import as_latex, has_row_names
from ..vectors.provenance import TEACHER, TEXT
from .parameters import files_named

RUN_FORMAT = 2
COLUMNS = [*ORIGIN, *SCORE, "track"]

_SPELLED_GAP = r"^(-?\d\.\d{3}) \[(-?\d\.\d{3}), (-?\d\.\d{3})\]$"
_PACKAGES = ["gensim", "spacy", "nltk", "numba", "numpy", "scipy", "pandas", "scikit-learn"]


def write_whole(path: Path, write: Callable[[Path], Any]) -> None:
    """Have `write` make a file, which appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    write(partial)
    partial.replace(path)


def write_text(path: Path, text: str) -> None:
    write_whole(path, lambda partial: partial.write_text(text, encoding="utf-8", newline=""))


def _as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that begins like a formula. The apostrophe says that it is text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_csv(path: Path, table: pd.DataFrame, float_format: str | None = "%.6f") -> None:
    """With only four decimals, one score in twenty would round to other three than the notebook shows."""
    texts = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_as_text))
    write_text(path, texts.rename(columns=_as_text).to_csv(index=False, float_format=float_format, lineterminator="\n"))


def write_sheet(path: Path, table: pd.DataFrame) -> None:
    def escaped(cell: Any) -> Any:  # XML forbids these characters, and Excel spells them so
        is_text = isinstance(cell, str)
        return re.sub("[\0-\b\v\f\x0e-\x1f]", lambda found: f"_x{ord(found[0]):04X}_", cell) if is_text else cell

    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        table.map(escaped).rename(columns=escaped).to_excel(writer, index=False)
        for row in writer.book.active:
            for cell in row:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # or one that begins with = would be a formula


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """With the index as columns, and with headings on one line."""
    levels = (name if isinstance(name, tuple) else [name] for name in table.columns)
    table = table.set_axis([" ".join(filter(None, map(str, name))) for name in levels], axis=1)
    if not has_row_names(table):
        return table
    return table.rename_axis([name or "" for name in table.index.names]).reset_index(allow_duplicates=True)


def _with_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """A gap that is shown as "0.031 [0.012, 0.050]" is saved as three numbers. Beside a verdict, the text stays too."""
    columns = []
    for name, column in table.items():
        numbers = column.astype(str).str.extract(_SPELLED_GAP).astype(float)
        is_gap = numbers[0].notna().any() and (numbers[0].notna() | column.isna() | column.isin([""])).all()
        if not is_gap or "verdict" in table:
            columns.append(column)
            name = "gap"
        if is_gap:
            columns.append(numbers.set_axis([name, f"{name}_low", f"{name}_high"], axis=1))
    return pd.concat(columns, axis=1)


def write_table(out: Path, name: str, table: pd.DataFrame, caption: str = "") -> list[str]:
    """As CSV and as LaTeX. Returns the files' names."""
    write_csv(out / f"{name}.csv", _with_numbers(flat(table)))
    write_text(out / f"{name}.tex", as_latex(table, caption, Path(name).name))
    return [f"{name}.csv", f"{name}.tex"]


def keep_dollars_as_text(figure: Figure) -> None:
    """Between two dollar signs, as in "$10-$20", only a command such as \\rho makes mathematics."""
    for ax in figure.axes:  # ticks get their text when they are first asked for it
        ax.get_xticklabels()
        ax.get_yticklabels()
    for text in figure.findobj(Text):
        if "$" in text.get_text() and "\\" not in text.get_text():
            text.set_parse_math(False)


def write_figure(out: Path, name: str, figure: Figure) -> list[str]:
    """As PNG and as PDF. Returns the files' names."""
    write_whole(out / f"figures/{name}.png", lambda path: path.write_bytes(png(figure, dpi=150)))
    figure.set_layout_engine("none")  # once is enough, and it is the slower half of drawing
    with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
        figure.savefig(out / f"figures/{name}.pdf", metadata={"CreationDate": None})
    return [f"figures/{name}.png", f"figures/{name}.pdf"]


def without_folders(value: Any) -> Any:
    """Files by name alone, so that a published record holds no one's folders."""
    if isinstance(value, list):
        return list(map(without_folders, value))
    return paths[0].name if (paths := files_named(value)) else value


def begin_record(out: Path | None, chapter: str, inputs: list[Path]) -> dict[str, Any]:
    """An empty record. What an earlier run of the notebook wrote is removed, so no table outlives its parameters."""
    record: dict[str, Any] = {"format": RUN_FORMAT, "chapter": chapter, "parameters": {}, "missing": {}}
    record |= {kind: [] for kind in ("notes", "answer", "parts", "scores", "kept")}
    if not out:
        return record
    earlier = {each["chapter"]: files_of(each) for each in records(out)}
    own = earlier.pop(chapter, set()).difference(*earlier.values())  # a table may have moved to another notebook
    paths = {(out / file).resolve() for file in own}
    if lost := paths.intersection(inputs):
        raise InputError(f"The run would replace its own input {lost.pop()}: move that, or choose another out.")
    for path in paths:
        if path.is_relative_to(out.resolve()):
            path.unlink(missing_ok=True)
    libraries = {name: importlib.metadata.version(name) for name in _PACKAGES}
    record["versions"] = {"python": platform.python_version(), "w2s-helpers": __version__, **libraries}
    system, memory = f"{platform.system()} {platform.machine()}", round(psutil.virtual_memory().total / 1e9)
    record["hardware"] = {"system": system, "cores": cores(), "memory_gb": memory}
    write_record(out, record)
    write_scores(out)
    return record


def write_record(out: Path, record: dict[str, Any]) -> None:
    write_text(out / "records" / f"{record['chapter']}.json", json.dumps(record, ensure_ascii=False, default=str))


def _read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is damaged: delete it, and run its notebook again.") from None
    if record["format"] > RUN_FORMAT:
        raise InputError(f"{path} was written by a newer release of the workbook.")
    if record["format"] == 1:  # its scores have no track
        for row in record["scores"]:
            row.append(TEACHER if row[COLUMNS.index("composition")] == "sentence-transformer" else TEXT)
    return record


def records(out: Path) -> list[dict[str, Any]]:
    """Those of all the notebooks that have run into a folder, in today's format."""
    return [_read_record(path) for path in sorted(out.glob("records/[!.]*.json"))]


def files_of(record: dict[str, Any]) -> set[str]:
    """All that a record's notebook wrote, as paths within the run's folder."""
    shown = {file for part in record["parts"] for file in part["files"]}
    return shown | {*record.get("vectors", ()), *record.get("kept", ())}


def disagreements(found: list[dict[str, Any]]) -> pd.DataFrame:
    """The parameters that differ between the notebooks of one folder, with a row for each notebook."""
    values = {each["chapter"]: {name: str(value) for name, value in each["parameters"].items()} for each in found}
    table = pd.DataFrame.from_dict(values, orient="index").drop(columns="workers", errors="ignore")
    return table[[name for name in table if table[name].nunique() > 1]]


def scores(out: Path) -> pd.DataFrame:
    """Each notebook's latest rows. If notebooks give one row different scores, more columns say which is whose."""
    found = records(out)
    key = [*ORIGIN, "track", "benchmark", "metric"]
    rows = [[*row, record["chapter"]] for record in found for row in record["scores"]]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "chapter"]).astype({"words": "Int64"})
    table = table.drop_duplicates([*key, "chapter"], keep="last")
    if not (merged := table.drop_duplicates(COLUMNS)).duplicated(key).any():
        return merged[COLUMNS]
    parameters = disagreements(found).rename(columns=lambda name: f"given_{name}" if name in COLUMNS else name)
    return table.join(parameters, on="chapter")


def write_scores(out: Path) -> None:
    write_csv(out / "scores.csv", scores(out))


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keep other runs out of the folder meanwhile."""
    out.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(out / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {out}: wait for it, or choose another --out.") from None
    with held:
        yield
