"""The web book's explorers: a form around a saved answer, and the data from which book/explorers.js gives others."""

import base64
import html
import json
import re
from collections.abc import Iterable
from pathlib import Path

import lxml.html
import numpy as np

import w2s_helpers as w2s

MODELS = {"words": ["wiki-bow5", "wiki-deps"], "analogy": ["wiki"]}
LIMITS = {"analogy": 30_000}  # as in chapter 5, so that no word answers here that could not there
COMMONEST = 6000
NOTES = {
    "words": "You can ask about some {size:,} common words. Their neighbours, with cosines, come from all the words.",
    "analogy": "Here wiki alone answers, from some {size:,} common words. The notebook may find a rarer, better one.",
}


def live_kind(source: str, still: str) -> str | None:
    """Which explorer a cell calls, if the page can answer for the models that its saved answer shows."""
    called = re.search(rf"explore\.({'|'.join(MODELS)})\(", source)
    return called[1] if called and all(f">{name}</th>" in still for name in MODELS[called[1]]) else None


def form(kind: str, still: str, top: str) -> str:
    """`still` is what `w2s.explore` shows with no kernel, and `top` is the way from the page to the site's top."""
    tree = lxml.html.fragment_fromstring(still, create_parent="div")
    fields, table = tree.find("div"), lxml.html.tostring(tree.find(".//table"), encoding="unicode")
    boxes = "".join(
        f'<label>{html.escape(label)}<input class="form-control" value="{html.escape(value)}" maxlength="100"'
        ' autocapitalize="none" autocomplete="off" spellcheck="false"></label>'
        for label, value in (field.text.split(": ", 1) for field in fields)
    )
    return (
        f'<div class="explorer" data-kind="{kind}" data-source="{top}{kind}.js">'
        f'<form>{boxes}<button class="btn btn-primary">Ask</button></form><div aria-live="polite">{table}</div>'
        f"<small>{NOTES[kind].format(size=COMMONEST)}</small></div>"
    )


def write_data(folder: Path, mentioned: Iterable[str]) -> None:
    """A script for each explorer. Its words are the commonest, and those `mentioned` in the lessons."""
    for kind, names in MODELS.items():
        models = {name: w2s.load_vectors(name, limit=LIMITS.get(kind)) for name in names}
        shared = [
            word for word in models[names[0]].index_to_key if all(word in m.key_to_index for m in models.values())
        ]
        common = [word for word in shared if word.isalpha()][:COMMONEST]
        words = common + sorted(set(mentioned).intersection(shared).difference(common))
        data = {"words": words} | (_neighbours if kind == "words" else _vectors)(models, words)
        (folder / f"{kind}.js").write_text(f"explorerData.{kind} = {json.dumps(data, separators=(',', ':'))};\n")


def _neighbours(models: dict, words: list[str]) -> dict:
    near = w2s.neighbours(models, words, topn=5)
    near["cell"] = near["neighbour"] + near["cosine"].map(" ({:.2f})".format)
    lists = near.groupby(["model", "word"])["cell"].agg(list)
    return {"neighbours": {name: lists[name][words].tolist() for name in models}}


def _vectors(models: dict, words: list[str]) -> dict:
    """Each shipped vector is a few dozen steps of one size, and a cosine ignores that size, so bytes lose nothing."""
    [(name, model)] = models.items()
    steps = np.array([row / np.abs(row[row != 0]).min() for row in model[words]])
    rows = np.rint(steps).astype(np.int8)
    np.testing.assert_allclose(rows, steps, atol=0.01, err_msg=f"{name} is no longer rounded to steps.")
    return {"model": name, "vectors": [base64.b64encode(row.tobytes()).decode() for row in rows]}
