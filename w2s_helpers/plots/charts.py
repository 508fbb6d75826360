"""Charts of tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from ..evaluation.compare import BASELINE, PAIRED, SCORE
from ..evaluation.summaries import labels as labels_of
from .style import (
    GREY,
    OTHERS,
    canvas,
    colours,
    legend,
    line_styles,
    measure_name,
    model_colour,
    picture,
    short_number,
    styled,
)

# A figure that is no wider than this, in inches, can still be read when it is fitted to a phone.
_WIDTH = 6.5
_MOST_COLUMNS = 3
_LONG_LABEL = 20  # characters, which leave room for one column less


def _panels(
    table: pd.DataFrame, title: str, height: float, ax: Any, most_columns: int, **sharing: bool
) -> list[tuple[Axes, pd.DataFrame, str]]:
    """A panel for each benchmark and metric, with its rows and the name of its metric."""
    groups = list(table.groupby(["benchmark", "metric"], sort=False))
    rows = -(-len(groups) // most_columns) if ax is None else 1
    columns = -(-len(groups) // rows)
    axes = canvas(title, _WIDTH, 0.4 + height * rows, ax, rows, columns, **sharing).ravel()
    for unused in axes[len(groups) :]:
        unused.remove()
    for ax, ((benchmark, _), _) in zip(axes, groups, strict=False):
        ax.set_title(ax.get_title() or benchmark)
    return [(ax, group, measure_name(metric)) for ax, ((_, metric), group) in zip(axes, groups, strict=False)]


def _nothing(title: str, why: str = "There are no scores to show.") -> Figure:
    figure = picture(title, _WIDTH, 1)
    figure.text(0.5, 0.3, why, color=GREY, ha="center")
    return figure


@styled
def scores(table: pd.DataFrame, title: str, *, ax: Any = None) -> Figure:
    """`compare`'s rows as dots with their intervals. Baselines are grey.

    `table` gets a panel for each benchmark and metric, under the `title`. `ax` is your own axes, one for each panel.

    Example:
        plots.scores(w2s.compare(models, "simlex999"), "Agreement with people")
    """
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
    most_columns = _MOST_COLUMNS if max(map(len, labels)) < _LONG_LABEL else _MOST_COLUMNS - 1
    panels = _panels(table, title, 0.9 + 0.22 * len(labels), ax, most_columns, sharey=True)
    for ax, rows, metric in panels:
        for row in rows.itertuples():
            colour = GREY if row.recipe == BASELINE else palette[row.model]
            place = labels.index(row.label)
            ax.plot([row.low, row.high], [place, place], color=colour, linewidth=2, alpha=0.6)
            ax.plot(row.score, place, "o", color=colour, fillstyle="none" if row.recipe == BASELINE else "full")
        ax.set(
            xlabel=f"{metric},\n95% interval",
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
    their range. `table` holds `compare`'s rows, `x` names its column to draw along the foot, and `label` says what
    that is. `ax` is your own axes, one for each benchmark and metric; otherwise the figure has the `title`.

    Example:
        plots.curves(pd.concat([scores_of_sample, scores_of_whole]), "Score against size")
    """
    if table.empty:
        return _nothing(title)
    table = table.reset_index(drop=True)
    models = table[table["recipe"] != BASELINE]
    # A sweep over `words` also has the sizes that were asked for.
    same_line = [x, "seed", "run"]
    if x == "words":
        same_line += ["grid_words", "corpus", "grid_corpus"]
    elif x == "grid_words":
        same_line.append("words")
    one_each = models.drop(columns=same_line, errors="ignore").drop(columns=SCORE[2:] + PAIRED, errors="ignore")
    distinct = one_each.drop_duplicates()
    models = models.assign(line=one_each.merge(distinct.assign(line=labels_of(distinct)), "left")["line"].to_numpy())
    styles = line_styles(models["line"].unique())
    panels = _panels(table, title, 2.9, ax, most_columns=2)
    ticks = sorted(set(models[x].astype(float)))
    seeded = False
    for ax, rows, metric in panels:
        own = models.loc[models.index.intersection(rows.index)].astype({x: float})
        for name, style in styles.items():
            points = own[own["line"] == name].groupby(x)
            several = points["score"].nunique() > 1
            low = points["score"].min().where(several, points["low"].min())
            high = points["score"].max().where(several, points["high"].max())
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
    legend(panels[0][0], "outside lower center", ncols=3, title=note)
    return panels[0][0].figure  # type: ignore[return-value]


@styled
def lines(table: pd.DataFrame, title: str, ylabel: str, log: str = "", *, ax: Any = None) -> Figure:
    """A line for each column, against the index. `log` holds "x", "y", both or neither.

    The `table`'s index names the x axis, and `ylabel` the other. `ax` is your own axes, which then get the `title`.

    Example:
        plots.lines(pd.DataFrame({"loss": [3.0, 2.1, 1.9]}).rename_axis("epoch"), "Training", "loss")
    """
    ax = canvas(title, _WIDTH, 3.6, ax).item()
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
    """A bar for each row. The columns of a table are stacked.

    `xlabel` says what the `values` are. `ax` is your own axes, which then get the `title`.

    Example:
        plots.bars(pd.Series({"BOW5": 12.0, "DEPS": 7.5}), "Training time", "seconds")
    """
    ax = canvas(title, _WIDTH, 1.3 + 0.28 * len(values), ax).item()
    places = np.arange(len(values))
    if isinstance(values, pd.Series):
        drawn = ax.barh(places, values, color=[model_colour(name) or OTHERS[0] for name in values.index])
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
    """A table with its cells shaded. `label` names what the numbers are.

    The `table`'s index and columns name the cells. `ax` is your own axes, which then get the `title`.

    Example:
        plots.heatmap(pd.DataFrame([[1, 0.4], [0.4, 1]], ["cat", "dog"], ["cat", "dog"]), "Two words", "cosine")
    """
    rows, columns = table.shape
    cell = min(0.55, 11 / max(rows, columns, 1))
    ax = canvas(title, max(_WIDTH, 2.6 + cell * columns), 1.9 + 0.75 * cell * rows, ax).item()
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
    """A panel for each word under each model, from the `table` that `w2s.neighbours` gives.

    Words are rows and models columns, unless many models make the figure narrower the other way round. `ax` is your
    own axes, a row for each word; otherwise the figure has the `title`.

    Example:
        plots.neighbours(w2s.neighbours(models, ["oil", "walked"]), "Nearest words")
    """
    if table.empty:
        return _nothing(title, "None of these words has a vector.")
    palette = colours(table["model"].unique())
    down, across = "word", "model"
    if ax is None and len(palette) > max(_MOST_COLUMNS + 1, table["word"].nunique()):
        down, across = across, down
    rows = table[down].unique()
    columns = table[across].unique()
    width = max(_WIDTH, 0.5 + 1.5 * len(columns))
    height = 1.1 + (0.3 + 0.17 * table["rank"].max()) * len(rows)
    axes = canvas(title, width, height, ax, len(rows), len(columns), sharex=True)
    for panels, row in zip(axes, rows, strict=True):
        for panel, column in zip(panels, columns, strict=True):
            near = table[(table[down] == row) & (table[across] == column)]
            _list_neighbours(panel, near, palette[row if down == "model" else column], table["rank"].max())
            panel.set_title(column if row == rows[0] else "")
        panels[0].set_ylabel(row, fontweight="bold")
    axes[-1, len(columns) // 2].set_xlabel(f"cosine with the word {'on the left' if down == 'word' else 'at the top'}")
    return axes[0, 0].figure


def _list_neighbours(ax: Axes, near: pd.DataFrame, colour: str, last_rank: int) -> None:
    ax.barh(near["rank"], near["cosine"], color=colour, alpha=0.3)
    for rank, neighbour in zip(near["rank"], near["neighbour"], strict=True):
        ax.text(0.03, rank, neighbour, va="center", clip_on=True)
    if near.empty:
        ax.text(0.5, 0.5, "no vector", color=GREY, style="italic", ha="center", transform=ax.transAxes)
    ax.set(yticks=[], xticks=[0, 0.5, 1], xticklabels=["0", ".5", "1"], xlim=(0, 1), ylim=(last_rank + 0.6, 0.4))
    ax.grid(False)


@styled
def similarities(verdicts: pd.DataFrame, title: str, names: Sequence[str] = ("no", "yes"), *, ax: Any = None) -> Figure:
    """How far a threshold can part the two classes, from a labelled benchmark's `verdicts`.

    `names` are those of the classes 0 and 1. `ax` is your own axes, which then get the `title`.

    Example:
        plots.similarities(w2s.load_benchmark("everyday-pairs").verdicts(composer), "Cosines by label")
    """
    ax = canvas(title, _WIDTH, 3.3, ax).item()
    edges = np.histogram_bin_edges(verdicts["similarity"].dropna(), 25).tolist()
    classes = [verdicts.loc[verdicts["gold"] == gold, "similarity"].dropna() for gold in (0, 1)]
    _, _, drawn = ax.hist(classes, edges, color=OTHERS[1::-1], rwidth=0.9, linewidth=0)  # side by side in each bin
    for container, name in zip(drawn, names, strict=True):
        container.set_label(name)
    ax.axvline(max(edges[0], verdicts["threshold"].median()), color="black", linestyle="--", label="threshold")
    ax.set(xlabel="similarity", ylabel="pairs")
    legend(ax)
    return ax.figure
