"""Figures of what `contrast` and `axis` find in a researcher's own text."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..machine.errors import InputError
from .style import GREY, OTHERS, canvas, colours, legend, styled

_MOST_ROWS, _MOST_PANELS = 100, 12
_PANELS_ACROSS = 3


def _dots(ax: Any, table: pd.DataFrame, column: str, label: str | None, **style: Any) -> None:
    low, high = table["low"].astype(float), table["high"].astype(float)
    ax.hlines(table.index, low, high, color=style["color"], alpha=0.6, linewidth=2)
    ax.plot(table[column], table.index, "o", label=label, **style)


def _word_rows(words: pd.Series, title: str, ax: Any) -> Any:
    ax = canvas(title, 7, 1.4 + 0.26 * len(words), ax).item()
    ax.set(yticks=words.index, yticklabels=words, ylim=(max(len(words), 1) - 0.4, -0.6))
    ax.axvline(0, color=GREY, linewidth=0.8)
    return ax


def _require_few(table: pd.DataFrame, most: int) -> None:
    if len(table) > most:
        raise InputError(f"This figure has room for {most} words, not {len(table):,}: give it table.head({most // 4}).")


@styled
def contrast(table: pd.DataFrame, title: str = "", *, ax: Any = None) -> Figure:
    """Each word's difference and interval, against what chance would give, with its `beyond` at the right.

    Args:
        table: Rows of `w2s.contrast`.
        title: What the figure shows.
        ax: Your own axes to draw into.

    Example:
        >>> found = w2s.contrast(w2s.load_table("speeches"), ["tax", "peace"], "party")
        >>> figure = w2s.plots.contrast(found, "Do the parties use these words differently?")
    """
    table = table.dropna(subset="p").sort_values("difference", ascending=False, ignore_index=True)
    _require_few(table, _MOST_ROWS)
    ax = _word_rows(table["word"], title, ax)
    ax.barh(table.index, table["chance"], 0.6, color="#dddddd", label="chance, 19 times in 20")
    for is_clear, rows in table.groupby(table["q"] < 0.05):
        label, fill = ("q < .05", "full") if is_clear else ("q ≥ .05", "none")
        _dots(ax, rows, "difference", label, color=OTHERS[0], fillstyle=fill)
    if "beyond" in table and table["beyond"].notna().any():
        ax.plot(table["drift"], table.index, "|", color="black", markersize=11, label="words as common, median")
        right = ax.secondary_yaxis("right")
        right.set_yticks(table.index, ["" if pd.isna(share) else f"{share:.0%}" for share in table["beyond"]])
        right.set_ylabel("beyond")
    ax.set_xlabel("difference in use, 95% interval")
    legend(ax)
    return ax.figure


@styled
def paths(table: pd.DataFrame, title: str = "", *, ax: Any = None) -> Figure:
    """A panel for each word: how far it has moved since the first period, beside the drift of words as common.

    Args:
        table: Rows of `w2s.contrast`, for a list of words over three or more periods.
        title: What the figure shows.
        ax: Your own axes to draw into, one for each word that could be judged.

    Example:
        >>> speeches = w2s.load_table("speeches").eval("period = year // 20 * 20")
        >>> figure = w2s.plots.paths(w2s.contrast(speeches, ["security"], "period"), "How far has it moved?")
    """
    periods = [name.removeprefix("path ") for name in table.columns if name.startswith("path ")]
    table = table.dropna(subset="p")
    if not periods or table.empty:
        raise InputError(
            "The table has no paths. contrast gives them for a list of words that are common enough, over three or"
            " more groups that are numbers, dates or an ordered pd.Categorical."
        )
    _require_few(table, _MOST_PANELS)
    across = min(len(table), _PANELS_ACROSS) if ax is None else len(table)
    down = math.ceil(len(table) / across)
    panels = canvas(title, max(6, 2 + 2.5 * across), 0.9 + 2.1 * down, ax, down, across, sharey=True).ravel()
    times = _times(periods)
    labelled = slice(None, None, math.ceil(len(periods) / 5))
    for panel, (_, row) in zip(panels, table.iterrows(), strict=False):
        path, low, high, drift = (
            row[[f"{what} {period}" for period in periods]].to_numpy(float) for what in ("path", "low", "high", "drift")
        )
        panel.vlines(times, low, high, color=OTHERS[0], alpha=0.5, linewidth=2)
        panel.plot(times, path, "o-", color=OTHERS[0], markersize=4, label="the word, 95% interval")
        panel.plot(times, drift, "--", color=GREY, label="words as common, median")
        panel.set(xticks=times[labelled], xticklabels=periods[labelled], xlabel="period", title=row["word"])
        panel.set_xlim(times[0] - np.ptp(times) / 15, times[-1] + np.ptp(times) / 15)
    for panel in panels[::across]:
        panel.set_ylabel("difference from the first")
    for panel in panels[len(table) :]:
        panel.remove()
    legend(panels[0], "outside lower center", ncols=2)
    return panels[0].figure


def _times(periods: list[str]) -> np.ndarray:
    """Years lie as far apart as they are. Other periods are evenly spaced."""
    if all(re.fullmatch(r"-?\d+(\.\d+)?s?", period) for period in periods):
        return np.array([float(period.removesuffix("s")) for period in periods])
    return np.arange(len(periods))


@styled
def axis(table: pd.DataFrame, title: str = "", *, ax: Any = None) -> Figure:
    """Words in their order between two poles. A guessed word is marked.

    Args:
        table: Rows of `w2s.axis`.
        title: What the figure shows.
        ax: Your own axes to draw into.

    Example:
        >>> placed = w2s.axis(w2s.load_vectors("wiki"), [("cold", "hot")], ["snow", "oven"])
        >>> figure = w2s.plots.axis(placed, "From cold to hot")
    """
    first, second = table.attrs.get("poles", ("first pole", "second pole"))
    palette = colours([first, second])
    table = table.sort_values("position", ignore_index=True)
    words = table["word"]
    if "guessed_from" in table:
        words = words.where(table["guessed_from"] == "", words + " (a guess)")
    ax = _word_rows(words, title, ax)
    for is_second, rows in table.groupby(table["position"] >= 0):
        _dots(ax, rows, "position", None, color=palette[second if is_second else first])
    measure = "cosine, 95% interval" if table["low"].notna().any() else "cosine"
    ax.set_xlabel(f"← {first}        {measure}        {second} →")
    return ax.figure
