"""What the abstract and the conclusion of Hashempour (2018) claim, and a verdict on each from a run's evidence."""

from collections.abc import Mapping

import pandas as pd

from ..evaluation.compare import spelled
from ..machine.errors import choose

# Each claim with the thesis's own figure for it.
_CLAIMS = {
    "Dependencies give functional similarity": "by inspection (Table 5.1)",
    "Wider windows give less of it": "by inspection (Table 5.1)",
    "More text gives better vectors": "BOW2 goes from .69 to .79 on WordSim353-Sim (Tables 5.3, 5.5)",
    "DEPS needs the most text": "from 100M to 600M words it gains .05 there, and BOW2 .10 (Tables 5.3 to 5.5)",
    "FastText needs the least text": "at 100M words it ties with BOW2 there, at .69 (Table 5.3)",
    "FastText depends least on size": "not measured",
    "BOW is the fastest to build": "BOW5 took 8 hours, FastText 3 days, and parsing 6 days",
    "FastText slows as its window grows": "no figure",
    "Averaging beats multiplying on phrases": ".48 against .35 (Table 5.6)",
    "Averaging beats concatenating on phrases": ".48 against .46 (Table 5.6)",
    "Averaging is blind to word order": "by example",
    "Averaging beats multiplying on sentences": "not measured",
    "Averaging beats concatenating on sentences": "not measured",
    "Averaging detects paraphrases well": "F1 .80 to .81 (Table 5.9)",
    "FastText is best for paraphrases": "F1 .81 against .80 (Table 5.9)",
    "FastText is best for them with little text": "F1 .81 from 600M words, and .80 from far more (Tables 5.8, 5.9)",
}
_VERDICTS = {"better": "confirmed", "worse": "not confirmed", "tied": "undecided", "untested": "undecided"}


def claims(evidence: Mapping[str, tuple[str, pd.Series | float]]) -> pd.DataFrame:
    """For each claim, give what was measured and the result: a row of `gap`, which is above zero if the claim holds.

    A claim about time takes a ratio instead, which is above one if it holds.

    `evidence` maps each claim to those two.

    Example:
        w2s.tables.claims({"BOW is the fastest to build": ("FastText's time over BOW's", 2.5)})
    """
    rows = {}
    for claim, (measure, found) in evidence.items():
        figure, verdict = _from_gap(found) if isinstance(found, pd.Series) else _from_ratio(found)
        rows[claim] = choose("claim", claim, _CLAIMS), measure, figure, _VERDICTS[verdict]
    columns = ["in the thesis", "measured here", "result", "verdict"]
    return pd.DataFrame(rows.values(), pd.Index(rows, name="claim"), columns)


def _from_gap(row: pd.Series) -> tuple[str, str]:
    return spelled(row), row["verdict"]


def _from_ratio(ratio: float) -> tuple[str, str]:
    noise = 1.2  # a single timing has no interval, and varies by up to this factor
    return f"{ratio:.1f} times", "better" if ratio > noise else "worse" if ratio < 1 / noise else "tied"
