"""Paired tests between models. All meet the same resamples, so luck in the draw of the items cancels out of a gap."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ..benchmarks.benchmark import Outcome
from ..vectors.provenance import TEXT, TRACKS
from .estimates import NORMAL_REACH, Estimate, gap_interval

FEWEST_FOR_A_VERDICT = 20
_LEAST_SHARE = 0.01


def has_enough(outcome: Outcome, items: np.ndarray) -> bool:
    """For a verdict. A handful of items stand for no benchmark."""
    units = items.sum() if outcome.units is None else len(np.unique(outcome.units[items]))
    return bool(units >= FEWEST_FOR_A_VERDICT and items.mean() >= _LEAST_SHARE)


def verdict(gap: float, low: float, high: float) -> str:
    """Read from the interval, so the two always agree."""
    if np.isnan(gap + low):
        return "untested"
    if low > 0:
        return "better"
    return "worse" if high < 0 else "tied"


def paired_tests(
    scores: Mapping[Any, Estimate], tracks: Mapping[Any, str], against: Hashable | None, enough: bool
) -> dict[Any, list[Any]]:
    """For each model: its score, its gap to `against` or to its track's best, the gap's interval, and the verdict.

    Baselines have no entry in `tracks`. They are rivals in every track, and get their own verdict in the first.
    """
    first_track = min(tracks.values(), key=TRACKS.index, default=TEXT)
    results = {}
    for track in {first_track, *tracks.values()}:
        rivals = {name: score for name, score in scores.items() if tracks.get(name, track) == track}
        if not rivals:
            continue
        if against is None:
            reference = max(rivals, key=lambda name: np.nan_to_num(scores[name].value, nan=-np.inf))
            gaps = _gaps_to_the_best(rivals, reference)
        else:
            reference = against
            gaps = {name: gap_interval(score - scores[against]) for name, score in rivals.items()}
        for name, gap in gaps.items():
            found = verdict(*gap) if enough else "untested"
            if name == reference and found == "tied":
                found = "best" if against is None else "reference"
            if name in tracks and reference not in rivals:
                found = "other track"
            if tracks.get(name, first_track) == track:
                results[name] = [scores[name].value, *gap, found]
    return {name: results[name] for name in scores}


def _gaps_to_the_best(scores: Mapping[Any, Estimate], best: Hashable) -> dict[Any, list[float]]:
    """The best of several equal models is ahead by luck, so intervals allow for every pair that might have been it.

    Models that are clearly worse then leave, and the rest are tested again (Romano and Wolf 2005). Weak baselines
    therefore cost nothing, and two close rivals meet in a plain paired test.
    """
    gaps: dict = {}
    remaining = list(scores)
    while True:
        stretch = _stretch([scores[name] for name in remaining])
        gaps |= {name: gap_interval(scores[name] - scores[best], stretch) for name in remaining}
        close = [name for name in remaining if verdict(*gaps[name]) != "worse"]
        if close == remaining:
            return gaps
        remaining = close


def _stretch(scores: list[Estimate]) -> float:
    """How much further the widest of all gaps strays by luck than one gap does, at the 95th percentile."""
    draws = np.array([score.draws[1:] for score in scores if not np.isnan(score.draws[1:]).all()])
    if len(draws) < 3:
        return 1
    # Normal noise with the draws' covariance, since the tail of a thousand resamples is itself noisy.
    centred = np.nan_to_num(draws - np.nanmean(draws, axis=1, keepdims=True))
    variances, directions = np.linalg.eigh(centred @ centred.T / centred.shape[1])
    noise = directions * np.sqrt(variances.clip(0)) @ np.random.default_rng(0).standard_normal((len(draws), 5000))
    widest = np.zeros(noise.shape[1])
    for at in range(1, len(noise)):
        gaps = noise[:at] - noise[at]
        widest = np.maximum(widest, np.max(np.abs(gaps) / gaps.std(axis=1, keepdims=True).clip(1e-7), axis=0))
    return max(1, np.quantile(widest, 0.95) / NORMAL_REACH)
