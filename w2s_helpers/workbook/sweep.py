"""Run notebooks over a grid of parameters, and join the scores."""

import json
import re
import shutil
import sys
from collections import Counter
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from pydantic import BaseModel

from ..machine import cache
from ..machine.errors import InputError, validated
from ..reading.opening import readable
from . import outputs, runner
from .inputs import input_digests
from .parameters import Many
from .report import write_report
from .sweep_report import sections

MOST_COMBINATIONS = 10_000

Value = str | list[str]


class Grid(BaseModel):
    """The sections of a sweep's file."""

    notebooks: Many[str] = []
    parameters: dict[str, Value] = {}  # the same in every run
    grid: dict[str, Many[Value]]  # every combination of these


class _Loader(yaml.BaseLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        for name, count in Counter(str(key.value) for key, _ in node.value if isinstance(key, yaml.ScalarNode)).items():
            if count > 1:
                raise InputError(f"The sweep sets {name} twice in one section: put all its values in one list.")
        return super().construct_mapping(node, deep)


def read_grid(path: Path) -> Grid:
    """A sweep's YAML file, checked."""
    with readable(path):
        text = path.read_text(encoding="utf-8-sig")
    try:
        # Everything is read as text, as on the command line: YAML would make 010 eight and the word "no" false.
        content = yaml.load(text, _Loader)
    except RecursionError:
        raise InputError(f"{path} is nested far deeper than a grid needs.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict) or not content.get("grid"):
        raise InputError(f"{path} needs a section `grid` that lists values for some parameters.")
    grid = validated(Grid, content, "section")
    if not 0 < prod(map(len, grid.grid.values())) <= MOST_COMBINATIONS:
        raise InputError(f"A grid needs between 1 and {MOST_COMBINATIONS:,} combinations.")
    if "out" in grid.parameters or "out" in grid.grid:
        raise InputError("The parameter out cannot be set in a grid: use --out.")
    if twice := sorted(grid.parameters.keys() & grid.grid.keys()):
        raise InputError(f"The parameter {twice[0]} is set twice, under parameters and under grid.")
    return grid


def sweep(path: Path, out: Path) -> int:
    """Returns how many combinations failed. Running it again tries only those."""
    grid = read_grid(path)
    notebooks = runner.find_notebooks(grid.notebooks, grid.parameters | grid.grid)
    runner.check_names(notebooks, grid.parameters | grid.grid)
    combinations = [dict(zip(grid.grid, values, strict=True)) for values in product(*grid.grid.values())]
    for varied in combinations:
        runner.checked(grid.parameters | varied)

    with outputs.claimed(out):
        return _run_all(notebooks, grid, combinations, out, f"Sweep: {path.stem}")


def _run_all(notebooks: list[Path], grid: Grid, combinations: list[dict[str, Any]], out: Path, title: str) -> int:
    tables = []
    states = []
    for number, varied in enumerate(combinations, 1):
        folder, state = _run_once(notebooks, grid.parameters | varied, varied, out)
        print(f"[{number}/{len(combinations)}] {folder.name}: {state}", file=sys.stderr)
        columns = {f"grid_{name}" if name in outputs.COLUMNS else name: str(value) for name, value in varied.items()}
        states.append({"run": folder.name, **columns, "state": state})
        if not state.startswith("failed"):
            tables.append(outputs.scores(folder).assign(run=folder.name, **columns))
    scores = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=outputs.COLUMNS)
    outputs.write_csv(out / "scores.csv", scores)
    write_report(out, title, sections(pd.DataFrame(states), scores, out))
    return len(combinations) - len(tables)


def _run_once(notebooks: list[Path], given: dict[str, Any], varied: dict[str, Any], out: Path) -> tuple[Path, str]:
    parameters = runner.checked(given)
    settled = {
        name: getattr(parameters, name, value) for name, value in given.items() if name not in ("workers", "scheduler")
    }
    label = re.sub(r"[^\w.]+", "-", " ".join(f"{name} {Path(str(value)).name}" for name, value in varied.items()))
    folder = out / f"{label[:80].strip('-')}-{cache.digest(settled)[:6]}"
    code = [[cell["source"] for cell in cache.read_json(notebook)["cells"]] for notebook in notebooks]
    stamp = json.dumps({"format": 1, "inputs": cache.digest(code, input_digests(parameters))})
    done = folder / "done.json"
    if done.exists() and done.read_text() == stamp and _is_complete(folder, code):
        return folder, "already done"
    done.unlink(missing_ok=True)
    for kind in ("records", "tables", "timings", "figures", "vectors"):
        shutil.rmtree(folder / kind, ignore_errors=True)
    try:
        runner.run(notebooks, given, folder)
    except (InputError, runner.NotebookError) as error:
        return folder, f"failed: {error}"
    outputs.write_text(done, stamp)
    return folder, "done"


def _is_complete(folder: Path, code: list[list[Any]]) -> bool:
    try:
        records = outputs.records(folder)
    except InputError:
        return False
    files = ["report.html", "scores.csv", *(file for record in records for file in outputs.files_of(record))]
    return len(records) >= sum(".start(" in str(cells) for cells in code) and all(
        (folder / file).exists() for file in files
    )
