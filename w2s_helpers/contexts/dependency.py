"""Syntactic contexts, after Levy and Goldberg (2014)."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.parsing import parse_key, parse_of
from ..corpora.shard import Parse, Shard
from ..machine import cache
from .context import Context, Links, both_ways


@dataclass(frozen=True)
class Dependency(Context):
    """A word's modifiers and its head, each with its relation. A preposition becomes part of the relation.

    The relations are those of the corpus's pipeline or CoNLL-U file, in any language.
    """

    def prepare(self, corpus: Corpus) -> str:
        return cache.key([parse_key(shard) for shard in corpus.parse().shards])

    def links(self, shard: Shard) -> Links:
        parse = parse_of(shard)
        heads = parse.heads.copy()
        labels = parse.labels.copy()
        prepositions, objects, governors = _prepositional_phrases(parse)

        types = shard.types()
        kinds, kind_of = np.unique(shard.tokens()[prepositions], return_inverse=True)
        heads[objects] = governors
        labels[objects] = len(parse.names) + kind_of
        heads[prepositions] = prepositions  # as its own head, a preposition gets no link upwards
        names = parse.names + [f"prep_{types[kind].lower()}" for kind in kinds]

        modifiers = np.flatnonzero(heads != np.arange(len(heads)))
        return both_ways(shard, heads[modifiers], modifiers, labels[modifiers], names)


def marked_as(parse: Parse, column: np.ndarray, names: Collection[str]) -> np.ndarray:
    """Which tokens have one of these labels or tags. Subtypes count: `obl:agent` is an `obl`."""
    return np.array([name.split(":")[0] in names for name in parse.names])[column]


def _prepositional_phrases(parse: Parse) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positions of (preposition, its object, the word that the phrase modifies), in either style of tree."""
    heads, labels, tags, _ = parse

    # spaCy's English and German: the preposition is the head of its object.
    german = marked_as(parse, labels, {"nk"}) & marked_as(parse, tags, {"APPR", "APPRART"})[heads]
    below = np.flatnonzero((marked_as(parse, labels, {"pobj", "pcomp"}) | german) & (heads[heads] != heads))
    # Universal Dependencies: the preposition hangs from its object. So does the possessive 's, which stays.
    marker = marked_as(parse, labels, {"case"}) & ~marked_as(parse, tags, {"POS", "PART"})
    markers = np.flatnonzero(marker & marked_as(parse, labels, {"obl", "nmod"})[heads])

    return (
        np.concatenate([heads[below], markers]),
        np.concatenate([below, heads[markers]]),
        np.concatenate([heads[heads[below]], heads[heads[markers]]]),
    )
