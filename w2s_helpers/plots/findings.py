"""Figures of what `contrast` and `axis` find. Each takes rows of that call's table, and draws into `ax` if given."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..machine.errors import InputError
from .style import GREY, OTHERS, canvas, legend, styled

_MOST_WORDS, _MOST_PANELS = 100, 12


def _word_rows(words: pd.Series, title: str, ax: Any) -> Any:
    if len(words) > _MOST_WORDS:
        raise InputError(f"This figure has room for {_MOST_WORDS} words, not {len(words):,}: give it table.head(25).")
    ax = canvas(title, 7, 1.4 + 0.26 * len(words), ax).item()
    ax.set(yticks=words.index, yticklabels=words, ylim=(max(len(words), 1) - 0.4, -0.6))
    ax.axvline(0, color=GREY, linewidth=0.8)
    return ax


def _dots(ax: Any, table: pd.DataFrame, column: str, color: str, **style: Any) -> None:
    ax.hlines(table.index, table["low"], table["high"], color=color, alpha=0.6, linewidth=2)
    ax.plot(table[column], table.index, "o", color=color, **style)


@styled
def contrast(table: pd.DataFrame, title: str = "", *, ax: Any = None) -> Figure:
    """Each word's difference and interval, against what chance would give, with its `beyond` at the right."""
    table = table.dropna(subset="p").sort_values("difference", ascending=False, ignore_index=True)
    ax = _word_rows(table["word"], title, ax)
    ax.barh(table.index, table["chance"], 0.6, color="#dddddd", label="chance, 19 times in 20")
    for is_clear, rows in table.groupby(table["q"] < 0.05):
        label, fill = ("q < .05", "full") if is_clear else ("q ≥ .05", "none")
        _dots(ax, rows, "difference", OTHERS[0], label=label, fillstyle=fill)
    if "beyond" in table and table["beyond"].notna().any():
        ax.plot(table["drift"], table.index, "|", color="black", markersize=11, label="words as common, median")
        right = ax.secondary_yaxis("right", ylabel="beyond")
        right.set_yticks(table.index, ["" if pd.isna(share) else f"{share:.0%}" for share in table["beyond"]])
    ax.set_xlabel("difference in use, 95% interval")
    legend(ax)
    return ax.figure


@styled
def paths(table: pd.DataFrame, title: str = "", *, ax: Any = None) -> Figure:
    """A panel for each word: how far it has moved since the first period, beside the drift of words as common."""
    periods = [name.removeprefix("path ") for name in table.columns if name.startswith("path ")]
    table = table.dropna(subset="p")
    if not periods or not 1 <= len(table) <= _MOST_PANELS:
        raise InputError(
            f"This figure takes 1 to {_MOST_PANELS} words with paths. contrast gives those for a list of words that are"
            " common enough, over three or more groups that are numbers, dates or an ordered pd.Categorical."
        )
    across = min(len(table), 3) if ax is None else len(table)
    down = math.ceil(len(table) / across)
    panels = canvas(title, max(6, 2 + 2.5 * across), 1.1 + 2.1 * down, ax, down, across, sharey=True).ravel()
    years = pd.to_numeric([period.removesuffix("s") for period in periods], errors="coerce")
    times = np.arange(len(periods)) if np.isnan(years).any() else years  # years lie as far apart as they are
    labelled = slice(None, None, math.ceil(len(periods) / 5))
    for panel, (_, row) in zip(panels, table.iterrows(), strict=False):
        path, low, high, drift = (
            row[[f"{what} {period}" for period in periods]].to_numpy(float) for what in ("path", "low", "high", "drift")
        )
        panel.vlines(times, low, high, color=OTHERS[0], alpha=0.5, linewidth=2)
        panel.plot(times, path, "o-", color=OTHERS[0], markersize=4, label="the word, 95% interval")
        panel.plot(times, drift, "--", color=GREY, label="words as common, median")
        panel.set(xticks=times[labelled], xticklabels=periods[labelled], xlabel="period", title=row["word"])
    for panel in panels[::across]:
        panel.set_ylabel("difference from the first")
    for panel in panels[len(table) :]:
        panel.remove()
    legend(panels[0], "outside lower center", ncols=2)
    return panels[0].figure


@styled
def axis(table: pd.DataFrame, title: str = "", *, ax: Any = None) -> Figure:
    """Words in their order between two poles. A guessed word is marked."""
    first, second = table.attrs.get("poles", ("first pole", "second pole"))
    table = table.sort_values("position", ignore_index=True)
    words = table["word"]
    if "guessed_from" in table:
        words = words.where(table["guessed_from"] == "", words + " (a guess)")
    ax = _word_rows(words, title, ax)
    for is_second, rows in table.groupby(table["position"] >= 0):
        _dots(ax, rows, "position", OTHERS[int(is_second)])
    measure = "cosine, 95% interval" if table["low"].notna().any() else "cosine"
    ax.set_xlabel(f"← {first}        {measure}        {second} →")
    return ax.figure
