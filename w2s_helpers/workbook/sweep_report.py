"""The sections of a sweep's report: its runs, and then a figure and tables for each benchmark."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..evaluation.compare import BASELINE, ORIGIN
from ..evaluation.summaries import wide
from ..machine.display import page_table_html
from . import outputs
from .measures import measures_of

_MOST_MODELS = 10


def sections(states: pd.DataFrame, scores: pd.DataFrame, out: Path) -> list[dict[str, Any]]:
    """`states` has a row for each run, and `scores` the rows of them all. The figures are written to `out`."""

    def part(caption: str, table: pd.DataFrame) -> dict[str, Any]:
        return {"caption": caption, "html": page_table_html(table)}

    varied = list(states.columns[1:-1])
    found = [
        {
            "chapter": "Runs",
            "parts": [
                part(
                    "The notebooks were run once for each row. Each run's folder has its own report.",
                    states.set_index("run"),
                )
            ],
        }
    ]
    for benchmark, rows in scores.groupby("benchmark", sort=False):
        figure = _figure(rows, varied)
        files = outputs.write_figure(out, re.sub(r"\W+", "_", str(benchmark)), figure)
        parts = [{"caption": f"{figure.get_suptitle()}, on {benchmark}.", "files": files}]
        for _, group in rows.groupby("metric"):
            caption = f"Each model on {benchmark}, with a column for each {' and '.join(varied)}. {measures_of(group)}"
            parts.append(part(caption, wide(group, ORIGIN, varied)))
        found.append({"chapter": str(benchmark), "parts": parts, "scores": rows["metric"].unique().tolist()})
    return found


def _figure(rows: pd.DataFrame, varied: list[str]) -> Figure:
    """The first few models of each run, at their largest size."""
    words = rows["words"].fillna(0)
    rows = rows[words == words.groupby([rows["run"], rows["model"]]).transform("max")]
    rows = rows[rows["model"].isin(rows["model"].unique()[:_MOST_MODELS]) | (rows["recipe"] == BASELINE)]
    others = [name for name in varied if name != "seed"]
    for name in others:
        if (numbers := pd.to_numeric(rows[name], errors="coerce")).notna().all() and numbers.nunique() > 1:
            label = name.removeprefix("grid_")
            return plots.curves(rows.assign(**{name: numbers}), f"Score against {label}", name, label)
    if "seed" not in varied:
        return plots.scores(rows.drop(columns="run"), "Scores in each run")
    over_seeds = rows.groupby([*ORIGIN, "track", "benchmark", "metric", *others], dropna=False, sort=False)["score"]
    means = over_seeds.agg(score="mean", low="min", high="max").reset_index()
    figure = plots.scores(means, "The mean score over seeds, and its range")
    for ax in figure.axes:
        ax.set_xlabel(ax.get_xlabel().replace("95% interval", "range over seeds"))
    return figure
