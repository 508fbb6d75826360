"""Pairs as a curious student would type them, half of them paraphrases. They are model-written and model-labelled.

They were written without sight of `detectors.Paraphrase` or of its training pairs, so that it can fail on them.
"""

import csv
from pathlib import Path

import pandas as pd

from .pair_tasks import LabelledPairs


def plain_pairs(name: str) -> LabelledPairs:
    """The benchmark "plain-pairs-dev", or "plain-pairs-test", whose thresholds are chosen on the other half."""
    if name == "plain-pairs-dev":
        return LabelledPairs(name, _half("dev"), "sentence")
    return LabelledPairs(name, _half("test"), "sentence", _half("dev"))


def _half(which: str) -> pd.DataFrame:
    path = Path(__file__).with_name(f"plain-{which}.tsv")
    rows = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)
    return rows[["first", "second"]].assign(gold=rows["label"].astype(float), part=rows["kind"])
