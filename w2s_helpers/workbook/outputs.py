"""The folder that a run writes. Each chapter keeps a record there, and scores.csv joins those."""

import importlib.metadata
import json
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
import psutil
from filelock import FileLock, Timeout
from matplotlib.figure import Figure

from .. import __version__
from ..evaluation.compare import ORIGIN, SCORE
from ..machine.errors import InputError
from ..machine.jobs import cores
from ..vectors.provenance import TEACHER, TEXT

RUN_FORMAT = 2
COLUMNS = [*ORIGIN, *SCORE, "track"]

_SPELLED_GAP = r"^(-?\d\.\d{3}) \[(-?\d\.\d{3}), (-?\d\.\d{3})\]$"
_LATEX = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
_LATEX = {character: rf"\text{name}{{}}" for character, name in _LATEX.items()}
_PACKAGES = ["gensim", "spacy", "nltk", "numba", "numpy", "scipy", "pandas", "scikit-learn"]


def write_text(path: Path, text: str) -> None:
    """Whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.write_text(text, encoding="utf-8", newline="")
    partial.replace(path)


def _as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that begins like a formula. The apostrophe says that it is text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """With the index as columns, and with headings on one line."""
    table = table.set_axis(
        [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in table.columns],
        axis=1,
    )
    unnamed = table.index.names == [None]
    if unnamed and pd.api.types.is_integer_dtype(table.index):
        return table
    return table.rename_axis("" if unnamed else table.index.names).reset_index(allow_duplicates=True)


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """No text in it can be taken for a formula by a spreadsheet."""
    texts = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_as_text))
    # With only four decimals, one score in twenty would round to other three than the notebook shows.
    write_text(path, texts.rename(columns=_as_text).to_csv(index=False, float_format="%.6f", lineterminator="\n"))


def with_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """A gap that is shown as "0.031 [0.012, 0.050]" is saved as three numbers. Beside a verdict, the text stays too."""
    columns = []
    for name, column in table.items():
        numbers = column.astype(str).str.extract(_SPELLED_GAP).astype(float)
        if numbers[0].isna().all() or (numbers[0].isna() & (column.fillna("") != "")).any():
            columns.append(column)
            continue
        if "verdict" in table:
            columns.append(column)
            name = "gap"
        columns.append(numbers.set_axis([name, f"{name}_low", f"{name}_high"], axis=1))
    return pd.concat(columns, axis=1)


def _latex(cell: Any) -> str:
    if pd.isna(cell) is True:
        return ""
    text = f"{cell:.3f}" if isinstance(cell, float) else " ".join(str(cell).split())
    text = re.sub(r"[&%$#_{}\\~^<>|]", lambda found: _LATEX.get(found[0], rf"\{found[0]}"), text)
    if text.startswith(("[", "*")):  # the end of the row above would take them as its options
        return "{}" + text
    return text


def write_table(out: Path, name: str, table: pd.DataFrame) -> list[str]:
    """As CSV and as LaTeX. Returns the files' names."""
    table = flat(table)
    write_csv(out / f"{name}.csv", with_numbers(table))
    unique = table.set_axis(range(table.shape[1]), axis=1).reset_index(drop=True)
    style = unique.style.hide(axis="index").format(_latex).format_index(lambda at: _latex(table.columns[at]), axis=1)
    write_text(out / f"{name}.tex", style.to_latex(hrules=True))
    return [f"{name}.csv", f"{name}.tex"]


def write_figure(out: Path, name: str, figure: Figure) -> list[str]:
    """As PNG and as PDF. Returns the files' names."""
    (out / "figures").mkdir(parents=True, exist_ok=True)
    figure.savefig(out / "figures" / f"{name}.png", dpi=150)
    figure.set_layout_engine("none")  # once is enough, and it is the slower half of drawing
    with mpl.rc_context({"pdf.fonttype": 42}):  # journals refuse the default, Type 3 fonts
        figure.savefig(out / "figures" / f"{name}.pdf", metadata={"CreationDate": None})
    return [f"figures/{name}.png", f"figures/{name}.pdf"]


def environment() -> dict[str, Any]:
    """The versions and the hardware, for a record."""
    libraries = {name: importlib.metadata.version(name) for name in _PACKAGES}
    return {
        "versions": {"python": platform.python_version(), "w2s-helpers": __version__, **libraries},
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "cores": cores(),
            "memory_gb": round(psutil.virtual_memory().total / 1e9),
        },
    }


def record_path(out: Path, chapter: str) -> Path:
    """Where a notebook's record is kept."""
    return out / "records" / f"{chapter}.json"


def read_record(path: Path) -> dict[str, Any]:
    """A record of any earlier format, in today's."""
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
    except ValueError:
        raise InputError(f"{path} is damaged: delete it, and run its notebook again.") from None
    if record["format"] > RUN_FORMAT:
        raise InputError(f"{path} was written by a newer release of the workbook.")
    if record["format"] == 1:  # its scores have no track, and only a transformer's is not the first
        is_transformer = [row[COLUMNS.index("composition")] == "sentence-transformer" for row in record["scores"]]
        record["scores"] = [
            [*row, TEACHER if flag else TEXT] for row, flag in zip(record["scores"], is_transformer, strict=True)
        ]
    return record


def records(out: Path) -> list[dict[str, Any]]:
    """Those of all the notebooks that have run into a folder."""
    return [read_record(path) for path in sorted((out / "records").glob("*.json"))]


def forget(out: Path, chapter: str) -> None:
    """Remove what an earlier run of a chapter wrote, so that no table outlives its parameters."""
    if (path := record_path(out, chapter)).exists():
        # A table that has moved to another notebook belongs to that one now.
        shared = {file for other in records(out) if other["chapter"] != chapter for file in files_of(other)}
        for file in files_of(read_record(path)) - shared:
            (out / Path(file).parent.name / Path(file).name).unlink(missing_ok=True)
        path.unlink()


def files_of(record: dict[str, Any]) -> set[str]:
    """All that a record's notebook wrote, as paths within the run's folder."""
    shown = {file for part in record["parts"] for file in part["files"]}
    return shown | {*record.get("vectors", ()), *record.get("kept", ())}


def disagreements(found: list[dict[str, Any]]) -> pd.DataFrame:
    """The parameters that differ between the chapters of one folder, with a row for each chapter."""
    spelled = {each["chapter"]: {name: str(value) for name, value in each["parameters"].items()} for each in found}
    table = pd.DataFrame.from_dict(spelled, orient="index").drop(columns="workers", errors="ignore")
    table = table.loc[:, table.apply(lambda values: values.nunique() > 1)] if table.size else table
    return table.rename_axis("chapter")


def scores(out: Path) -> pd.DataFrame:
    """Each chapter's latest rows. If chapters give one row different scores, more columns say which is whose."""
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
    """Make scores.csv anew from the records."""
    write_csv(out / "scores.csv", scores(out))


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keep other runs out of the folder meanwhile."""
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {out}: wait for it, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()
