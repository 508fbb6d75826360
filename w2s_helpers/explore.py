"""Type and see. In JupyterLab each explorer is a widget. Headless, or reopened, it is a still of its first answer."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from IPython.display import HTML, Image, display

from . import plots
from .analysis.neighbours import Models, named_models, neighbour_rows, shared_contexts, unknown_words
from .benchmarks.benchmark import Benchmark
from .benchmarks.pair_tasks import LabelledPairs, fitted
from .benchmarks.word_tasks import FORMULAS, Analogies
from .compose.composer import Composer
from .compose.pair_model import PairModel
from .detectors.models import Alignment, Classifier
from .detectors.paraphrase import Paraphrase
from .display import table_html, text_html
from .errors import InputError
from .progress import is_interactive

__all__ = ["analogy", "sentences", "words"]

_LONGEST_INPUT = 1000  # characters
# The still gives way to a live widget. A widget whose kernel has gone is only an error's text, and gives way to it.
_ONE_OR_THE_OTHER = """<style>
.jp-OutputArea:has(.widget-vbox) .w2s-still { display: none; }
.jp-OutputArea:has(.w2s-still):not(:has(.widget-vbox)) .jp-OutputArea-child:not(:has(.w2s-still)) { display: none; }
</style>"""


def words(models: Models, word: str, counts: Models | None = None, topn: int = 8) -> None:
    """A word's neighbours under each model. `counts` are unreduced count vectors under the same names."""
    models = named_models(models)

    def describe(model: str, word: str, neighbour: str, cosine: float) -> str:
        why = shared_contexts(counts[model], word, neighbour, 3) if counts and model in counts else []
        return f"{neighbour} ({cosine:.2f})" + (f": {', '.join(why)}" if why else "")

    def answer(word: str) -> str:
        near = neighbour_rows(models, [word], topn)
        cells = [describe(*row) for row in near[["model", "word", "neighbour", "cosine"]].to_numpy()]
        table = near.assign(cell=cells).pivot(index="rank", columns="model", values="cell")
        return _unknown(models, [word]) + (table_html(table.filter(list(models)).fillna("")) if len(near) else "")

    _explorer(answer, {"word": word})


def analogy(models: Models, a: str, b: str, c: str) -> None:
    """a is to b as c is to what? Each model answers by each formula."""
    models = named_models(models)

    def answer(*given: str) -> str:
        question = pd.DataFrame([given], columns=list("abc"))
        table = {
            formula: {
                name: Analogies("", question, formula).solve(vectors)[0] or "?" for name, vectors in models.items()
            }
            for formula in FORMULAS
        }
        return _unknown(models, list(given)) + table_html(pd.DataFrame(table))

    _explorer(answer, {"a": a, "is to b": b, "as c": c})


def sentences(models: Mapping[str, PairModel], first: str, second: str, benchmark: Benchmark | None = None) -> None:
    """How alike two sentences are. With a labelled benchmark to train on, each model also gives its verdict."""
    train = benchmark.train if isinstance(benchmark, LabelledPairs) else None
    judges = {name: fitted(model, train) for name, model in models.items()}
    cuts = {}
    if isinstance(benchmark, LabelledPairs):
        cuts = {name: benchmark.verdicts(model)["threshold"].median() for name, model in models.items()}

    def answer(first: str, second: str) -> str:
        table = pd.DataFrame(
            {"similarity": {name: model.similarity([first], [second])[0] for name, model in judges.items()}}
        )
        if not all(isinstance(model, Composer) for model in judges.values()):  # not all of them give cosines
            table["which is"] = [_scale(model) for model in judges.values()]
        if cuts:
            table["threshold"] = pd.Series(cuts)
            verdicts = (table["similarity"] > table["threshold"]).map({True: "yes", False: "no"})
            table["verdict"] = verdicts.where(table["similarity"].notna())
        return table_html(table.round(3), na_rep="no known words")

    def heat_map(first: str, second: str) -> bytes:
        aligner = next((model for model in judges.values() if isinstance(model, Alignment)), None)
        if aligner is None or (matches := aligner.matrix(first, second)).empty:
            return b""
        return plots.heatmap(matches, "How well each word matches each other word", "cosine")._repr_png_()  # type: ignore[attr-defined]

    _explorer(answer, {"first": first, "second": second}, heat_map)


def _scale(model: PairModel) -> str:
    kinds = {Paraphrase: "a probability", Classifier: "log odds", Composer: "a cosine"}
    return next((scale for kind, scale in kinds.items() if isinstance(model, kind)), "a score")


def _unknown(models: Models, given: list[str]) -> str:
    return text_html(notes) if (notes := unknown_words(models, given, spelled_will_do=False)) else ""


def _explorer(answer: Callable[..., str], fields: dict[str, str], draw: Callable[..., bytes] = lambda *_: b"") -> None:
    def respond(*typed: str) -> tuple[str, bytes]:
        if not all(text.strip() for text in typed) or max(map(len, typed)) > _LONGEST_INPUT:
            return text_html([f"Type something of up to {_LONGEST_INPUT} characters, and press Enter."]), b""
        try:
            return answer(*map(str.strip, typed)), draw(*map(str.strip, typed))
        except InputError as error:
            return text_html([str(error)]), b""

    text, image = respond(*fields.values())
    asked = text_html([f"{name}: {value}" for name, value in fields.items()])
    still = f"{asked}{text}<p><em>Run this cell in JupyterLab to type your own.</em></p>"
    if not is_interactive():
        display(HTML(still))
        if image:
            display(Image(image))
        return

    import ipywidgets as widgets

    layout = {"width": "90%"}
    boxes = [
        widgets.Text(value, description=name, continuous_update=False, layout=layout) for name, value in fields.items()
    ]
    page, figure = (
        widgets.HTML(),
        widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"}),
    )
    page.add_class("jp-RenderedHTMLCommon")  # JupyterLab's own look for tables

    def show(text: str, image: bytes) -> None:
        page.value, figure.value, figure.layout.display = text, image, None if image else "none"

    def refresh(_: Any) -> None:
        show(*respond(*(box.value for box in boxes)))

    for box in boxes:
        box.observe(refresh, "value")
    show(text, image)
    display(HTML(f'{_ONE_OR_THE_OTHER}<div class="w2s-still">{still}</div>'), widgets.VBox([*boxes, page, figure]))
