"""report.html: one file that needs no network and no other file."""

import base64
import json
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2

from . import outputs
from .executed import cells_of

_HERE = Path(__file__).parent
_PIXELS_PER_POINT = 1.5  # figures are saved at 150 to the inch, and a page has about 100
_NAMED_TEXTS = {
    "nltk-prose": "English news, speeches and novels that come with the library NLTK",
    "brown": "the Brown corpus of American English from 1961",
    "wikicorpus": "Wikicorpus, which is English Wikipedia as it was in 2006",
}


def write_report(out: Path, title: str, sections: list[dict[str, Any]], notes: Sequence[str] = ()) -> None:
    """`notes` go at the top, with those of the sections."""
    shown = json.dumps([[each.get("answer"), each["parts"]] for each in sections], ensure_ascii=False)
    terms = tomllib.loads((_HERE / "terms.toml").read_text(encoding="utf-8"))
    for section in sections:
        section |= _headings(out / "notebooks" / f"{section['chapter']}.ipynb")
        shown += str(section.get("scores", ""))
        for part in (part for part in section["parts"] if "html" not in part):
            part |= _picture(out / part["files"][0])
    page = {
        "title": title,
        "sections": sections,
        "texts": list(dict.fromkeys(_described(**section["text"]) for section in sections if "text" in section)),
        "notes": list(dict.fromkeys([*notes, *(note for section in sections for note in section.get("notes", ()))])),
        "terms": {term: terms[term] for term in sorted(terms, key=str.lower) if _mentions(shown, term)},
    }
    template = jinja2.Template((_HERE / "report.html.j2").read_text(encoding="utf-8"), autoescape=True)
    outputs.write_text(out / "report.html", template.render(page))


def _described(name: str, words: int) -> str:
    return f"{words:,} words of {_NAMED_TEXTS.get(name, name)}"


def _mentions(text: str, term: str) -> bool:
    return any(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text, re.IGNORECASE) for name in term.split(", "))


def _headings(notebook: Path) -> dict[str, str]:
    """A notebook opens with its title, and then its question in bold."""
    with suppress(OSError, ValueError, LookupError):
        if found := re.match(r"# (.+)\n+\*\*(.+)\*\*", "".join(cells_of(notebook)[0]["source"])):
            return {"name": found[1], "question": found[2]}
    return {}


def _picture(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {"html": "(deleted)"}
    image = path.read_bytes()
    pixels = int.from_bytes(image[16:20])  # where a PNG's header has its width
    return {"image": base64.b64encode(image).decode(), "width": round(pixels / _PIXELS_PER_POINT)}


def write_run_report(out: Path, title: str, problem: str = "") -> None:
    """Write the report and scores.csv from the records in `out`. A `problem` with the run heads the page."""
    records = outputs.records(out)
    differences = [
        f"The notebooks in this folder were run with different values of {name}: "
        + "; ".join(f"{value} in {', '.join(chapters.index)}" for value, chapters in values.groupby(values))
        + "."
        for name, values in outputs.disagreements(records).items()
    ]
    outputs.write_scores(out)
    write_report(out, title, records, [problem, *differences] if problem else differences)
