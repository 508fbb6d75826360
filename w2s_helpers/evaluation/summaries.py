"""Scores and benchmarks in the shapes that a reader wants: wide tables and plain sentences."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from ..corpora.corpus import Corpus
from ..errors import InputError
from .benchmark import Benchmark, Outcome, Scorable
from .gaps import difference, gap_table, spelled
from .pair_tasks import LabelledPairs, threshold_of
from .scoring import BASELINE

THESIS_THRESHOLDS = (0.69, 0.79, 0.89)


def wide(
    scores: pd.DataFrame, rows: str | Sequence[str] = "model", columns: str | Sequence[str] = "benchmark"
) -> pd.DataFrame:
    """Each score as "0.72 [0.64, 0.79] 98%": its interval, then its coverage. A star marks a best or a tie with it."""
    rows, columns = ([names] if isinstance(names, str) else list(names) for names in (rows, columns))
    starred = ("best", "tied") if "best" in set(scores.get("verdict", ())) else ()
    cells = [
        f"{row.score:.3f} [{row.low:.2f}, {row.high:.2f}] {row.scored * 100 // row.total}%"
        + " *" * (getattr(row, "verdict", "") in starred)
        if pd.notna(row.score)
        else f"{row.scored} of {row.total} scored"
        for row in scores.itertuples()
    ]
    keys = scores[rows + columns].astype(object).fillna("").map(lambda key: f"{key:,}" if isinstance(key, int) else key)
    keys[columns] = keys[columns].replace("", "none")  # a column needs a heading
    table = keys.assign(cell=cells).drop_duplicates(rows + columns)
    return table.pivot_table("cell", rows, columns, "first", sort=False).fillna("")


def summary(scores: pd.DataFrame) -> list[str]:
    """A sentence for each benchmark and metric in `compare`'s rows: who leads, and who cannot be told from them."""
    sentences = []
    for (benchmark, metric), rows in scores.groupby(["benchmark", "metric"], sort=False):
        composed = (rows["composition"] != "") & rows["model"].duplicated(keep=False)
        names = rows["model"].astype(str) + (" with " + rows["composition"]).where(composed, "")
        names = names.mask(rows["recipe"] == BASELINE, "the baseline '" + names + "'")
        if not (leads := rows["verdict"] == "best").any():
            sentences.append(f"On {benchmark}, the models share too few items to be compared.")
            continue
        leader, tied = rows[leads].iloc[0], names[rows["verdict"] == "tied"].tolist()
        others = ("; " if "," in "".join(tied) else ", ").join(tied[:4]) + (
            f" and {len(tied) - 4} more" if len(tied) > 4 else ""
        )
        sentences.append(
            f"On {benchmark}, {names[leads].iloc[0]} leads ({metric} {leader['shared_score']:.3f} on"
            f" {leader['shared']:,} shared items)"
            + (f", but a paired test cannot tell it from {others}." if tied else ", and a paired test confirms it.")
        )
    return sentences


def coverage(
    corpus: Corpus, benchmarks: Iterable[Benchmark], min_counts: Sequence[int], lowercase: bool = True
) -> pd.DataFrame:
    """The share of each benchmark's items whose words all occur at least so many times."""
    counts, shares = corpus.counts(lowercase), {}
    for benchmark in benchmarks:
        texts = benchmark.items.filter(["first", "second", "word", "argument", *"abcd"]).agg(" ".join, axis=1)
        words = (texts.str.lower() if lowercase else texts).str.findall(r"\w+").explode()
        rarest = words.map(counts).fillna(0).groupby(level=0).min()
        shares[benchmark.name] = [(rarest >= least).mean() for least in min_counts]
    return pd.DataFrame(shares, pd.Index(min_counts, name="minimum count"))


def thresholds(models: Mapping[str, Scorable], benchmark: Benchmark) -> pd.DataFrame:
    """Test precision, recall, F1 and accuracy under two ways of choosing a threshold on the training pairs.

    The thesis takes the best of its three by F1. A search takes the best of all by accuracy. The last column
    is the paired gap in F1 to always saying yes.
    """
    if not isinstance(benchmark, LabelledPairs) or benchmark.train is None:
        raise InputError(f"The benchmark {benchmark.name} has no labelled training pairs to choose a threshold on.")
    rows, train = [], benchmark.train
    for name, model in models.items():
        on_train, on_test = benchmark.train_and_test(model, train, benchmark.items)
        test = benchmark.items.assign(similarity=on_test).dropna(subset="similarity")
        thesis = max(THESIS_THRESHOLDS, key=lambda cut: f1_score(train["gold"], on_train > cut))
        for way, cut in (("thesis's three", thesis), ("searched", threshold_of(model, on_train, train))):
            gold, said = test["gold"], test["similarity"] > cut
            rows.append((name, way, cut, *_detection(gold, said), len(test), _lead_over_yes(gold, said)))
    gold = benchmark.items["gold"]
    rows.append(("always yes", "", np.nan, *_detection(gold, np.ones(len(gold))), len(gold), ""))
    columns = ["model", "choice", "threshold", "precision", "recall", "f1", "accuracy", "scored", "f1 less always yes"]
    return pd.DataFrame(rows, columns=columns).set_index(["model", "choice"])


def _lead_over_yes(gold: pd.Series, said: pd.Series) -> str:
    ours, yes = (Outcome(np.asarray(answers, float), gold.to_numpy(float)) for answers in (said, np.ones(len(gold))))
    return spelled(gap_table({"": difference("f1", [ours], [yes])}).iloc[0])


def _detection(gold: pd.Series, said: pd.Series | np.ndarray) -> tuple[float, ...]:
    measures = precision_recall_fscore_support(gold, said, average="binary", zero_division=0)[:3]
    return *measures, accuracy_score(gold, said)
