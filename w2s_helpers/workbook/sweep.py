"""Run notebooks over a grid of parameters, and join the scores."""

import json
import re
import sys
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from pydantic import BaseModel

from .. import cache
from ..corpora.members import reading
from ..display import table_html
from ..errors import InputError, validated
from ..evaluation.summaries import wide
from . import outputs, runner
from .inputs import input_digests
from .parameters import Many
from .report import write_report

MOST_COMBINATIONS = 10_000


class Grid(BaseModel):
    notebooks: Many[str] = []
    parameters: dict[str, Any] = {}  # the same in every run
    grid: dict[str, Many[Any]]  # every combination of these


def read_grid(path: Path) -> Grid:
    with reading(path, "utf-8"):
        text = path.read_text(encoding="utf-8-sig")
    try:
        # Everything is read as text, as on the command line: YAML would make 010 eight and the word "no" false.
        content = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict) or not content.get("grid"):
        raise InputError(f"{path} needs a section `grid` that lists values for some parameters.")
    grid = validated(Grid, content, "section")
    if not 0 < prod(map(len, grid.grid.values())) <= MOST_COMBINATIONS:
        raise InputError(f"A grid needs between 1 and {MOST_COMBINATIONS:,} combinations.")
    for name in {"out", *grid.parameters} & set(grid.grid) | {"out"} & set(grid.parameters):
        raise InputError(f"The parameter {name} cannot be set there: it is set twice, or by --out.")
    return grid


def sweep(path: Path, out: Path) -> int:
    """Returns how many combinations failed. Running it again tries only those."""
    grid = read_grid(path)
    notebooks = runner.find_notebooks(grid.notebooks)
    runner.check_names(notebooks, grid.parameters | grid.grid)
    combinations = [dict(zip(grid.grid, values, strict=True)) for values in product(*grid.grid.values())]
    for varied in combinations:
        runner.checked(grid.parameters | varied)

    tables, states = [], []
    for number, varied in enumerate(combinations, 1):
        folder, state = _run_once(notebooks, grid.parameters | varied, varied, out)
        print(f"[{number}/{len(combinations)}] {folder.name}: {state}", file=sys.stderr)
        columns = {f"grid_{name}" if name in outputs.COLUMNS else name: str(value) for name, value in varied.items()}
        states.append({"run": folder.name, **columns, "state": state})
        if not state.startswith("failed"):
            tables.append(outputs.scores(folder).assign(run=folder.name, **columns))
    scores = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=outputs.COLUMNS)
    outputs.write_csv(out / "scores.csv", scores)
    write_report(out, f"Sweep: {path.stem}", _sections(pd.DataFrame(states), scores))
    return len(combinations) - len(tables)


def _run_once(notebooks: list[Path], given: dict[str, Any], varied: dict[str, Any], out: Path) -> tuple[Path, str]:
    parameters = runner.checked(given)
    settled = {
        name: getattr(parameters, name, value) for name, value in given.items() if name not in ("workers", "scheduler")
    }
    label = re.sub(r"[^\w.]+", "-", " ".join(f"{name} {Path(str(value)).name}" for name, value in varied.items()))
    folder = out / f"{label[:80].strip('-')}-{cache.digest(settled)[:6]}"
    code = [[cell["source"] for cell in cache.read_json(notebook)["cells"]] for notebook in notebooks]
    stamp = json.dumps({"format": outputs.RUN_FORMAT, "inputs": cache.digest(code, input_digests(parameters))})
    done = folder / "done.json"
    if done.exists() and done.read_text() == stamp:
        return folder, "already done"
    done.unlink(missing_ok=True)
    for record in outputs.records(folder):
        outputs.forget(folder, record["chapter"])
    try:
        runner.run(notebooks, given, folder)
    except (InputError, runner.NotebookError) as error:
        return folder, f"failed: {error}"
    outputs.write_text(done, stamp)
    return folder, "done"


def _sections(states: pd.DataFrame, scores: pd.DataFrame) -> list[dict[str, Any]]:
    def part(caption: str, table: pd.DataFrame) -> dict[str, str]:
        return {"caption": caption, "html": table_html(table)}

    sections = [{"chapter": "Runs", "parts": [part("Each run's folder has its own report.", states.set_index("run"))]}]
    for benchmark, rows in scores.groupby("benchmark", sort=False):
        tables = [
            part(str(metric), wide(group, outputs.ORIGIN, list(states.columns[1:-1])))
            for metric, group in rows.groupby("metric")
        ]
        sections.append({"chapter": str(benchmark), "parts": tables})
    return sections
