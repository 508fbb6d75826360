"""Words as labelled points in a plane."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from ..machine.errors import choose
from ..vectors.lookup import dense, embed, is_known, unit
from .style import GREY, OTHERS, canvas, colours, legend, styled

_SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)]
_REACHES = [5, 12, 22, 34, 48]  # points


def _label(ax: Axes, points: np.ndarray, words: Sequence[str], arrows: Sequence[tuple[Any, Any]] = ()) -> None:
    """Draw the arrows, and put each word at the nearest place where it covers no point, arrow or other word."""
    if not len(points):
        ax.text(0.5, 0.5, "Fewer than three of these words have vectors.", ha="center", transform=ax.transAxes)
    ax.margins(0.15)
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    ax.set_autoscale_on(False)
    taken = [Bbox([centre - 3, centre + 3]) for centre in ax.transData.transform(points)]
    for start, end in arrows:
        ax.annotate("", tuple(end), tuple(start), arrowprops={"arrowstyle": "-|>", "color": OTHERS[0], "lw": 1.4})
        taken += [Bbox([spot - 1, spot + 1]) for spot in ax.transData.transform(np.linspace(start, end, 60))]
    for point, word in zip(points, words, strict=True):
        text = ax.annotate(word, point, (0, 0), textcoords="offset points", in_layout=False)
        for reach, (right, up) in product(_REACHES, _SIDES):
            text.set(position=(reach * right, reach * up), ha=["center", "left", "right"][int(np.sign(right))])
            text.set(va=["center", "bottom", "top"][int(np.sign(up))])
            box = text.get_window_extent()
            if not box.count_overlaps(taken) and ax.bbox.count_contains(box.corners()) == 4:
                break
        taken.append(box.padded(1))
        if reach > _REACHES[0]:
            line = {"arrowstyle": "-", "color": "#bbbbbb", "linewidth": 0.6, "shrinkA": 0}
            ax.annotate("", point, text.get_position(), textcoords="offset points", arrowprops=line, in_layout=False)


def _project(vectors: KeyedVectors, words: Sequence[str], method: str) -> pd.DataFrame:
    """Two coordinates for each word that has a vector."""
    distinct = np.array(list(dict.fromkeys(words)), object)
    matrix = dense(unit(embed(vectors, distinct.tolist())))
    known = is_known(matrix)
    if known.sum() < 3:
        return pd.DataFrame(np.empty((0, 2)))
    perplexity = min(10, (known.sum() - 1) / 3)
    projections = {
        "pca": PCA(2, random_state=0),
        "t-sne": TSNE(perplexity=perplexity, method="exact", random_state=0),
    }
    return pd.DataFrame(choose("projection", method.lower(), projections).fit_transform(matrix[known]), distinct[known])


def _plane(title: str, method: str, ax: Any) -> Any:
    ax = canvas(title, 6.5, 4.8, ax).item()
    kind = "principal component" if method.lower() == "pca" else "t-SNE dimension"
    ax.set(xlabel=f"{kind} 1", ylabel=f"{kind} 2", xticks=[], yticks=[])
    return ax


@styled
def word_map(
    vectors: KeyedVectors, groups: Mapping[str, Sequence[str]], title: str, method: str = "pca", *, ax: Any = None
) -> Figure:
    """Named groups of words, projected by "pca" or "t-sne". Unknown words are left out.

    `groups` maps a name to words that are looked up in `vectors`, and `method` is the projection. `ax` is your own
    axes, which then get the `title`.

    Example:
        plots.word_map(wiki, {"drinks": ["tea", "milk"], "states": ["ohio", "texas"]}, "Two kinds of word")
    """
    points = _project(vectors, [word for words in groups.values() for word in words], method)
    ax = _plane(title, method, ax)
    for number, (name, colour) in enumerate(colours(groups).items()):
        ax.scatter(
            *points[points.index.isin(groups[name])].to_numpy().T,
            color=colour,
            marker="osD^v"[number % 5],
            label=name,
        )
    legend(ax)
    _label(ax, points.to_numpy(), points.index.tolist())
    return ax.figure


@styled
def offsets(vectors: KeyedVectors, pairs: Sequence[tuple[str, str]], title: str, *, ax: Any = None) -> Figure:
    """An arrow for each pair, after PCA. Parallel arrows mean that one offset serves for the relation.

    The words of the `pairs` are looked up in `vectors`. `ax` is your own axes, which then get the `title`.

    Example:
        plots.offsets(wiki, [("france", "paris"), ("japan", "tokyo")], "From a country to its capital")
    """
    points = _project(vectors, [word for pair in pairs for word in pair], "pca")
    ax = _plane(title, "pca", ax)
    ax.plot(*points.to_numpy().T, ".", color=GREY)
    arrows = [(points.loc[start], points.loc[end]) for start, end in pairs if {start, end} <= set(points.index)]
    _label(ax, points.to_numpy(), points.index.tolist(), arrows)
    return ax.figure


@styled
def snapshots(frames: Mapping[str, pd.DataFrame], title: str, *, arrows: bool = False, ax: Any = None) -> Figure:
    """Tables of words by two coordinates, side by side on the same axes. `arrows` reach each word from zero.

    `frames` maps each panel's heading to its table. `ax` is your own axes, one for each; otherwise the figure has
    the `title`.

    Example:
        plots.snapshots({"at first": pd.DataFrame({"x": [1, 0], "y": [0, 1]}, ["cat", "dog"])}, "Two words")
    """
    axes = canvas(title, max(6, 2.5 * len(frames)), 3.6, ax, 1, len(frames), sharex=True, sharey=True)[0]
    for ax, (name, points) in zip(axes, frames.items(), strict=True):
        ax.plot(*points.to_numpy().T, "o", markersize=4, color=OTHERS[0])
        ax.set(title=name or ax.get_title(), xlabel=points.columns[0])
        if arrows:
            ax.plot(0, 0, ".", color=GREY)
    axes[0].set_ylabel(points.columns[1])
    for ax, points in zip(axes, frames.values(), strict=True):
        ends = points.to_numpy()
        _label(ax, ends, points.index.tolist(), [((0, 0), end) for end in ends if arrows])
    return ax.figure
