"""A small paraphrase task that needs no download. Its pairs come in kinds, so it shows what a detector misses."""

from pathlib import Path

import pandas as pd


def everyday_pairs() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The test pairs and the training pairs. No sentence is in both."""
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()[1:]
    return _paired(lines[1::2]), _paired(lines[::2])


def _paired(lines: list[str]) -> pd.DataFrame:
    entries, rows = [line.split(" | ") for line in lines], []
    for at, (sentence, reworded, reordered, related, changed, change) in enumerate(entries):
        rows += [
            (sentence, reworded, 1.0, "other words"),
            (sentence, reordered, 1.0, "other order"),
            (sentence, entries[at - 1][0], 0.0, "unrelated"),
            (sentence, related, 0.0, "same topic"),
            (sentence, changed, 0.0, change),
        ]
    return pd.DataFrame(rows, columns=["first", "second", "gold", "part"])
