"""The exercises of the appendix on senses and change."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from ...analysis.uses import uses
from ...machine.downloads import nltk_corpus
from ...machine.errors import InputError, blaming, brief
from ...vectors.lookup import unit
from ..exercises import Built, Exercise, Number, Scored
from .contest import Function


def _uses_of_hard() -> pd.DataFrame:
    """As many of each of Senseval's three senses, from texts that have the word once."""
    rows = []
    for each in nltk_corpus("senseval").instances("hard.pos"):
        words = [token[0].lower() for token in each.context if isinstance(token, tuple)]
        places = [at for at, word in enumerate(words) if word in ("hard", "harder", "hardest")]
        if len(places) == 1:
            rows.append({"words": words, "at": places[0], "sense": each.senses[0]})
    return pd.DataFrame(rows).groupby("sense").sample(300, random_state=0)


def _accuracy(vectors: np.ndarray, senses: pd.Series) -> float:
    return cross_val_score(LogisticRegression(C=10, max_iter=1000), vectors, senses.to_numpy(), cv=5).mean()


def _is_finite(values: Any) -> bool:
    return np.asarray(values).dtype.kind in "biuf" and bool(np.isfinite(values).all())


def _use(use: Function, _: Any) -> Scored:
    table = _uses_of_hard()
    results = []
    for words, at in zip(table["words"], table["at"], strict=True):
        with blaming("function", use, (words, at)):
            results.append(use(list(words), at))
        if np.ndim(results[-1]) != 1 or len(results[-1]) != len(results[0]) or not _is_finite(results[-1]):
            raise InputError(
                f"It should return a vector of one size, but for {brief(words)} it gave {brief(results[-1])}."
            )
    own = np.array(results, float)
    if (own == own[0]).all():
        raise InputError("It gives every use the same vector, so there is nothing to learn from.")
    rival = uses(table["words"].str.join(" "), ["hard", "harder", "hardest"]).drop_duplicates("row")
    return Scored(
        _accuracy(unit(own), table["sense"]),
        _accuracy(np.stack(rival["vector"].tolist()), table["sense"][rival["row"]]),
    )


EXERCISES: dict[str, Exercise] = {
    "purity": Number(
        0.75,
        "Each cluster is credited with its commonest sense, even if another cluster has the same one.",
        {
            0.65: "Both clusters may count the same sense: take the larger number in each.",
            0.5: "That is the first cluster alone: add the second's commonest sense.",
            0.73: "That is the mean of the two clusters' purities. Count uses, so that a large cluster weighs more.",
        },
    ),
    "beyond by chance": Number(
        100,
        "`beyond` is a rank among words, and not a test.",
        {
            0: "Even when nothing differs, some words come first.",
            1900: "Those are the words below 95%.",
            5: "That is the percentage: give the number of words.",
        },
        decimals=0,
    ),
    "use": Built(
        _use,
        "Accuracy",
        "w2s.uses",
        "An adjective belongs to the word that follows it, however common that word is.",
        "Check that the place is inside the sentence, and that wiki has the word",
    ),
}
