"""Run notebooks over a grid of parameters, and join the scores."""

import glob
import json
import re
import shutil
import sys
from contextlib import suppress
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from matplotlib.figure import Figure
from pydantic import BaseModel

from .. import plots
from ..evaluation.compare import BASELINE, ORIGIN
from ..machine import cache
from ..machine.errors import InputError, validated
from ..reading.opening import files_under, readable
from ..tables import wide
from ..tables.typeset import as_html
from . import outputs, report, runner
from .parameters import WHERE, Many, Notebook, files_named

MOST_COMBINATIONS = 10_000


class Grid(BaseModel):
    """The sections of a sweep's file."""

    notebooks: Many[str] = []
    parameters: dict[str, str | list[str]] = {}  # the same in every run
    grid: dict[str, list[str | list[str]]]  # every combination of these


class _Loader(yaml.BaseLoader):
    """It reads everything as text, as on the command line. YAML would make 010 eight, and the word "no" false."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"The sweep sets {twice[0]} twice in one section: put all its values in one list.")
        return super().construct_mapping(node, deep)


def _read_grid(path: Path) -> Grid:
    try:
        with readable(path):
            content = yaml.load(path.read_text("utf-8-sig"), _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict) or not isinstance(content.get("grid"), dict) or not content["grid"]:
        raise InputError(f"{path} needs a section `grid` that lists values for some parameters.")
    content["grid"] = {name: [each] if isinstance(each, str) else each for name, each in content["grid"].items()}
    grid = validated(Grid, content, "section")
    if not 0 < prod(map(len, grid.grid.values())) <= MOST_COMBINATIONS:
        raise InputError(f"A grid needs between 1 and {MOST_COMBINATIONS:,} combinations.")
    if "out" in grid.parameters | grid.grid:
        raise InputError("The parameter out cannot be set in a grid: use --out.")
    if twice := sorted(grid.parameters.keys() & grid.grid):
        raise InputError(f"The parameter {twice[0]} is set twice, under parameters and under grid.")
    return grid


def sweep(path: Path, out: Path) -> int:
    """Returns how many combinations failed. Running it again tries only those."""
    grid = _read_grid(path)
    paths = runner.find_notebooks(grid.notebooks, grid.parameters.get("preset"))
    notebooks = [Notebook(path) for path in paths]
    combinations = [dict(zip(grid.grid, values, strict=True)) for values in product(*grid.grid.values())]
    for varied in combinations:
        runner.checked(notebooks, grid.parameters | varied)

    tables, states = [], {}
    with outputs.claimed(out):
        for number, varied in enumerate(combinations, 1):
            folder, state = _run_once(paths, grid.parameters | varied, varied, out)
            print(f"[{number}/{len(combinations)}] {folder.name}: {state}", file=sys.stderr)
            columns = {f"grid_{name}" if name in outputs.COLUMNS else name: str(varied[name]) for name in varied}
            states[folder.name] = columns | {"state": state}
            if not state.startswith("failed"):
                tables.append(outputs.scores(folder).assign(run=folder.name, **columns))
        scores = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=outputs.COLUMNS)
        outputs.write_csv(out / "scores.csv", scores)
        runs = pd.DataFrame(states).T.rename_axis("run")
        report.write_report(out, f"Sweep: {path.stem}", _sections(runs, scores, list(columns), out))
    return len(combinations) - len(tables)


def _run_once(paths: list[Path], given: dict[str, Any], varied: dict[str, Any], out: Path) -> tuple[Path, str]:
    notebooks = [Notebook(path) for path in paths]
    parameters = runner.checked(notebooks, given)
    values = given | parameters.model_dump(mode="json", include={*given})
    values = {name: values[name] for name in values.keys() - WHERE}
    label = re.sub(r"[^\w.]+", "-", " ".join(f"{name} {Path(str(value)).name}" for name, value in varied.items()))
    folder = out / f"{label[:80].strip('-')}-{cache.key(values)[:6]}"
    defaults = [value for each in notebooks for name, value in each.defaults.items() if name not in {*given, *WHERE}]
    inputs = _digests(sorted(files_named([*values.values(), *defaults])))
    key = cache.key([notebook.code for notebook in notebooks], inputs)
    done = folder / "done.json"
    with suppress(OSError, ValueError, KeyError):
        stamp = json.loads(done.read_bytes())
        if stamp["inputs"] == key and all((folder / file).exists() for file in stamp["files"]):
            return folder, "already done"
    done.unlink(missing_ok=True)
    for kind in ("records", "tables", "timings", "figures", "vectors"):
        shutil.rmtree(folder / kind, ignore_errors=True)
    try:
        runner.run(paths, given, folder)
    except (InputError, runner.NotebookError) as error:
        return folder, f"failed: {error}"
    files = [file.relative_to(folder).as_posix() for file in folder.rglob("[!.]*")]
    outputs.write_text(done, json.dumps({"format": 2, "inputs": key, "files": files}))
    return folder, "done"


def _digests(paths: list[Path]) -> list[list[str]]:
    """Of these files and folders, and of what vectors keep beside them. Names count, since they may be labels."""
    files = []
    for path in paths:
        stem = glob.escape(path.name.split(".")[0])
        files += [*files_under(path), *sorted(path.parent.glob(f"{stem}*.metadata.tsv"))]
        files += sorted(path.parent.glob(f"{stem}.*.np[yz]"))
    return [[file.parent.name, file.name, cache.file_digest(file)] for file in files]


def _sections(runs: pd.DataFrame, scores: pd.DataFrame, varied: list[str], out: Path) -> list[dict[str, Any]]:
    """Those of the report: the runs, and then a figure and tables for each benchmark."""
    caption = "The notebooks were run once for each row. Each run's folder has its own report."
    sections = [{"chapter": "Runs", "parts": [{"caption": caption, "html": as_html(runs)}]}]
    for benchmark, rows in scores.groupby("benchmark", sort=False):
        figure = _figure(rows, varied)
        files = outputs.write_figure(out, re.sub(r"\W+", "_", str(benchmark)), figure)
        parts = [{"caption": f"{figure.get_suptitle()}, on {benchmark}.", "files": files}]
        for _, own in rows.groupby("metric"):
            caption = f"Each model on {benchmark}, by {' and '.join(varied)}."
            parts.append({"caption": caption, "html": as_html(wide(own, ORIGIN, varied))})
        sections.append({"chapter": str(benchmark), "parts": parts})
    return sections


def _figure(rows: pd.DataFrame, varied: list[str]) -> Figure:
    """The first ten models of each run, at their largest size."""
    words = rows["words"].fillna(0)
    rows = rows[words == words.groupby([rows["run"], rows["model"]]).transform("max")]
    rows = rows[rows["model"].isin(rows["model"].unique()[:10]) | (rows["recipe"] == BASELINE)]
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
