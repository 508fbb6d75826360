"""Type and see. In JupyterLab each explorer is a widget. Headless, or reopened, it is a still of its first answer."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from gensim.models import KeyedVectors
from IPython.display import HTML, Image, display

from . import plots
from .analysis.neighbours import Models, named_models, neighbour_rows, shared_contexts, unknown_words
from .composition.composer import Composer
from .composition.encoder_base import SentenceEncoder
from .composition.pair_model import PairModel
from .detectors.measures import words_of
from .detectors.paraphrase import Paraphrase
from .detectors.simple import Alignment, Classifier
from .evaluation.benchmark import Benchmark
from .evaluation.pair_tasks import LabelledPairs, fitted
from .evaluation.word_tasks import FORMULAS, Analogies
from .machine.display import note_html, table_html, text_html
from .machine.errors import InputError, InputWarning, brief, whole_number
from .machine.progress import is_interactive
from .vectors.lookup import guesses, listed_words

__all__ = ["analogy", "sentences", "words"]

_LONGEST_INPUT = 1000  # characters
_COSINE = "a cosine"
# The still gives way to a live widget. A widget whose kernel has gone is only an error's text, and gives way to it.
_ONE_OR_THE_OTHER = """<style>
.jp-OutputArea:has(.widget-vbox) .w2s-still { display: none; }
.jp-OutputArea:has(.w2s-still):not(:has(.widget-vbox)) .jp-OutputArea-child:not(:has(.w2s-still)) { display: none; }
</style>"""


def words(models: Models, word: str, counts: Models | None = None, topn: int = 8, *, forms: bool = True) -> None:
    """A word's neighbours under each model. A word that a model has not seen is left out, or marked as spelled.

    Args:
        models: Word vectors, or a dict of them by name.
        word: The word to begin with.
        counts: Unreduced count vectors under the same names. They add the contexts that two words share.
        topn: How many neighbours to list.
        forms: With False, the word's own forms are left out, such as "mice" for "mouse".

    Example:
        w2s.explore.words({"wiki": w2s.load_vectors("wiki")}, "doctor", forms=False)
    """
    models = named_models(models)
    topn = whole_number("topn", topn)

    def describe(model: str, word: str, neighbour: str, cosine: float) -> str:
        cell = f"{neighbour} ({cosine:.2f})"
        if counts and model in counts and (contexts := shared_contexts(counts[model], word, neighbour, 3)):
            cell += f": {', '.join(contexts)}"
        return cell

    def answer(word: str) -> str:
        near = neighbour_rows(models, [word], topn, forms=forms)
        notes = unknown_words(models, [word], spelled_will_do=None)
        if near.empty:
            return text_html(notes)
        cells = [describe(*row) for row in near[["model", "word", "neighbour", "cosine"]].to_numpy()]
        table = near.assign(cell=cells).pivot(index="rank", columns="model", values="cell")
        table = table.filter(list(models)).fillna("")
        for name in table.columns:
            if guesses(models[name], [word]):
                notes.append(f"“{word}” is not in the vocabulary of {name}, which guesses from its n-grams.")
                table = table.rename(columns={name: f"{name} (a guess)"})
        return text_html(notes) + table_html(table)

    _explorer(answer, {"word": word})


def analogy(models: Models, a: str, b: str, c: str) -> None:
    """a is to b as c is to what? Each model answers by each formula, if it has seen all three words.

    Args:
        models: Word vectors, or a dict of them by name.
        a: The first word of the example.
        b: The second word of the example.
        c: The word to which the same change is made.

    Example:
        w2s.explore.analogy({"wiki": w2s.load_vectors("wiki")}, "man", "woman", "king")
    """
    models = named_models(models)

    def answer(*given: str) -> str:
        question = pd.DataFrame([given], columns=["a", "b", "c"])
        table = {}
        for formula in FORMULAS:
            task = Analogies("", question, formula)
            table[formula] = {name: task.solve(vectors)[0] or "?" for name, vectors in models.items()}
        return text_html(unknown_words(models, list(given), spelled_will_do=False)) + table_html(pd.DataFrame(table))

    _explorer(answer, {"a": a, "is to b": b, "as c": c})


def sentences(models: Mapping[str, PairModel], first: str, second: str, benchmark: Benchmark | None = None) -> None:
    """How alike two sentences are, which words a model had to guess at, and which decided `Paraphrase`'s verdict.

    Args:
        models: Composers, encoders or detectors, in a dict by name.
        first: A sentence to begin with.
        second: The sentence to compare it with.
        benchmark: Labelled pairs to choose a threshold on. Each model then gives its verdict too.

    Example:
        w2s.explore.sentences({"ours": w2s.detectors.Paraphrase()}, "The shop is shut.", "The shop is not open.")
    """
    if isinstance(models, PairModel):
        models = {type(models).__name__: models}
    if not isinstance(models, Mapping) or not all(isinstance(model, PairModel) for model in models.values()):
        raise InputError(f"Give a dict of Composers, encoders or detectors by name, not {brief(models)}.")
    train = None
    thresholds = {}
    if isinstance(benchmark, LabelledPairs):
        train = benchmark.train
        thresholds = {name: _threshold(model, benchmark) for name, model in models.items()}
    judges = {name: fitted(model, train) for name, model in models.items()}

    def answer(first: str, second: str) -> str:
        similarities = {name: model.similarity([first], [second])[0] for name, model in judges.items()}
        table = pd.DataFrame({"similarity": similarities})
        scales = [_scale(model) for model in judges.values()]
        if set(scales) != {_COSINE}:
            table["which is"] = scales
        if thresholds:
            table["threshold"] = pd.Series(thresholds)
            verdicts = (table["similarity"] > table["threshold"]).map({True: "yes", False: "no"})
            table["verdict"] = verdicts.where(table["similarity"].notna())
        page = table_html(table.round(3), na_rep="no known words")
        for name, model in judges.items():
            if isinstance(model, Paraphrase) and pd.notna(similarities[name]):
                page += _reasons(name, model.explain(first, second))
        return page + text_html(_guessed_words(judges, f"{first} {second}"))

    def heat_map(first: str, second: str) -> bytes:
        aligner = next((model for model in judges.values() if isinstance(model, Alignment)), None)
        if aligner is None or (matches := aligner.matrix(first, second)).empty:
            return b""
        return plots.heatmap(matches, "How well each word matches each other word", "cosine")._repr_png_()  # type: ignore[attr-defined]

    _explorer(answer, {"first": first, "second": second}, heat_map)


def _threshold(model: PairModel, benchmark: LabelledPairs) -> float:
    if model.threshold is not None:
        return model.threshold
    return benchmark.verdicts(model)["threshold"].median()


def _scale(model: PairModel) -> str:
    """What kind of number its similarity is."""
    kinds = {Paraphrase: "a probability", Classifier: "log odds", Composer: _COSINE, SentenceEncoder: _COSINE}
    return next((scale for kind, scale in kinds.items() if isinstance(model, kind)), "a score")


def _reasons(name: str, reasons: pd.DataFrame) -> str:
    """The words that decided a verdict, from `Paraphrase.explain`."""
    heading = f"What decided {name}'s verdict. A push below 0 is towards no, and one above 0 towards yes."
    return text_html([heading]) + table_html(reasons, float_format="{:+.1f}".format)


def _guessed_words(models: Mapping[str, PairModel], text: str) -> list[str]:
    """A sentence for each word that some model's word vectors lack, and read as something else."""
    guessers = defaultdict(list)
    for name, model in models.items():
        if isinstance(vectors := getattr(model, "vectors", None), KeyedVectors):
            for word, source in guesses(vectors, words_of(text)).items():
                guessers[word, source].append(str(name))
    return [
        f"“{word}” is unknown to {', '.join(names)}, and its vector is a guess from {source}."
        for (word, source), names in guessers.items()
    ]


def _explorer(answer: Callable[..., str], fields: dict[str, str], draw: Callable[..., bytes] = lambda *_: b"") -> None:
    """A box for each of the `fields`. What is typed in them goes to `answer` for HTML, and to `draw` for a PNG."""
    fields = dict(zip(fields, listed_words(fields.values()), strict=True))

    def respond(*typed: str) -> tuple[str, bytes]:
        if not all(text.strip() for text in typed) or max(map(len, typed)) > _LONGEST_INPUT:
            return text_html([f"Type something of up to {_LONGEST_INPUT} characters, and press Enter."]), b""
        given = [text.strip() for text in listed_words(typed)]
        # A warning from a widget would go only to JupyterLab's log, where nobody looks.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            try:
                page = answer(*given)
                image = draw(*given)
            except InputError as error:
                return text_html([str(error)]), b""
        notes = dict.fromkeys(str(warning.message) for warning in caught if warning.category is InputWarning)
        return "".join(map(note_html, notes)) + page, image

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
    figure = widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
    page = widgets.HTML()
    page.add_class("jp-RenderedHTMLCommon")  # JupyterLab's own look for tables

    def show(text: str, image: bytes) -> None:
        page.value = text
        figure.value = image
        figure.layout.display = None if image else "none"

    def refresh(_: Any) -> None:
        show(*respond(*(box.value for box in boxes)))

    for box in boxes:
        box.observe(refresh, "value")
    show(text, image)
    display(HTML(f'{_ONE_OR_THE_OTHER}<div class="w2s-still">{still}</div>'), widgets.VBox([*boxes, page, figure]))
