"""The folder that a run writes. Each chapter keeps a record there, and scores.csv joins those."""

import importlib.metadata
import platform
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
import psutil
from matplotlib.figure import Figure

from .. import cache
from ..errors import InputError
from ..evaluation.scoring import ORIGIN, SCORE
from ..parallel import cores

RUN_FORMAT = 1
COLUMNS = ORIGIN + SCORE

_PACKAGES = ["w2s-helpers", "gensim", "spacy", "nltk", "numba", "numpy", "scipy", "pandas", "scikit-learn"]


def write_text(path: Path, text: str) -> None:
    """Whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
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
    texts = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_as_text))
    # With only four decimals, one score in twenty would round to other three than the notebook shows.
    write_text(path, texts.rename(columns=_as_text).to_csv(index=False, float_format="%.6f", lineterminator="\n"))


def write_table(out: Path, name: str, table: pd.DataFrame) -> list[str]:
    table = flat(table)
    write_csv(out / f"{name}.csv", table)
    style = (
        table.style.hide(axis="index")
        .format(precision=3, na_rep="", escape="latex")
        .format_index(escape="latex", axis=1)
    )
    write_text(out / f"{name}.tex", style.to_latex(hrules=True).replace("\\\\\n[", "\\\\\n{}["))
    return [f"{name}.csv", f"{name}.tex"]


def write_figure(out: Path, name: str, figure: Figure) -> list[str]:
    (out / "figures").mkdir(parents=True, exist_ok=True)
    figure.savefig(out / "figures" / f"{name}.png", dpi=150)
    figure.set_layout_engine("none")  # once is enough, and it is the slower half of drawing
    with mpl.rc_context({"pdf.fonttype": 42}):  # journals refuse the default, Type 3 fonts
        figure.savefig(out / "figures" / f"{name}.pdf", metadata={"CreationDate": None})
    return [f"figures/{name}.png", f"figures/{name}.pdf"]


def environment() -> dict[str, Any]:
    return {
        "versions": {"python": platform.python_version()}
        | {name: importlib.metadata.version(name) for name in _PACKAGES},
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "cores": cores(),
            "memory_gb": round(psutil.virtual_memory().total / 1e9),
        },
    }


def record_path(out: Path, chapter: str) -> Path:
    return out / "records" / f"{chapter}.json"


def read_record(path: Path) -> dict[str, Any]:
    record = cache.read_json(path)
    if record["format"] > RUN_FORMAT:
        raise InputError(f"{path} was written by a newer release of the workbook.")
    return record


def records(out: Path) -> list[dict[str, Any]]:
    return [read_record(path) for path in sorted((out / "records").glob("*.json"))]


def forget(out: Path, chapter: str) -> None:
    """Remove what an earlier run of a chapter wrote, so that no table outlives its parameters."""
    if (path := record_path(out, chapter)).exists():
        for file in (file for part in read_record(path)["parts"] for file in part["files"]):
            (out / Path(file).parent.name / Path(file).name).unlink(missing_ok=True)
        path.unlink()


def scores(out: Path) -> pd.DataFrame:
    rows = [row for record in records(out) for row in record["scores"]]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"words": "Int64"})
    return table.drop_duplicates([*ORIGIN, "benchmark", "metric"])


def write_scores(out: Path) -> None:
    write_csv(out / "scores.csv", scores(out))
