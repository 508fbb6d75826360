"""Charts of tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from ..scoring.comparing import BASELINE, PAIRED, SCORE
from ..scoring.summaries import labels as labels_of
from .style import GREY, OTHERS, canvas, colours, legend, line_styles, picture, short_number, styled

_METRICS = {"spearman": "Spearman's ρ", "pearson": "Pearson's r", "f1": "F1", "auc": "AUC"}
_MOST_COLUMNS = 4


def _panels(
    table: pd.DataFrame, title: str, height: float, ax: Any, **sharing: bool
) -> list[tuple[Axes, pd.DataFrame, str]]:
    """A panel for each benchmark and metric, with its rows and the name of its metric."""
    groups = list(table.groupby(["benchmark", "metric"], sort=False))
    rows = -(-len(groups) // _MOST_COLUMNS) if ax is None else 1
    columns = -(-len(groups) // rows)
    axes = canvas(title, max(7, 2 + 2.3 * columns), 0.4 + height * rows, ax, rows, columns, **sharing).ravel()
    for unused in axes[len(groups) :]:
        unused.remove()
    for ax, ((benchmark, _), _) in zip(axes, groups, strict=False):
        ax.set_title(ax.get_title() or benchmark)
    return [(ax, group, _METRICS.get(metric, metric)) for ax, ((_, metric), group) in zip(axes, groups, strict=False)]


def _nothing(title: str) -> Figure:
    figure = picture(title, 7, 1)
    figure.text(0.5, 0.3, "There are no scores to show.", color=GREY, ha="center")
    return figure


@styled
def scores(table: pd.DataFrame, title: str, *, ax: Any = None) -> Figure:
    """`compare`'s rows as dots with their intervals. Baselines are grey."""
    if table.empty:
        return _nothing(title)
    table = table.reset_index(drop=True)
    table["label"] = labels_of(table)
    if "track" in table and table["track"].nunique() > 1:
        table["label"] += (" (" + table["track"] + ")").where(table["recipe"] != BASELINE, "")
    labels = (
        table.sort_values("recipe", key=lambda recipe: recipe == BASELINE, kind="stable")["label"].unique().tolist()
    )
    palette = colours(table["model"].unique())
    panels = _panels(table, title, 0.9 + 0.24 * len(labels), ax, sharey=True)
    for ax, rows, metric in panels:
        for row in rows.itertuples():
            colour, place = GREY if row.recipe == BASELINE else palette[row.model], labels.index(row.label)
            ax.plot([row.low, row.high], [place, place], color=colour, linewidth=2, alpha=0.6)
            ax.plot(row.score, place, "o", color=colour, fillstyle="none" if row.recipe == BASELINE else "full")
        ax.set(
            xlabel=f"{metric}, 95% interval",
            yticks=range(len(labels)),
            yticklabels=labels,
            ylim=(len(labels) - 0.4, -0.6),
        )
        ax.xaxis.set_major_locator(MaxNLocator(4))
    return panels[0][0].figure  # type: ignore[return-value]


@styled
def curves(
    table: pd.DataFrame, title: str, x: str = "words", label: str = "words of text", *, ax: Any = None
) -> Figure:
    """Score against a column such as the corpus's size, with a line and a band for each model.

    The band is the 95% interval. Where a point was run with several seeds, the line is their mean and the band
    their range.
    """
    if table.empty:
        return _nothing(title)
    table = table.reset_index(drop=True)
    models = table[table["recipe"] != BASELINE]
    # A sweep over `words` also has the sizes that were asked for.
    same_line = [
        x,
        "seed",
        "run",
        *["grid_words", "corpus", "grid_corpus"] * (x == "words"),
        *["words"] * (x == "grid_words"),
    ]
    one_each = models.drop(columns=same_line, errors="ignore").drop(columns=SCORE[2:] + PAIRED, errors="ignore")
    distinct = one_each.drop_duplicates()
    models = models.assign(line=one_each.merge(distinct.assign(line=labels_of(distinct)), "left")["line"].to_numpy())
    styles, panels = line_styles(models["line"].unique()), _panels(table, title, 3.4, ax)
    ticks, seeded = sorted(set(models[x].astype(float))), False
    for ax, rows, metric in panels:
        own = models.loc[models.index.intersection(rows.index)].astype({x: float})
        for name, style in styles.items():
            points = own[own["line"] == name].groupby(x)
            several = points["score"].nunique() > 1
            low, high = (
                points["score"].min().where(several, points["low"].min()),
                points["score"].max().where(several, points["high"].max()),
            )
            ax.plot(points["score"].mean(), label=name, **style)
            ax.fill_between(
                low.index, low, high, color=style["color"], alpha=0.15 if several.any() else 0.06, linewidth=0
            )
            seeded |= several.any()
        for row in rows[rows["recipe"] == BASELINE].drop_duplicates("model").itertuples():
            ax.axhline(row.score, color=GREY, linestyle=":", label=f"{row.model} (baseline)")
        ax.set(xscale="log" if min(ticks, default=0) > 0 else "linear", xlabel=label, ylabel=metric)
        ax.set_xticks(ticks, [short_number(float(f"{tick:.2g}") if tick >= 1000 else tick) for tick in ticks])
        ax.xaxis.set_minor_locator(NullLocator())
    note = "Lines are means over seeds, and bands their range." if seeded else None
    legend(panels[0][0], "outside lower center", ncols=4, title=note)
    return panels[0][0].figure  # type: ignore[return-value]


@styled
def lines(table: pd.DataFrame, title: str, ylabel: str, log: str = "", *, ax: Any = None) -> Figure:
    """A line for each column, against the index. `log` holds "x", "y", both or neither."""
    ax = canvas(title, 7, 3.6, ax).item()
    for name, style in line_styles(table.columns).items():
        if len(table) >= 30:
            del style["marker"]
        ax.plot(table[name].dropna(), label=name, **style)
    if pd.api.types.is_integer_dtype(table.index):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    for letter in log:
        ax.set(**{f"{letter}scale": "log"})
        getattr(ax, f"{letter}axis").set_major_formatter(short_number)
        getattr(ax, f"{letter}axis").set_minor_locator(NullLocator())
    ax.set(xlabel=table.index.name, ylabel=ylabel)
    legend(ax)
    return ax.figure


@styled
def bars(values: pd.Series | pd.DataFrame, title: str, xlabel: str, *, ax: Any = None) -> Figure:
    """A bar for each row. The columns of a table are stacked."""
    ax = canvas(title, 7.5, 1.3 + 0.28 * len(values), ax).item()
    places = np.arange(len(values))
    if isinstance(values, pd.Series):
        drawn = ax.barh(places, values, color=list(colours(values.index).values()))
        ax.bar_label(drawn, [f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in values], padding=3)
        ax.margins(x=0.1)
    else:
        starts = values.cumsum(axis=1) - values
        for name, colour in colours(values.columns).items():
            ax.barh(places, values[name], left=starts[name], color=colour, label=name)
        legend(ax)
    ax.set(xlabel=xlabel, yticks=places, yticklabels=values.index.map(str), ylim=(len(values) - 0.4, -0.6))
    ax.grid(axis="y", visible=False)
    return ax.figure


@styled
def heatmap(table: pd.DataFrame, title: str, label: str, *, ax: Any = None) -> Figure:
    """A table with its cells shaded. `label` names what the numbers are."""
    rows, columns = table.shape
    cell = min(0.55, 11 / max(rows, columns, 1))
    ax = canvas(title, max(6.5, 2.6 + cell * columns), 1.9 + 0.75 * cell * rows, ax).item()
    whole = bool((table == table.round()).all(axis=None))
    options = {
        "annot": cell > 0.45,
        "fmt": ".0f" if whole else ".2f",
        "xticklabels": True,
        "yticklabels": True,
    }
    sns.heatmap(table, ax=ax, cmap="Blues", linewidths=0.5, cbar_kws={"label": label}, **options)
    ax.set_xticklabels(ax.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
    ax.tick_params(axis="y", rotation=0)
    return ax.figure


@styled
def neighbours(table: pd.DataFrame, title: str, *, ax: Any = None) -> Figure:
    """The rows of `w2s.neighbours`, with a panel for each word under each model."""
    words, palette = table["word"].unique(), colours(table["model"].unique())
    height = 0.35 + 0.17 * table["rank"].max() if len(table) else 1
    size = max(7, 0.5 + 1.6 * len(palette)), 1.1 + height * len(words)
    axes = canvas(title, *size, ax, max(len(words), 1), max(len(palette), 1), sharex=True)
    for row, word in zip(axes, words, strict=False):
        for ax, (model, colour) in zip(row, palette.items(), strict=True):
            near = table[(table["word"] == word) & (table["model"] == model)]
            ax.barh(near["rank"], near["cosine"], color=colour, alpha=0.3)
            for rank, neighbour in zip(near["rank"], near["neighbour"], strict=True):
                ax.text(0.03, rank, neighbour, va="center", clip_on=True)
            if near.empty:
                ax.text(0.5, 0.5, "no vector", color=GREY, style="italic", ha="center", transform=ax.transAxes)
            ax.set(
                yticks=[],
                xticks=[0, 0.5, 1],
                xticklabels=["0", ".5", "1"],
                xlim=(0, 1),
                ylim=(table["rank"].max() + 0.6, 0.4),
            )
            ax.set_title(model if word == words[0] else "")
            ax.grid(False)
        row[0].set_ylabel(word, fontweight="bold")
    axes[-1, axes.shape[1] // 2].set_xlabel("cosine with the word on the left")
    return axes[0, 0].figure


@styled
def similarities(verdicts: pd.DataFrame, title: str, names: Sequence[str] = ("no", "yes"), *, ax: Any = None) -> Figure:
    """How far a threshold can part the two classes, from a labelled benchmark's `verdicts`."""
    ax = canvas(title, 7, 3.3, ax).item()
    edges = np.histogram_bin_edges(verdicts["similarity"].dropna(), 25).tolist()
    classes = [verdicts.loc[verdicts["gold"] == gold, "similarity"].dropna() for gold in (0, 1)]
    _, _, drawn = ax.hist(classes, edges, color=OTHERS[1::-1], rwidth=0.9, linewidth=0)  # side by side in each bin
    for container, name in zip(drawn, names, strict=True):
        container.set_label(name)
    ax.axvline(max(edges[0], verdicts["threshold"].median()), color="black", linestyle="--", label="threshold")
    ax.set(xlabel="similarity", ylabel="pairs")
    legend(ax)
    return ax.figure
