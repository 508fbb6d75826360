"""The workbook's figures. Each function returns a matplotlib Figure, whose title should say what it shows."""

from .charts import bars, curves, heatmap, lines, neighbours, scores, similarities
from .maps import offsets, snapshots, word_map

__all__ = [
    "bars",
    "curves",
    "heatmap",
    "lines",
    "neighbours",
    "offsets",
    "scores",
    "similarities",
    "snapshots",
    "word_map",
]
