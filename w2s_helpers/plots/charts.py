"""Charts of scores, of tables and of words in a plane."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from gensim.models import KeyedVectors
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from ..evaluation.compare import BASELINE, PAIRED, SCORE, labels
from ..machine.errors import choose
from ..vectors.lookup import dense, embed, is_known, unit
from .style import GREY, MEASURES, OTHERS, WIDTH, canvas, colours, legend, picture, styled

_NOTHING = ": there is nothing to show"
_SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)]
_REACHES = [5, 12, 22, 34, 48]  # from a point to its label, in printer's points


def _short(value: float, _: object = None) -> str:
    """300000 as 300k."""
    return EngFormatter(sep="")(float(f"{value:.2g}")) if value >= 1000 else f"{value:.3g}"


def _line_styles(names: Any) -> dict[Any, dict[str, Any]]:
    """Lines differ in their dashes, for print in grey, and above all those that share a colour."""
    styles: dict[Any, dict[str, Any]] = {}
    for at, (name, colour) in enumerate(colours(names).items()):
        taken = [each["linestyle"] for each in styles.values() for _ in range(9 if each["color"] == colour else 1)]
        dashes = min(["-", "--", "-.", ":"], key=taken.count)
        styles[name] = {"color": colour, "linestyle": dashes, "marker": "osD^vP<X>*"[at % 10], "markersize": 4}
    return styles


def _panels(table: pd.DataFrame, title: str, width: float, height: float, ax: Any, across: int, **sharing: bool) -> Any:
    """For each benchmark and metric: its axes, its rows and the name of its measure."""
    groups = table.groupby(["benchmark", "metric"], sort=False)
    down = -(-len(groups) // across) if ax is None else 1
    axes = canvas(title, width, 0.4 * bool(title) + height * down, ax, down, -(-len(groups) // down), **sharing).ravel()
    for unused in axes[len(groups) :]:
        unused.remove()
    for panel, ((benchmark, metric), rows) in zip(axes, groups, strict=False):
        panel.set_title(panel.get_title() or benchmark)
        yield panel, rows, MEASURES.get(metric, metric)


@styled
def scores(table: pd.DataFrame, title: str = "", *, width: float = WIDTH, ax: Any = None) -> Figure:
    """`compare`'s rows as dots with their intervals, in a panel for each benchmark and metric. Baselines are hollow.

    For a paper, give the `width` of its column in inches: `scores(table, width=3.3).savefig("scores.pdf")`.
    """
    if table.empty:
        return picture(title + _NOTHING)
    table = table.reset_index(drop=True).assign(label=labels, is_baseline=lambda rows: rows["recipe"] == BASELINE)
    if "track" in table and table["track"].nunique() > 1:
        table["label"] += (" (" + table["track"] + ")").mask(table["is_baseline"], "")
    names = table.sort_values("is_baseline", kind="stable")["label"].unique().tolist()
    palette = colours(table["model"].unique())
    across = int(np.clip((width - 0.075 * max(map(len, names))) / 1.65, 1, 3))
    for panel, rows, measure in _panels(table, title, width, 0.85 + 0.19 * len(names), ax, across, sharey=True):
        for row in rows.itertuples():
            colour, fill = (GREY, "none") if row.is_baseline else (palette[row.model], "full")
            place = names.index(row.label)
            panel.plot([row.low, row.high], [place, place], color=colour, linewidth=1.5)
            panel.plot(row.score, place, "o", color=colour, fillstyle=fill)
        panel.set_yticks(range(len(names)), names)
        panel.set(xlabel=measure + (", " if across == 1 else ",\n") + "95% interval", ylim=(len(names) - 0.4, -0.6))
        panel.xaxis.set_major_locator(MaxNLocator(4))
    return panel.figure


@styled
def curves(
    table: pd.DataFrame,
    title: str = "",
    x: str = "words",
    label: str = "words of text",
    *,
    width: float = WIDTH,
    ax: Any = None,
) -> Figure:
    """`compare`'s scores against the column `x`, which `label` describes, with a line for each model.

    A band is the 95% interval. Where a point was run with several seeds, it is their range about their mean.
    """
    if table.empty:
        return picture(title + _NOTHING)
    table = table.reset_index(drop=True)
    models = table[table["recipe"] != BASELINE].astype({x: float})
    along = {"words": ["grid_words", "corpus", "grid_corpus"], "grid_words": ["words"]}.get(x, [])  # change with x
    kinds = models.drop(columns=[x, *along, "seed", "run", *SCORE[2:], *PAIRED], errors="ignore")
    distinct = kinds.drop_duplicates()
    models["line"] = kinds.merge(distinct.assign(line=labels(distinct)), "left")["line"].to_numpy()
    styles = _line_styles(models["line"].unique())
    ticks = sorted(set(models[x]))
    note = None
    across, height = (2, 2.9) if width > 5 else (1, 3.4)
    for panel, rows, measure in (panels := list(_panels(table, title, width, height, ax, across))):
        for name, style in styles.items():
            points = models[models.index.isin(rows.index) & (models["line"] == name)].groupby(x)
            seeded = points["score"].nunique() > 1
            low = points["score"].min().where(seeded, points["low"].min())
            high = points["score"].max().where(seeded, points["high"].max())
            panel.plot(points["score"].mean(), label=name, **style)
            panel.fill_between(low.index, low, high, color=style["color"], alpha=0.1, linewidth=0)
            note = "Lines are means over seeds, and bands their range." if seeded.any() else note
        for row in rows[rows["recipe"] == BASELINE].drop_duplicates("model").itertuples():
            panel.axhline(row.score, color=GREY, linestyle=":", label=f"{row.model} (baseline)")
        panel.set(xscale="log" if min(ticks, default=0) > 0 else "linear", xlabel=label, ylabel=measure)
        panel.set_xticks(ticks, map(_short, ticks))
        panel.xaxis.set_minor_locator(NullLocator())
    legend(panels[0][0], "outside lower center", ncols=max(1, int(width / 2.1)), title=note)
    return panel.figure


@styled
def lines(table: pd.DataFrame, title: str, ylabel: str, log: str = "", *, ax: Any = None) -> Figure:
    """A line for each column, against the index. `log` holds "x", "y", both or neither."""
    if table.empty:
        return picture(title + _NOTHING)
    ax = canvas(title, WIDTH, 3.6, ax).item()
    for name, style in _line_styles(table.columns).items():
        ax.plot(table[name].dropna(), label=name, markevery=None if len(table) < 30 else [], **style)
    ax.xaxis.set_major_locator(MaxNLocator(integer=pd.api.types.is_integer_dtype(table.index)))
    ax.set(xlabel=table.index.name, ylabel=ylabel, **{f"{letter}scale": "log" for letter in log})
    for letter in log:
        getattr(ax, f"{letter}axis").set(major_formatter=_short, minor_locator=NullLocator())
    legend(ax)
    return ax.figure


@styled
def bars(values: pd.Series | pd.DataFrame, title: str, xlabel: str, *, ax: Any = None) -> Figure:
    """A bar for each row. The columns of a table are stacked."""
    if values.empty:
        return picture(title + _NOTHING)
    ax = canvas(title, WIDTH, 1.3 + 0.28 * len(values), ax).item()
    values.plot.barh(ax=ax, stacked=True, width=0.8, color=OTHERS if values.ndim > 1 else OTHERS[0], legend=False)
    if values.ndim > 1:
        legend(ax)
    ax.set(xlabel=xlabel, ylabel="", ylim=(len(values) - 0.4, -0.6))
    return ax.figure


@styled
def heatmap(table: pd.DataFrame, title: str, label: str, *, ax: Any = None) -> Figure:
    """A table with its cells shaded. `label` says what the numbers are."""
    if table.empty:
        return picture(title + _NOTHING)
    cell = min(0.55, 11 / max(table.shape))  # inches
    ax = canvas(title, max(WIDTH, 2.6 + cell * table.shape[1]), 1.9 + 0.75 * cell * len(table), ax).item()
    numbers = {"annot": cell > 0.45, "fmt": ".2f" if (table % 1).any(axis=None) else ".0f"}
    sns.heatmap(table, ax=ax, cmap="Blues", cbar_kws={"label": label}, xticklabels=True, yticklabels=True, **numbers)
    ax.set_xticklabels(ax.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
    ax.tick_params(axis="y", rotation=0)
    return ax.figure


@styled
def neighbours(table: pd.DataFrame, title: str, *, ax: Any = None) -> Figure:
    """The table of `w2s.neighbours`, with a row of panels for each word, or for each model if those are many."""
    if table.empty:
        return picture(title + _NOTHING)
    palette, ranks = colours(table["model"].unique()), table["rank"].max()
    is_turned = ax is None and len(palette) > max(4, table["word"].nunique())
    down, across = ("model", "word") if is_turned else ("word", "model")
    rows, columns = table[down].unique(), table[across].unique()
    size = max(WIDTH, 0.5 + 1.5 * len(columns)), 1.1 + (0.3 + 0.17 * ranks) * len(rows)
    axes = canvas(title, *size, ax, len(rows), len(columns), sharex=True)
    for panel, (row, column) in zip(axes.flat, product(rows, columns), strict=True):
        near = table[(table[down] == row) & (table[across] == column)]
        panel.barh(near["rank"], near["cosine"], color=palette[row if is_turned else column], alpha=0.3)
        for rank, neighbour in zip(near["rank"], near["neighbour"], strict=True):
            panel.text(0.03, rank, neighbour, va="center", clip_on=True)
        if near.empty:
            panel.text(0.5, 0.5, "no vector", color=GREY, style="italic", ha="center", transform=panel.transAxes)
        panel.set(yticks=[], xticks=[0, 0.5, 1], xticklabels=["0", ".5", "1"], xlim=(0, 1), ylim=(ranks + 0.6, 0.4))
        panel.set_title(column if row == rows[0] else "")
        panel.set_ylabel(row if column == columns[0] else "", fontweight="bold")
        panel.grid(False)
    axes[-1, len(columns) // 2].set_xlabel(f"cosine with the word {'at the top' if is_turned else 'on the left'}")
    return panel.figure


@styled
def similarities(verdicts: pd.DataFrame, title: str, names: Sequence[str] = ("no", "yes"), *, ax: Any = None) -> Figure:
    """How far a threshold can part the two classes of a benchmark's `verdicts`. `names` are those of 0 and 1."""
    ax = canvas(title, WIDTH, 3.3, ax).item()
    classes = [verdicts.loc[verdicts["gold"] == gold, "similarity"].dropna() for gold in (0, 1)]
    _, edges, drawn = ax.hist(classes, 25, color=OTHERS[1::-1], rwidth=0.9, linewidth=0)
    for container, name in zip(drawn, names, strict=True):
        container.set_label(name)
    ax.axvline(max(edges[0], verdicts["threshold"].median()), color="black", linestyle="--", label="threshold")
    ax.set(xlabel="similarity", ylabel="pairs")
    legend(ax)
    return ax.figure


def _label(ax: Any, points: pd.DataFrame, arrows: Sequence[tuple[Any, Any]] = ()) -> None:
    """Draw the arrows, and put each word at the nearest place where it covers no point, arrow or other word."""
    if points.empty:
        ax.text(0.5, 0.5, "Fewer than three of these words have vectors.", ha="center", transform=ax.transAxes)
    ax.margins(0.15)
    ax.figure.draw_without_rendering()
    ax.set_autoscale_on(False)
    taken = [Bbox([centre - 3, centre + 3]) for centre in ax.transData.transform(points.to_numpy())]
    for start, end in arrows:
        ax.annotate("", tuple(end), tuple(start), arrowprops={"arrowstyle": "-|>", "color": OTHERS[0], "lw": 1.4})
        taken += [Bbox([spot - 1, spot + 1]) for spot in ax.transData.transform(np.linspace(start, end, 60))]
    for word, *point in points.itertuples():
        text = ax.annotate(word, point, (0, 0), textcoords="offset points", in_layout=False)
        for reach, (right, up) in product(_REACHES, _SIDES):
            text.set(position=(reach * right, reach * up), ha=["center", "left", "right"][round(right)])
            text.set(va=["center", "bottom", "top"][round(up)])
            box = text.get_window_extent()
            if not box.count_overlaps(taken) and ax.bbox.count_contains(box.corners()) == 4:
                break
        taken.append(box.padded(1))
        if reach > _REACHES[0]:
            line = {"arrowstyle": "-", "color": "#bbbbbb", "linewidth": 0.6, "shrinkA": 0}
            ax.annotate("", point, text.get_position(), textcoords="offset points", arrowprops=line, in_layout=False)


def _plane(vectors: KeyedVectors, groups: Any, title: str, method: str, ax: Any) -> tuple[Any, pd.DataFrame]:
    """Axes, and two coordinates for each word of the groups that has a vector."""
    words = pd.Index([word for group in groups for word in group]).unique()
    matrix = dense(unit(embed(vectors, list(words))))
    known = is_known(matrix)
    tsne = TSNE(perplexity=min(10, (known.sum() - 1) / 3), method="exact", random_state=0)
    projections = {"pca": (PCA(2, random_state=0), "principal component"), "t-sne": (tsne, "t-SNE dimension")}
    projection, name = choose("projection", method.lower(), projections)
    ax = canvas(title, WIDTH, 4.8, ax).item()
    ax.set(xlabel=f"{name} 1", ylabel=f"{name} 2", xticks=[], yticks=[])
    if known.sum() < 3:
        return ax, pd.DataFrame(np.empty((0, 2)))
    return ax, pd.DataFrame(projection.fit_transform(matrix[known]), words[known])


@styled
def word_map(
    vectors: KeyedVectors, groups: Mapping[str, Sequence[str]], title: str, method: str = "pca", *, ax: Any = None
) -> Figure:
    """Named `groups` of words, projected by "pca" or "t-sne". Unknown words are left out."""
    ax, points = _plane(vectors, groups.values(), title, method, ax)
    for name, style in _line_styles(groups).items():
        own = points[points.index.isin(groups[name])]
        ax.scatter(own[0], own[1], color=style["color"], marker=style["marker"], label=name)
    legend(ax)
    _label(ax, points)
    return ax.figure


@styled
def offsets(vectors: KeyedVectors, pairs: Sequence[tuple[str, str]], title: str, *, ax: Any = None) -> Figure:
    """An arrow for each pair of words, after PCA. Parallel arrows mean that one offset serves for the relation."""
    ax, points = _plane(vectors, pairs, title, "pca", ax)
    ax.plot(points[0], points[1], ".", color=GREY)
    _label(
        ax, points, [(points.loc[start], points.loc[end]) for start, end in pairs if {start, end} <= {*points.index}]
    )
    return ax.figure


@styled
def snapshots(frames: Mapping[str, pd.DataFrame], title: str, *, arrows: bool = False, ax: Any = None) -> Figure:
    """Named tables of words by two coordinates, side by side. `arrows` reach each word from zero."""
    axes = canvas(title, max(6, 2.5 * len(frames)), 3.6, ax, 1, len(frames), sharex=True, sharey=True)[0]
    for ax, (name, points) in zip(axes, frames.items(), strict=True):
        ax.plot(*points.to_numpy().T, "o", markersize=4, color=OTHERS[0])
        ax.set(title=name or ax.get_title(), xlabel=points.columns[0])
    if arrows:
        axes[0].update_datalim([(0, 0)])
    axes[0].set_ylabel(points.columns[1])
    for ax, points in zip(axes, frames.values(), strict=True):  # now that the shared limits are known
        _label(ax, points, [((0, 0), end) for end in points.to_numpy() if arrows])
    return ax.figure
