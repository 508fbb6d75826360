"""A user's model as a benchmark scores it, and what a table says of where it came from."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
from gensim.models import KeyedVectors

from ..composition.baselines import Bilingual, Encoder, parts_of
from ..composition.composer import Composer
from ..composition.pair_model import PairModel
from ..corpora.pipelines import language
from ..machine.errors import InputError, name_of, warn
from ..vectors.lookup import rows_of
from ..vectors.provenance import TEXT, about, knows_wordnet, provenance, track_of
from .benchmark import Benchmark, Scorable

ORIGIN = ["corpus", "words", "model", "recipe", "composition"]
BASELINE = "baseline"  # in the recipe column
TRANSDUCTIVE = "transductive"  # in the composition column: fitted on the very texts that it is tested on

_TAGGED = re.compile(r".+(-[nvjar]|[_|/](NOUN|VERB|ADJ|ADV|PROPN|NN\w?|VB\w?|JJ|RB|[NVA]))")


def entered(model: Any, task: Benchmark) -> Scorable:
    """The model in a form that the task can score. It warns if the two do not suit each other."""
    if isinstance(model, Mapping):
        return _one_for_each_language(model, task)
    if not isinstance(model, KeyedVectors | PairModel):
        model = Encoder(_text_transformer(model))
    if (vectors := _vectors_of(model)) is not None:
        _mention_tags(vectors, task)
    _mention_language(model, task.language, task)
    return task.entrant(model)


def has_the_answers(model: Any, task: Benchmark) -> bool:
    """Whether the task is made from WordNet, and the model or any part of it has seen WordNet."""
    if not task.from_wordnet:
        return False
    return any(getattr(part, "holds_wordnet", False) or knows_wordnet(part) for part in parts_of(model))


def language_of(model: Any) -> str | None:
    """The code of the language that a model is for, if that is recorded."""
    if isinstance(getattr(model, "language", None), str):
        return model.language
    if isinstance(model, Composer) and language(model._setup().pipeline) != "en":
        return language(model._setup().pipeline)
    pipeline = about(_vectors_of(model)).get("pipeline")
    return language(pipeline) if pipeline else None


def baseline(name: str, model: Scorable | None = None) -> dict[str, Any]:
    """The columns that describe a baseline."""
    composition = TRANSDUCTIVE if getattr(model, "transductive", False) else ""
    return dict(zip(ORIGIN, ["", None, name, BASELINE, composition], strict=True)) | {"track": TEXT}


def origin(name: Any, model: Scorable | None) -> dict[str, Any]:
    """The columns that describe a model. A tuple for a `name` fills both model and composition."""
    is_doc2vec = isinstance(model, Composer) and not model._composition().uses_vectors
    facts = provenance(None if is_doc2vec else _vectors_of(model))
    composition = _composition_of(model)
    if isinstance(name, tuple):
        composition = ", ".join(name_of(part) if callable(part) else str(part) for part in name[1:]) or composition
        name = "Doc2Vec" if is_doc2vec else name[0]
    if getattr(model, "transductive", False):
        composition = f"{composition}, {TRANSDUCTIVE}".removeprefix(", ")
    row = [facts.corpus or "", facts.words, name, facts.recipe or "", composition]
    return dict(zip(ORIGIN, row, strict=True)) | {"track": track_of(model)}


def _composition_of(model: Scorable | None) -> str:
    if not isinstance(model, PairModel) or isinstance(model, Encoder):
        return ""
    with_hyphens = re.sub(r"(?<=.)([A-Z])", r"-\1", type(model).__name__).lower()
    return name_of(getattr(model, "method", with_hyphens))


def _vectors_of(model: Any) -> KeyedVectors | None:
    vectors = model if isinstance(model, KeyedVectors) else getattr(model, "vectors", None)
    return vectors if isinstance(vectors, KeyedVectors) else None


def _text_transformer(model: Any) -> Any:
    if not hasattr(model, "transform") or isinstance(model, type | pd.DataFrame | pd.Series):
        raise InputError(
            f"Only word vectors, an encoder, a detector or a text transformer can be scored, not"
            f" {type(model).__name__}."
        )
    return model


def _one_for_each_language(models: Mapping[str, Any], task: Benchmark) -> Bilingual:
    codes = (task.language or "").split("-")
    if len(codes) != 2:
        raise InputError(f"{task.name} is in one language, so it takes one model: `compare` takes several by name.")
    if not set(codes) <= set(models):
        raise InputError(f"{task.name} takes one model for both languages, or a dict with the keys {codes}.")
    for code in codes:
        _mention_language(models[code], code, task)
    sides = (models[code] for code in codes)
    return Bilingual(*(Composer(side) if isinstance(side, KeyedVectors) else _text_transformer(side) for side in sides))


def _mention_language(model: Any, wanted: str | None, task: Benchmark) -> None:
    own = language_of(model)
    if own and wanted and own not in (wanted, "xx"):  # xx is spaCy's code for many languages
        advice = "give a dict with a model for each language" if "-" in wanted else "choose one in its own language"
        warn(f"The benchmark {task.name} is in {wanted!r} and a model is for {own!r}, so it says little: {advice}.")


def _mention_tags(vectors: KeyedVectors, task: Benchmark) -> None:
    asked = list(map(str, task.items.filter(["first", "word", "a"]).head(200).to_numpy().ravel()))
    for side, words in (("the vectors", list(map(str, vectors.index_to_key[:200]))), (task.name, asked)):
        tagged = list(filter(_TAGGED.fullmatch, words))
        if 2 * len(tagged) > len(words) and 2 * sum(rows_of(vectors, asked) < 0) > len(asked):
            warn(
                f"The words of {side} carry tags, as in {tagged[0]}, so few match those of the other side: remove the"
                " tags, or write them alike on both sides."
            )
