"""Results in words, and report.html: one file that needs no network and no other file."""

import base64
import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from ..plots.style import MEASURES
from . import outputs

NOTHING_TO_SHOW = "Tables and figures that would be empty in this run are left out."
_HERE = Path(__file__).parent
_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def measures_of(scores: pd.DataFrame) -> str:
    """A sentence that names the measure of each benchmark in rows from `compare`."""
    benchmarks: dict[str, list[str]] = {}
    for benchmark, metrics in scores.groupby("benchmark", sort=False)["metric"]:
        benchmarks.setdefault(_listed(list(metrics.replace(MEASURES).unique())), []).append(str(benchmark))
    clauses = [f"{measures} on {_listed(names)}" for measures, names in benchmarks.items()]
    return f"Scores are {'; '.join(clauses if len(clauses) > 1 else benchmarks)}."


def quote(scores: pd.DataFrame, models: Sequence[str]) -> str:
    """A sentence with the scores of those models that have any, by each benchmark's first measure."""
    scored = [model for model in models if model in set(scores.get("model", ()))]
    if not scored:
        return f"{_listed(models)} {'has' if len(models) == 1 else 'have'} no scores." if models else ""
    clauses: dict[str, list[str]] = {}  # by their measure
    for benchmark, rows in scores.groupby("benchmark", sort=False):
        metric = rows["metric"].iloc[0]
        found = rows[rows["metric"] == metric].groupby("model")["score"].first().reindex(scored)
        figures = ["nothing" if pd.isna(score) else f"{score:.2f}" for score in found]
        clauses.setdefault(MEASURES.get(metric, metric), []).append(f"{_listed(figures)} on {benchmark}")
    each = {1: "", 2: "both "}
    said = [f"{'; '.join(parts)} ({each.get(len(parts), 'all ')}{measure})" for measure, parts in clauses.items()]
    return f"{_listed(scored)} {'scores' if len(scored) == 1 else 'score'} {'; '.join(said)}."


def missing_note(missing: Mapping[str, str]) -> tuple[str, str]:
    """What is left out, and why."""
    reason = next(iter(missing.values()))
    return f"Left out, because they could not be had: {', '.join(missing)}.", f"For instance: {reason}"


def page_table(table: pd.DataFrame) -> str:
    """HTML for a page that may be narrow: each row's name in one cell, and a heading over the rows of each track."""
    tracks = {"": table}
    if "track" in table.index.names and table.index.nlevels > 1:
        tracks = {track: rows.droplevel("track") for track, rows in table.groupby(level="track", sort=False)}
    return _TEMPLATES.get_template("table.html.j2").render(
        tracks=tracks, is_named=outputs.has_row_names(table), joined=outputs.joined, spelled=outputs.spelled
    )


def write_report(out: Path, title: str, sections: list[dict[str, Any]], notes: Sequence[str] = ()) -> None:
    """`sections` are records, or like them. `notes` go at the top, with those of the sections."""
    shown = json.dumps([[each.get("answer"), each["parts"], each.get("scores")] for each in sections])
    for section in sections:
        with suppress(OSError, ValueError, LookupError):  # a notebook opens with its title and its question
            cells = json.loads((out / "notebooks" / f"{section['chapter']}.ipynb").read_bytes())["cells"]
            section["name"], section["question"] = re.findall(r"^# (.+)\n+\*\*(.+)\*\*", "".join(cells[0]["source"]))[0]
        for part in (part for part in section["parts"] if "html" not in part):
            part |= _picture(out / part["files"][0])
    terms = tomllib.loads((_HERE / "terms.toml").read_text("utf-8"))
    page = _TEMPLATES.get_template("report.html.j2").render(
        title=title,
        sections=sections,
        texts=dict.fromkeys((each["text"]["name"], each["text"]["words"]) for each in sections if "text" in each),
        notes=dict.fromkeys([*notes, *(note for each in sections for note in each.get("notes", ()))]),
        terms={term: terms[term] for term in terms if _mentions(shown, term)},
    )
    outputs.write_text(out / "report.html", page)


def _mentions(text: str, term: str) -> bool:
    return any(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text, re.IGNORECASE) for name in term.split(", "))


def _picture(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {"html": "(deleted)"}
    image = path.read_bytes()
    pixels = int.from_bytes(image[16:20])  # where a PNG's header has its width
    return {"image": base64.b64encode(image).decode(), "width": round(pixels / 1.5)}  # a page has 100 to the inch


def write_run_report(out: Path, title: str, problem: str = "") -> None:
    """Write the report and scores.csv from the records in `out`. A `problem` with the run heads the page."""
    records = outputs.records(out)
    notes = [problem] if problem else []
    for name, values in outputs.disagreements(records).items():
        each = "; ".join(f"{value} in {', '.join(chapters.index)}" for value, chapters in values.groupby(values))
        notes.append(f"The notebooks in this folder were run with different values of {name}: {each}.")
    outputs.write_scores(out)
    write_report(out, title, records, notes)
