"""Boosted trees as plain arrays, so that their file holds no pickle."""

from typing import NamedTuple

import numpy as np

# A leaf leads to itself.
NODE = np.dtype([("measure", "i2"), ("threshold", "f8"), ("left", "i4"), ("right", "i4"), ("value", "f4")])


class Walk(NamedTuple):
    """Where some rows end, and why."""

    scores: np.ndarray  # for each row, the sum of the leaves that it reaches
    pushes: np.ndarray  # for each row and measure, how far the forks on that measure moved the score


def walk(rows: np.ndarray, nodes: np.ndarray, roots: np.ndarray) -> Walk:
    """Send each row down every tree. Its pushes add up to its score, less the sum of the roots."""
    at = np.tile(roots, (len(rows), 1))
    row_starts = rows.shape[1] * np.arange(len(rows))[:, None]
    pushes = np.zeros(rows.size)
    while True:
        here = nodes[at]
        cells = row_starts + here["measure"]
        following = np.where(rows.ravel()[cells] <= here["threshold"], here["left"], here["right"])
        if np.array_equal(following, at):
            return Walk(here["value"].sum(axis=1, dtype=float), pushes.reshape(rows.shape))
        pushes += np.bincount(cells.ravel(), (nodes["value"][following] - here["value"]).ravel(), rows.size)
        at = following
