"""Scores and benchmarks in the shapes that a reader wants: wide tables and plain sentences."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from ..corpora.corpus import Corpus
from ..corpora.tokens import is_word, lower_for, tokens_of
from ..machine.errors import InputError
from .benchmark import Benchmark, Outcome, Scorable
from .compare import PAIRED, SCORE, difference, gap_table, spelled
from .models import BASELINE, ORIGIN, TRANSDUCTIVE, entered
from .pair_tasks import LabelledPairs, threshold_of

THESIS_THRESHOLDS = (0.69, 0.79, 0.89)


def telling_apart(scores: pd.DataFrame, keys: list[str], ignore: Sequence[str] = ()) -> list[str]:
    """The further columns that it takes to keep apart the rows which agree in `keys`."""
    measured = {*SCORE[2:], *PAIRED, *keys, *ignore}
    others = [name for name in scores if name not in {*ORIGIN, *SCORE, "run"}]
    found: list[str] = []
    for name in ["metric", "benchmark", "model", "composition", "recipe", "corpus", "words", *others, "run"]:
        if name in scores and name not in measured:
            groups = scores.groupby(keys + found, dropna=False)[name]
            found += [name] * bool((groups.nunique(dropna=False) > 1).any())
    return found


def _has_tracks(scores: pd.DataFrame) -> bool:
    return "track" in scores and scores["track"].nunique() > 1


def _cell(row: Any, starred: Sequence[str], shows_composition: bool) -> str:
    if pd.isna(row.score):
        return f"{row.scored} of {row.total} scored"
    interval = "" if pd.isna(row.low) else f" [{row.low:.2f}, {row.high:.2f}]"
    cell = f"{row.score:.3f}{interval} {row.scored * 100 // row.total or '<1'}%"
    cell += f", {TRANSDUCTIVE}" * (TRANSDUCTIVE in str(getattr(row, "composition", "")) and not shows_composition)
    return cell + " *" * (getattr(row, "verdict", "") in starred)


def wide(
    scores: pd.DataFrame, rows: str | Sequence[str] = "model", columns: str | Sequence[str] = "benchmark"
) -> pd.DataFrame:
    """Each score as "0.72 [0.64, 0.79] 98%": its interval, then its coverage. A star marks a best or a tie with it.

    No score is dropped: where several would share a cell, the table gains the headings that tell them apart.

    `scores` are `compare`'s rows. `rows` and `columns` name those of their columns that head the table.

    Example:
        w2s.tables.wide(w2s.compare(models, ["simlex999", "wordsim353"]))
    """
    rows, columns = ([names] if isinstance(names, str) else list(names) for names in (rows, columns))
    starred = ("best", "tied") if "best" in set(scores.get("verdict", ())) else ()
    if _has_tracks(scores) and "track" not in rows + columns:
        rows.insert(0, "track")
    for name in telling_apart(scores, rows + columns):
        (columns if name in ("metric", "benchmark") else rows).append(name)
    keys = scores[rows + columns].astype(object).fillna("").map(lambda key: f"{key:,}" if isinstance(key, int) else key)
    keys[columns] = keys[columns].replace("", "none")  # a column needs a heading
    table = keys.assign(cell=[_cell(row, starred, "composition" in keys) for row in scores.itertuples()])
    table = table.drop_duplicates()
    if table.duplicated(rows + columns).any():
        table["repeat"] = table.groupby(rows + columns).cumcount().to_numpy() + 1
        rows.append("repeat")
    return table.pivot_table("cell", rows, columns, "first", sort=False).fillna("")


def with_star_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Stars rest on the items that all models cover. Where those give other scores, they get a column of their own."""
    if "shared_score" not in scores:
        return scores
    parts = []
    for _, rows in scores.groupby(["benchmark", "metric"], sort=False):
        starred = rows["verdict"].isin(["best", "tied"])
        parts.append(rows)
        if (rows["score"] - rows["shared_score"]).abs().max() > 0.005 and (
            rows["score"][starred].min() < rows["score"][~starred].max()
        ):
            shared = {"score": rows["shared_score"], "scored": rows["shared"], "low": np.nan, "high": np.nan}
            parts.append(rows.assign(**shared, benchmark=rows["benchmark"] + ", shared items"))
    return pd.concat(parts) if parts else scores


def labels(rows: pd.DataFrame) -> pd.Series:
    """Each row's model, with whatever else tells it from the other rows of its benchmark and metric."""
    keys = ["benchmark", "metric", "model"]
    more = rows[telling_apart(rows, keys)].astype(object).fillna("")
    details = [
        ", ".join(
            str(value) if name in ("composition", "recipe", "corpus") else f"{name} {value}"
            for name, value in row.items()
            if value != ""
        )
        for row in more.to_dict("records")
    ] or [""] * len(rows)
    needed = rows.duplicated(keys, keep=False) | rows["composition"].astype(str).str.contains(TRANSDUCTIVE)
    details = pd.Series(details, rows.index, object).mask(
        lambda found: found == "", rows["composition"].fillna("").to_numpy()
    )
    return rows["model"].astype(str) + np.where(needed.to_numpy() & (details != "").to_numpy(), ": " + details, "")


def summary(scores: pd.DataFrame) -> list[str]:
    """A sentence for each benchmark and metric in `compare`'s rows: who leads, and who cannot be told from them.

    Those rows are `scores`.

    Example:
        w2s.tables.summary(w2s.compare(models, "simlex999"))
    """
    sentences = []
    keys = ["benchmark", "metric", *["track"] * _has_tracks(scores)]
    for (benchmark, metric, *track), rows in scores.groupby(keys, sort=False):
        rows, benchmark = rows.reset_index(drop=True), benchmark + "".join(f" ({name})" for name in track)
        names = labels(rows).str.replace(": ", " with ", n=1).str.replace(f"with {TRANSDUCTIVE}", f"({TRANSDUCTIVE})")
        names = names.mask(rows["recipe"] == BASELINE, "the baseline '" + names + "'")
        if "verdict" not in rows and rows["score"].notna().any():  # rows of scores.csv, from several comparisons
            best = rows["score"].idxmax()
            sentences.append(
                f"On {benchmark}, {names[best]} has the highest {metric} ({rows['score'][best]:.3f}). These rows"
                " hold no paired test: `compare` makes one."
            )
        elif track and "verdict" in rows and rows["verdict"].isin(["tied", "worse"]).all():
            sentences.append(f"On {benchmark}, no model is ahead of the baselines.")
        elif "verdict" not in rows or not (leads := rows["verdict"] == "best").any():
            sentences.append(f"On {benchmark}, the models share too few items to be compared.")
        else:
            leader, tied = rows[leads].iloc[0], names[rows["verdict"] == "tied"].tolist()
            others = ("; " if "," in "".join(tied) else ", ").join(tied[:4]) + f" and {len(tied) - 4} more" * (
                len(tied) > 4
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
    """The share of each benchmark's items whose words all occur at least so many times.

    There is a row for each of `min_counts` in the `corpus`, and a column for each of the `benchmarks`. With
    `lowercase`, case is ignored.

    Example:
        w2s.tables.coverage(w2s.load_corpus("brown"), [w2s.load_benchmark("simlex999")], [1, 10, 100])
    """
    counts, shares = corpus.counts(lowercase).to_dict(), {}
    lower = lower_for(corpus.pipeline) if lowercase else str

    def least_count(text: str) -> int:
        words = filter(is_word, tokens_of(text, corpus.pipeline))
        return min((counts.get(lower(word), 0) for word in words), default=0)

    for benchmark in benchmarks:
        texts = benchmark.items.filter(["first", "second", "word", "argument", *"abcd"]).to_numpy()
        fewest = {text: least_count(text) for text in set(texts.ravel())}
        rarest = np.array([min(map(fewest.__getitem__, row)) for row in texts])
        shares[benchmark.name] = [(rarest >= least).mean() for least in min_counts]
    return pd.DataFrame(shares, pd.Index(min_counts, name="minimum count"))


def thresholds(models: Mapping[str, Scorable], benchmark: Benchmark) -> pd.DataFrame:
    """Test precision, recall, F1 and accuracy under two ways of choosing a threshold on the training pairs.

    The thesis takes the best of its three by F1. A search takes the best of all by accuracy. The last column
    is the paired gap in F1 to always saying yes.

    `models` are by name, and the `benchmark` has labelled pairs.

    Example:
        w2s.tables.thresholds({"wiki": w2s.load_vectors("wiki")}, w2s.load_benchmark("msrp"))
    """
    if not isinstance(benchmark, LabelledPairs) or benchmark.train is None:
        raise InputError(f"The benchmark {benchmark.name} has no labelled training pairs to choose a threshold on.")
    rows, train = [], benchmark.train
    for name, model in models.items():
        on_train, on_test = benchmark.train_and_test(entered(model, benchmark), train, benchmark.items)
        test = benchmark.items.assign(similarity=on_test).dropna(subset="similarity")
        thesis = max(THESIS_THRESHOLDS, key=lambda cut: f1_score(train["gold"], on_train > cut))
        for way, cut in (("thesis's three", thesis), ("searched", threshold_of(model, on_train, train))):
            gold, said = test["gold"], test["similarity"] > cut
            rows.append((name, way, cut, *_detection(gold, said), len(test), _lead_over_yes(gold, said)))
    gold = benchmark.items["gold"]
    for name, answer in benchmark.constant_answers().items():
        rows.append((name, "", np.nan, *_detection(gold, np.full(len(gold), answer)), len(gold), ""))
    columns = ["model", "choice", "threshold", "precision", "recall", "f1", "accuracy", "scored", "f1 less always yes"]
    return pd.DataFrame(rows, columns=columns).set_index(["model", "choice"])


def _lead_over_yes(gold: pd.Series, said: pd.Series) -> str:
    ours, yes = (Outcome(np.asarray(answers, float), gold.to_numpy(float)) for answers in (said, np.ones(len(gold))))
    return spelled(gap_table({"": difference("f1", [ours], [yes])}).iloc[0])


def _detection(gold: pd.Series, said: pd.Series | np.ndarray) -> tuple[float, ...]:
    measures = precision_recall_fscore_support(gold, said, average="binary", zero_division=0)[:3]
    return *measures, accuracy_score(gold, said)
