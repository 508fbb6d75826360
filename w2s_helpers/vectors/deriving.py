"""The one way to make new vectors out of old ones, so that no fact about them is lost on the way."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .frequency import counts_and_source
from .kinds import Matrix, keyed
from .provenance import FACTS, about, inherited, record

_OF_ONE_TRAINING = "corpus", "words", "recipe"  # said of several parents only if it is true of each


def derive(
    source: KeyedVectors,
    matrix: Matrix,
    words: Sequence[str] | None = None,
    counts: np.ndarray | None = None,
    *,
    kind: type | None = None,
    others: Sequence[KeyedVectors] = (),
    **facts: Any,
) -> Any:
    """Vectors with the rows of `matrix`, which know all that `source` knew of its origin. `source` is untouched.

    `words` are by default the source's, and `counts` are its counts of those words.
    Without a `kind`, they are in the source's space, and keep its class, n-grams, contexts and training settings.
    With one, they are in a new space, and keep only the fields of `Provenance`.
    `others` are further parents, and `facts` are fields of `Provenance` that change.
    """
    source_counts, counted_how = counts_and_source(source)
    attributes = source.expandos | {"count": source_counts}  # gensim's arrays with a value for each word
    if counts is not None:
        attributes = {"count": counts}
    elif words is not None:
        rows = [source.key_to_index[word] for word in words]
        attributes = {name: values[rows] for name, values in attributes.items()}

    result = keyed(source.index_to_key if words is None else words, matrix, attributes["count"], kind or KeyedVectors)
    result.expandos = copy.deepcopy(attributes)
    carried = copy.deepcopy(about(source))
    if kind is None:
        result = _like(source, result)
    else:
        carried = {name: value for name, value in carried.items() if name in FACTS}
    for name in _OF_ONE_TRAINING:
        if any(about(other).get(name) != carried.get(name) for other in others):
            carried.pop(name, None)
    if "phrases" in carried:
        carried["phrases"] = [phrase for phrase in carried["phrases"] if phrase in result.key_to_index]
    result.about = carried | inherited(source, *others)
    record(result, **{"counts": counted_how} | facts)
    return result


def _like(source: KeyedVectors, table: KeyedVectors) -> KeyedVectors:
    """The words and rows of `table` in an object like `source`, less what that has worked out about its own words."""
    result = copy.copy(source)
    vars(result).update(vars(table))
    remembered = [name for name in vars(result) if isinstance(getattr(type(source), name, None), cached_property)]
    for name in remembered:
        del vars(result)[name]
    return result
