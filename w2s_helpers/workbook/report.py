"""report.html: one file that needs no network and no other file."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from . import outputs


def write_report(out: Path, title: str, sections: list[dict[str, Any]], notes: Sequence[str] = ()) -> None:
    """`notes` go at the top, with those of the sections."""
    for part in (part for section in sections for part in section["parts"] if "html" not in part):
        image = out / part["files"][0]
        part |= {"image": base64.b64encode(image.read_bytes()).decode()} if image.exists() else {"html": "(deleted)"}
    notes = list(dict.fromkeys([*notes, *(note for section in sections for note in section.get("notes", ()))]))
    template = jinja2.Template(Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8"), autoescape=True)
    outputs.write_text(out / "report.html", template.render(title=title, sections=sections, notes=notes))


def write_run_report(out: Path, title: str, problem: str = "") -> None:
    records = outputs.records(out)
    differences = [
        f"The notebooks in this folder were run with different values of {name}: "
        + "; ".join(f"{value} in {', '.join(chapters.index)}" for value, chapters in values.groupby(values))
        + "."
        for name, values in outputs.disagreements(records).items()
    ]
    outputs.write_scores(out)
    write_report(out, title, records, [problem] * bool(problem) + differences)
