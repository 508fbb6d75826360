"""Scores with 95% intervals, and paired tests between models.

A bootstrap gives the standard error. All models meet the same resamples, so luck in the draw of the items cancels out
of a gap. Two corrections come from each item's influence on the score: items that share a word or a text err together,
which widens the interval, and a score that rests on few items gets Student's t.
"""

import functools
import operator
import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from ..vectors.provenance import TEXT, TRACKS
from .metrics import CORRELATIONS, METRICS, RESAMPLES, resamples

NORMAL_REACH = special.ndtri(0.975)
FEWEST_FOR_A_VERDICT = 20
_LEAST_SHARE = 0.01  # of a benchmark's items, for a verdict
_FEWEST_FOR_A_CORRELATION = 3


class Outcome(NamedTuple):
    """A model's answers to every item of a benchmark, for one metric."""

    predicted: np.ndarray  # NaN where the model has no answer
    gold: np.ndarray
    units: np.ndarray | None = None  # items that are not independent share a unit
    members: np.ndarray | None = None  # a number for each of the two things, such as words, that make up an item
    luck: float = 0.0  # the variance that the score has beyond that of the items, as from an unstable clustering


def credit(marks: np.ndarray, members: np.ndarray | None = None) -> Outcome:
    """For items that are each marked from 0, for wrong, to 1."""
    return Outcome(marks, np.ones(len(marks)), members=members)


@dataclass(frozen=True)
class Estimate:
    """A score, or a difference between scores, with what is known of its noise."""

    draws: np.ndarray  # the value, and then its value on each resample
    influence: np.ndarray  # what each unit adds to the value
    members: np.ndarray  # the two things that make up each unit, as in `Outcome`; 0 for what no other unit has
    ranked: bool = False  # so no few units can carry most of the variance

    @property
    def value(self) -> float:
        return float(self.draws[0])

    def __add__(self, other: Self) -> Self:
        """Both are of the same items."""
        return replace(self, draws=self.draws + other.draws, influence=self.influence + other.influence)

    def __sub__(self, other: Self) -> Self:
        return replace(self, draws=self.draws - other.draws, influence=self.influence - other.influence)


def estimate(metric: str, outcome: Outcome, items: np.ndarray) -> Estimate:
    """The score on the `items` that a mask picks. The same items always get the same resamples."""
    units = np.arange(len(items)) if outcome.units is None else outcome.units
    _, firsts, unit_of = np.unique(units[items], return_index=True, return_inverse=True)
    members = np.zeros((len(firsts), 2), np.uint64) if outcome.members is None else outcome.members[items][firsts]
    if items.sum() < (_FEWEST_FOR_A_CORRELATION if metric in CORRELATIONS else 1):
        return Estimate(np.full(1 + RESAMPLES, np.nan), np.zeros(len(firsts)), members)
    predicted = outcome.predicted[items]
    draws, influence = METRICS[metric](predicted, outcome.gold[items], resamples(unit_of))
    if outcome.luck:  # each model has its own, unless their answers are the same
        noise = np.random.default_rng(zlib.crc32(predicted.tobytes())).standard_normal(RESAMPLES)
        draws[1:] += np.sqrt(outcome.luck) * noise
    return Estimate(draws, np.bincount(unit_of, np.nan_to_num(influence)), members, metric == "spearman")


def shared_items(outcomes: Sequence[Outcome]) -> np.ndarray:
    return np.all([~np.isnan(outcome.predicted) for outcome in outcomes], axis=0)


def difference(metric: str, plus: Sequence[Outcome], minus: Sequence[Outcome]) -> Estimate:
    """The sum of some scores less the sum of others, on the items that all cover."""
    shared = shared_items([*plus, *minus])
    added, taken = ([estimate(metric, outcome, shared) for outcome in side] for side in (plus, minus))
    return functools.reduce(operator.add, added) - functools.reduce(operator.add, taken)


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """Over benchmarks. They are resampled apart, and the pairs or words that they share are seen in `members`."""
    if not estimates:
        return Estimate(np.full(1 + RESAMPLES, np.nan), np.zeros(0), np.zeros((0, 2), np.uint64))
    draws = [np.append(each.value, np.roll(each.draws[1:], shift)) for shift, each in enumerate(estimates)]
    influence = np.concatenate([each.influence for each in estimates]) / len(estimates)
    members = np.vstack([each.members for each in estimates])
    return Estimate(np.mean(draws, axis=0), influence, members, all(each.ranked for each in estimates))


def gap_interval(gap: Estimate, stretch: float = 1) -> list[float]:
    """The gap and the ends of its 95% interval. A `stretch` above 1 allows for other comparisons."""
    reach = stretch * _reach(gap, heavy_tails=not gap.ranked) * _spread(gap.draws)
    return [gap.value, gap.value - reach, gap.value + reach]


def score_interval(metric: str, outcome: Outcome, items: np.ndarray, score: Estimate) -> list[float]:
    """The score and the ends of its 95% interval, which stay within what the metric can be."""
    if np.isnan(score.value):
        return [np.nan] * 3
    if metric in CORRELATIONS:
        return [score.value, *_fisher(score)]
    return [score.value, *_wilson(score.value, _worth_in_trials(metric, outcome, items, score))]


def _fisher(score: Estimate) -> np.ndarray:
    """On Fisher's scale, where the noise of a correlation is nearly normal."""
    units = len(score.influence)
    if units <= _FEWEST_FOR_A_CORRELATION:
        return np.array([-1.0, 1.0])
    highest = 1 - 6 / (units**3 - units)  # half way from a perfect ranking to one with a single swap
    draws = np.arctanh(score.draws.clip(-highest, highest))
    reach = _reach(score, heavy_tails=not score.ranked) * _spread(draws)
    if abs(score.value) > highest:  # every resample is perfect too, and shows no noise
        reach = NORMAL_REACH / np.sqrt(units - 3)
    low, high = np.tanh([draws[0] - reach, draws[0] + reach])
    return np.array([min(low, score.value), max(high, score.value)])


def _worth_in_trials(metric: str, outcome: Outcome, items: np.ndarray, score: Estimate) -> float:
    """How many tosses of a coin would give a share with this score's noise (Korn and Graubard 1998)."""
    predicted, gold = outcome.predicted[items], outcome.gold[items]
    if 1e-9 < score.value < 1 - 1e-9:
        widening = _reach(score, heavy_tails=False) / NORMAL_REACH
        if metric == "auc":  # whose variance rests on the rarer class
            widening *= special.stdtrit(min(gold.sum(), (1 - gold).sum()), 0.975) / NORMAL_REACH
        variance = (np.sum(score.influence**2) + outcome.luck) * widening**2
        return score.value * (1 - score.value) / variance if variance > 1e-18 else np.inf
    # A score of 0 or 1 shows no noise. Count the units that could have told otherwise, and suppose the worst of
    # those that share members.
    share = 1.0
    if metric == "f1":
        share = np.mean(predicted + gold > 0)
    if metric == "auc":
        share = min(gold.mean(), 1 - gold.mean())
    sizes = np.unique(score.members[score.members > 0], return_counts=True)[1]
    units = len(score.influence)
    return share * units / (1 + np.sum(sizes * (sizes - 1)) / (2 * units))


def _wilson(share: float, trials: float) -> list[float]:
    pull = NORMAL_REACH**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(max(0, pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    return [min(share, max(0.0, centre - reach)), max(share, min(1.0, centre + reach))]


def _spread(draws: np.ndarray) -> float:
    defined = draws[1:][~np.isnan(draws[1:])]
    return float(defined.std()) if len(defined) else np.nan


def _reach(found: Estimate, heavy_tails: bool) -> float:
    """How many of the bootstrap's standard errors a 95% interval reaches to either side."""
    units = len(found.influence)
    own = found.influence**2
    if units < 2 or own.sum() < 1e-24:
        return NORMAL_REACH
    shared = _shared_variance(found)
    if shared.sum() <= 0:
        shared = np.zeros(1)
    variance = own.sum() + shared.sum()
    # Satterthwaite's degrees of freedom: the fewer terms carry the variance, the less sure it is.
    wobble = len(shared) * shared.var() + (units * own.var() if heavy_tails else 0)
    freedom = np.clip(2 * variance**2 / wobble if wobble else np.inf, 1, units - 1)
    return special.stdtrit(freedom, 0.975) * np.sqrt(variance / own.sum() * units / (units - 1))


def _shared_variance(found: Estimate) -> np.ndarray:
    """For each member, the covariance of the units that have it (Aronow, Samii and Assenova 2015)."""
    has_members = found.members.any(axis=1)
    if not has_members.any():
        return np.zeros(1)
    names, numbers = np.unique(found.members[has_members], return_inverse=True)
    numbers = np.sort(numbers.reshape(-1, 2), axis=1)
    # A pair that is there twice, in two benchmarks or in both orders, counts as one.
    pairs, pair_of = np.unique(numbers @ [len(names), 1], return_inverse=True)
    of_pairs = np.bincount(pair_of, found.influence[has_members])
    repeated = np.sum(of_pairs**2) - np.sum(found.influence[has_members] ** 2)

    first, second = np.divmod(pairs, len(names))
    member_of = np.concatenate([first, second[first != second]])
    influence = np.concatenate([of_pairs, of_pairs[first != second]])
    products = np.bincount(member_of, influence) ** 2 - np.bincount(member_of, influence**2)
    # A member pulls the score its own way, and so hides part of its effect. One that is in most pairs is no sample.
    leverage = np.bincount(member_of) / len(pairs)
    products = np.where(leverage <= 0.5, products / (1 - leverage.clip(max=0.5)) ** 2, 0)
    return products + repeated / len(products)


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


def _highest(scores: Mapping[Any, Estimate]) -> Any:
    return max(scores, key=lambda name: np.nan_to_num(scores[name].value, nan=-np.inf))


def paired_tests(
    scores: Mapping[Any, Estimate], tracks: Mapping[Any, str], against: Hashable | None, enough: bool
) -> dict[Any, list[Any]]:
    """For each model: its score, its gap to `against` or to its track's best, the gap's interval, and the verdict.

    Last comes whether it is clearly ahead of the best baseline, or None if no baseline has a score. Baselines have no
    entry in `tracks`. They are rivals in every track, and get their own verdict in the first.
    """
    baselines = {name: score for name, score in scores.items() if name not in tracks and not np.isnan(score.value)}
    first_track = min(tracks.values(), key=TRACKS.index, default=TEXT)
    results = {}
    for track in {first_track, *tracks.values()}:
        rivals = {name: score for name, score in scores.items() if tracks.get(name, track) == track}
        if against is None:
            reference = _highest(rivals)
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
                results[name] = [scores[name].value, *gap, found, _beats(scores[name], baselines, enough)]
    return {name: results[name] for name in scores}


def _beats(score: Estimate, baselines: Mapping[Any, Estimate], enough: bool) -> bool | None:
    if not baselines:
        return None
    return enough and verdict(*gap_interval(score - baselines[_highest(baselines)])) == "better"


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
