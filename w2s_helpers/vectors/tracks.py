"""What a model has learned from. Models of different tracks are never ranked against each other."""

from typing import Any

from gensim.models import KeyedVectors

from .provenance import DICTIONARY, TEACHER, TEXT, TRACKS, provenance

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
