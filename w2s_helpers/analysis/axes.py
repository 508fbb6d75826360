"""Place words between two poles, after An, Kwak and Ahn (2018)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..errors import InputError, warn
from ..scoring.metrics import resamples
from ..vectors.lookup import dense, embed, is_known, unit
from .neighbours import unknown_words


def axis(
    vectors: KeyedVectors,
    poles: Sequence[tuple[str, str]],
    words: Sequence[str],
    *,
    reruns: Sequence[KeyedVectors] = (),
) -> pd.DataFrame:
    """Each word's cosine with the mean step from the first pole to the second: below zero is nearer the first.

    The 95% interval draws the pairs of poles again, and the model out of `reruns`. With one pair and one model
    there is nothing to draw, and so no interval.
    """
    pairs = [poles] if len(poles) == 2 and all(isinstance(pole, str) for pole in poles) else list(poles)
    if not pairs or any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise InputError('poles is a list of pairs of words, such as [("war", "peace"), ("enemy", "ally")].')
    words = [words] if isinstance(words, str) else list(words)
    sides = [[str(pair[side]) for pair in pairs] for side in (0, 1)]
    problems = unknown_words({"these vectors": vectors}, sides[0] + sides[1])
    own = _positions(vectors, sides, words)
    if own is None:
        raise InputError(" ".join(["No pair of poles has two different vectors.", *problems]))
    warn(*problems, *unknown_words({"these vectors": vectors}, words))
    draws = pd.DataFrame(
        np.vstack(
            [found[1:] for found in [own, *(_positions(model, sides, words) for model in reruns)] if found is not None]
        )
    )
    low, high = draws.quantile([0.025, 0.975]).to_numpy() if len(pairs) > 1 or len(reruns) else (np.nan, np.nan)
    table = pd.DataFrame({"word": words, "position": own[0], "low": low, "high": high}).dropna(subset="position")
    table["nearer"] = np.where(table["position"] < 0, sides[0][0], sides[1][0])
    table.attrs["poles"] = sides[0][0], sides[1][0]
    return table.reset_index(drop=True)


def _positions(vectors: KeyedVectors, sides: list[list[str]], words: list[str]) -> np.ndarray | None:
    """Row 0 is for all the poles, and each other row for a resample of them."""
    first, second, rows = (unit(embed(vectors, each)) for each in (*sides, words))
    usable = np.flatnonzero(is_known(first) & is_known(second) & is_known(second - first))
    if not len(usable):
        return None
    steps, weights = (second - first)[usable], resamples(np.arange(len(usable))).astype(float)
    lengths = np.sqrt(np.einsum("ri,ij,rj->r", weights, dense(steps @ steps.T), weights)).clip(1e-12)
    return np.where(is_known(rows), weights @ dense(steps @ rows.T) / lengths[:, None], np.nan)
