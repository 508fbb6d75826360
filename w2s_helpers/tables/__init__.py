"""The workbook's tables, and its sentences about scores."""

from ..analysis.neighbours import shared_contexts, side_by_side
from ..analysis.profiles import neighbour_gap, neighbour_overlap, neighbour_profile
from ..contexts.roles import role_accuracy
from ..evaluation.compare import gap
from .scores import accuracies, coverage, published, summary, versus, wide, wide_gaps

__all__ = [
    "accuracies",
    "coverage",
    "gap",
    "neighbour_gap",
    "neighbour_overlap",
    "neighbour_profile",
    "published",
    "role_accuracy",
    "shared_contexts",
    "side_by_side",
    "summary",
    "versus",
    "wide",
    "wide_gaps",
]
