"""What a model has learned from. Models of different tracks are never ranked against each other.

Where vectors came from.

The facts are kept in `vectors.about`, a plain dict that users read and write and that is stored as JSON. It also holds
the settings of the training. Our own code reads the facts through `provenance`, which gives them types and defaults.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from gensim.models import KeyedVectors

from ..corpora.pipelines import ENGLISH

TEXT, DICTIONARY, TEACHER = TRACKS = "text alone", "with a dictionary", "with a teacher"
COUNTED = "counted"
_PHRASE = re.compile(r"(?!(formula|codice)_\d)[^_=|{}]+(_[^_=|{}]+)+")


@dataclass(frozen=True)
class Provenance:
    """The facts that go along from vectors to all that are made of them. A default holds where none is recorded."""

    corpus: str | None = None
    words: int | None = None  # the size of the corpus
    recipe: str | None = None
    counts: str = COUNTED  # how the words' counts were found
    pipeline: str = ENGLISH  # the spaCy pipeline that split the corpus
    phrases: Sequence[str] = ()  # those that are single words, such as national_security
    lowercase: bool = False
    track: str = TEXT
    wordnet: bool = False  # they have seen WordNet, so a benchmark made from it cannot score them
    teacher: str | None = None
    teacher_file: str | None = None
    teacher_revision: str | None = None
    weighted: bool = False  # common words are already short, so a sum must not weigh them again


FACTS = [field.name for field in fields(Provenance)]


def about(vectors: KeyedVectors) -> dict[str, Any]:
    """The dict itself, or an empty one for vectors that were made by gensim."""
    return getattr(vectors, "about", {})


def provenance(vectors: KeyedVectors) -> Provenance:
    """What is recorded of any vectors, ours or gensim's."""
    recorded = about(vectors)
    return Provenance(**{name: recorded[name] for name in FACTS if name in recorded})


def record(vectors: KeyedVectors, **facts: Any) -> None:
    """Set some fields of `Provenance`. A name that is not one of them is a TypeError."""
    replace(Provenance(), **facts)
    vectors.about = about(vectors) | facts


def phrases_among(words: Iterable[str]) -> list[str]:
    """The words that are several joined by underscores. Wikipedia's markup, such as formula_1, is not."""
    return [word for word in map(str, words) if "_" in word and _PHRASE.fullmatch(word)]


def inherited(*parents: KeyedVectors) -> dict[str, Any]:
    """What vectors cannot unlearn: the furthest track of any parent, WordNet, and the first teacher."""
    found = list(map(provenance, parents))
    facts: dict[str, Any] = {}
    track = max((each.track for each in found), key=TRACKS.index)
    if track != TEXT:
        facts["track"] = track
    if any(each.wordnet for each in found):
        facts["wordnet"] = True
    if taught := [about(parent) for parent, each in zip(parents, found, strict=True) if each.teacher]:
        facts |= {name: taught[0][name] for name in FACTS if name.startswith("teacher") and name in taught[0]}
    return facts


__all__ = ["DICTIONARY", "TEACHER", "TEXT", "TRACKS", "knows_wordnet", "track_of"]


def track_of(model: Any) -> str:
    """The track of word vectors, or of anything that is built on them."""
    tracks = [getattr(model, "track", TEXT), *(provenance(vectors).track for vectors in _vectors_in(model))]
    return max(tracks, key=TRACKS.index)


def knows_wordnet(model: Any) -> bool:
    """Whether any word vectors in the model have seen WordNet."""
    return any(provenance(vectors).wordnet for vectors in _vectors_in(model))


def _vectors_in(model: Any) -> list[KeyedVectors]:
    parts = model.get_params(deep=True).values() if hasattr(model, "get_params") else [model]
    return [part for part in [*parts, getattr(model, "vectors", None)] if isinstance(part, KeyedVectors)]
