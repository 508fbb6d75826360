"""The workbook's figures. Each function returns a matplotlib Figure, whose title should say what it shows.

With `ax` it draws into your own axes, one for each panel.
"""

from .charts import bars, curves, heatmap, lines, neighbours, scores, similarities
from .findings import axis, contrast, paths
from .maps import offsets, snapshots, word_map

__all__ = [
    "axis",
    "bars",
    "contrast",
    "curves",
    "heatmap",
    "lines",
    "neighbours",
    "offsets",
    "paths",
    "scores",
    "similarities",
    "snapshots",
    "word_map",
]
