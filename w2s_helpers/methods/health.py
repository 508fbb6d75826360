"""Notice a model that has not learned enough to be believed."""

from collections.abc import Mapping

import numpy as np
from gensim.models import KeyedVectors

from ..vectors.lookup import unit
from .catalogue import METHODS

_FEWEST_WORDS, _FEWEST_DIMENSIONS = 100, 16  # with fewer, high cosines say nothing
_TOO_ALIKE, _TOO_ALIKE_IF_SHORT = 0.8, 0.93  # sound models of a small corpus have about 0.5
_TOO_RANDOM = 0.945  # of the loss of guessing
_PLENTY = 5_000_000  # words, past which a high loss is no sign


def _is_collapsed(vectors: KeyedVectors) -> bool:
    """Most words have ten others that point almost their own way."""
    if len(vectors) < _FEWEST_WORDS or vectors.vector_size < _FEWEST_DIMENSIONS:
        return False
    rows = unit(vectors.vectors[:5000])
    tenth_nearest = np.partition(rows[:: len(rows) // 200 + 1] @ rows.T, -11)[:, -11]
    return np.median(tenth_nearest) > (_TOO_ALIKE_IF_SHORT if vectors.vector_size < 50 else _TOO_ALIKE)


def _has_hardly_begun(vectors: KeyedVectors) -> bool:
    """The loss is still near that of a model which knows only how many pairs are true."""
    facts = vectors.about
    if not METHODS[facts["method"]].has_loss_per_pair or facts.get("start"):
        return False
    if len(vectors) < _FEWEST_WORDS or facts["words"] > _PLENTY:
        return False
    negatives = facts["negative"]
    return facts["losses"][-1] > _TOO_RANDOM * (np.log(1 + negatives) + negatives * np.log(1 + 1 / negatives))


def complaints(models: Mapping[str, KeyedVectors]) -> list[str]:
    """Warnings that name the models whose learning rate was lowered, and the poor ones."""
    lowered = [
        f"{name} diverged with the recipe's alpha, so it was trained with alpha={model.about['lowered_alpha']}."
        for name, model in models.items()
        if "lowered_alpha" in model.about
    ]
    trained = {name: model for name, model in models.items() if "epochs" in model.about}
    poor = [name for name, model in trained.items() if _is_collapsed(model) or _has_hardly_begun(model)]
    if not poor:
        return lowered
    return [
        *lowered,
        f"{', '.join(map(str, poor))}: on {trained[poor[0]].about['words']:,} words the vectors are under-trained"
        " or have collapsed towards one direction, so their neighbours mean little. Raise epochs, add text, or adapt"
        ' good vectors with start=w2s.load_vectors("wiki").',
    ]
