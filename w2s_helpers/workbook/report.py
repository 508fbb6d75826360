"""report.html: one file that needs no network and no other file."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from . import outputs


def write_report(out: Path, title: str, sections: list[dict[str, Any]]) -> None:
    for part in (part for section in sections for part in section["parts"] if "html" not in part):
        part["image"] = base64.b64encode((out / part["files"][0]).read_bytes()).decode()
    template = jinja2.Template(Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8"), autoescape=True)
    outputs.write_text(out / "report.html", template.render(title=title, sections=sections))
