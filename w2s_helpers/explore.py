"""Type and see. In JupyterLab each explorer is a widget. Headless, or reopened, it is a still of its first answer."""

import base64
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from gensim.models import KeyedVectors
from IPython.display import HTML, display

from . import plots
from .analysis.neighbours import Models, named_models, neighbour_rows, shared_contexts, unknown_words
from .composition.base import PairModel
from .corpora.tokens import words_of
from .detectors.paraphrase import Paraphrase
from .detectors.simple import Alignment
from .evaluation.models import fitted
from .evaluation.word_tasks import FORMULAS, Analogies
from .machine.display import note_html, table_html, text_html
from .machine.errors import InputError, InputWarning, brief, whole_number
from .machine.jobs import is_interactive
from .plots.style import png
from .vectors.lookup import guesses, listed_words

__all__ = ["analogy", "sentences", "words"]

_LONGEST_INPUT = 1000  # characters
# The still gives way to a live widget. A widget whose kernel has gone is only an error's text, and gives way to it.
_ONE_OR_THE_OTHER = """<style>
.jp-OutputArea:has(.widget-vbox) .w2s-still { display: none; }
.jp-OutputArea:has(.w2s-still):not(:has(.widget-vbox)) .jp-OutputArea-child:not(:has(.w2s-still)) { display: none; }
</style>"""


def words(models: Models, word: str, counts: Models | None = None, topn: int = 8, *, forms: bool = True) -> None:
    """A word's `topn` neighbours under each of the `models`. With `forms=False`, "mice" is none of "mouse"'s.

    `counts` are unreduced count vectors under the same names. They add the contexts that two words share.
    """
    models, topn = named_models(models), whole_number("topn", topn)

    def describe(model: str, word: str, neighbour: str, cosine: float) -> str:
        contexts = shared_contexts(counts[model], word, neighbour, 3) if counts and model in counts else []
        return f"{neighbour} ({cosine:.2f}): {', '.join(contexts)}".removesuffix(": ")

    def answer(word: str) -> str:
        near = neighbour_rows(models, [word], topn, forms=forms)
        notes = unknown_words(models, [word], spelled_will_do=None)
        if near.empty:
            return text_html(notes)
        near["cell"] = [describe(*row) for row in near[["model", "word", "neighbour", "cosine"]].to_numpy()]
        table = near.pivot(index="rank", columns="model", values="cell").filter(list(models)).fillna("")
        guessing = {name: f"{name} (a guess)" for name in table if guesses(models[name], [word])}
        notes += [f"“{word}” is not in the vocabulary of {name}, which guesses from its n-grams." for name in guessing]
        return text_html(notes) + table_html(table.rename(columns=guessing).rename_axis(index=None, columns="rank"))

    _explorer(answer, {"word": word})


def analogy(models: Models, a: str, b: str, c: str) -> None:
    """`a` is to `b` as `c` is to what? Each of the `models` answers by each formula, if it has all three words."""
    models = named_models(models)

    def answer(*given: str) -> str:
        tasks = {way: Analogies("", pd.DataFrame([given], columns=["a", "b", "c"]), way) for way in FORMULAS}
        table = {way: {name: tasks[way].solve(models[name])[0] or "?" for name in models} for way in tasks}
        return text_html(unknown_words(models, list(given), spelled_will_do=False)) + table_html(pd.DataFrame(table))

    _explorer(answer, {"a": a, "is to b": b, "as c": c})


def sentences(models: Mapping[str, Any], first: str, second: str, benchmark: Any = None) -> None:
    """How alike two sentences are under each of the `models`, which are Composers, encoders or detectors by name.

    With a `benchmark` of labelled pairs to choose a threshold on, each model gives its verdict too.
    """
    if isinstance(models, PairModel):
        models = {type(models).__name__: models}
    if not isinstance(models, Mapping) or not all(isinstance(model, PairModel) for model in models.values()):
        raise InputError(f"Give a dict of Composers, encoders or detectors by name, not {brief(models)}.")
    thresholds = {
        name: benchmark.verdicts(model)["threshold"].median() if model.threshold is None else model.threshold
        for name, model in (models.items() if hasattr(benchmark, "verdicts") else ())
    }
    judges = {name: fitted(model, getattr(benchmark, "train", None)) for name, model in models.items()}

    def answer(first: str, second: str) -> str:
        rows, details = {}, ""
        for name, model in judges.items():
            similarity = model.similarity([first], [second])[0]
            scale = "a cosine" if hasattr(model, "transform") else "a score"
            if isinstance(model, Paraphrase) and pd.notna(similarity):
                scale = "a probability"
                details += text_html([f"What decided {name}'s verdict. A push below 0 is towards no."])
                details += table_html(model.explain(first, second), float_format="{:+.1f}".format)
            if isinstance(model, Alignment) and not (matches := model.matrix(first, second)).empty:
                image = png(plots.heatmap(matches, "How well each word matches each other word", "cosine"))
                details += f'<img alt="A heat map" src="data:image/png;base64,{base64.b64encode(image).decode()}">'
            rows[name] = {"similarity": similarity, "which is": scale}
            if thresholds and pd.notna(similarity):
                rows[name] |= {
                    "threshold": thresholds[name],
                    "verdict": "yes" if similarity > thresholds[name] else "no",
                }
        table = pd.DataFrame(rows.values(), list(rows)).round(3)
        return table_html(table, na_rep="no known words") + details + text_html(_guesses(judges, f"{first} {second}"))

    _explorer(answer, {"first": first, "second": second})


def _guesses(models: Mapping[str, Any], text: str) -> list[str]:
    """A sentence for each word that some model's word vectors lack, and read as something else."""
    guessers: dict[tuple[str, str], list[str]] = {}
    for name, model in models.items():
        if isinstance(getattr(model, "vectors", None), KeyedVectors):
            for guess in guesses(model.vectors, words_of(text)).items():
                guessers.setdefault(guess, []).append(str(name))
    return [
        f"“{word}” is unknown to {', '.join(names)}, and its vector is a guess from {source}."
        for (word, source), names in guessers.items()
    ]


def _explorer(answer: Callable[..., str], fields: dict[str, str]) -> None:
    """A box for each of the `fields`. What is typed in them goes to `answer`, which gives HTML."""
    fields = dict(zip(fields, listed_words(fields.values()), strict=True))

    def respond(*typed: str) -> str:
        if not all(text.strip() and len(text) <= _LONGEST_INPUT for text in typed):
            return text_html([f"Type something of up to {_LONGEST_INPUT} characters, and press Enter."])
        # A warning from a widget would go only to JupyterLab's log, where nobody looks.
        with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
            try:
                page = answer(*(text.strip() for text in listed_words(typed)))
            except InputError as error:
                return text_html([str(error)])
        notes = dict.fromkeys(str(warning.message) for warning in caught if warning.category is InputWarning)
        return "".join(map(note_html, notes)) + page

    first = respond(*fields.values())
    still = text_html(f"{name}: {value}" for name, value in fields.items()) + first
    still += "<p><em>Run this cell in JupyterLab to type your own.</em></p>"
    if not is_interactive():
        return display(HTML(still))
    import ipywidgets as ui

    boxes = [ui.Text(fields[key], description=key, continuous_update=False, layout={"width": "90%"}) for key in fields]
    page = ui.HTML(first).add_class("jp-RenderedHTMLCommon")  # JupyterLab's own look for tables
    for box in boxes:
        box.observe(lambda _: page.set_trait("value", respond(*(box.value for box in boxes))), "value")
    return display(HTML(f'{_ONE_OR_THE_OTHER}<div class="w2s-still">{still}</div>'), ui.VBox([*boxes, page]))
