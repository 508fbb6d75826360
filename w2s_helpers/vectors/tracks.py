"""What a model has learned from. Models of different tracks are never ranked against each other."""

from typing import Any

from gensim.models import KeyedVectors

from .kinds import about

TEXT, DICTIONARY, TEACHER = TRACKS = "text alone", "with a dictionary", "with a teacher"


def track_of(model: Any) -> str:
    """Of word vectors, or of anything that is built on them."""
    tracks = [getattr(model, "track", TEXT), *(about(vectors).get("track", TEXT) for vectors in _vectors_in(model))]
    return max(tracks, key=TRACKS.index)


def knows_wordnet(model: Any) -> bool:
    return any(about(vectors).get("wordnet") for vectors in _vectors_in(model))


def lineage(*models: KeyedVectors) -> dict[str, Any]:
    """What vectors that are made from these must say in their `about`."""
    track = max(map(track_of, models), key=TRACKS.index)
    return ({"track": track} if track != TEXT else {}) | ({"wordnet": True} if any(map(knows_wordnet, models)) else {})


def _vectors_in(model: Any) -> list[KeyedVectors]:
    parts = model.get_params(deep=True).values() if hasattr(model, "get_params") else [model]
    return [part for part in [*parts, getattr(model, "vectors", None)] if isinstance(part, KeyedVectors)]
