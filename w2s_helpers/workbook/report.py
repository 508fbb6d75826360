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

from . import outputs

NOTHING_TO_SHOW = "Tables and figures that would be empty in this run are left out."
_HERE = Path(__file__).parent
_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True)


def missing_note(missing: Mapping[str, str]) -> tuple[str, str]:
    """What is left out, and why."""
    reason = next(iter(missing.values()))
    return f"Left out, because they could not be had: {', '.join(missing)}.", f"For instance: {reason}"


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
