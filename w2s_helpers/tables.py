"""The tables that the notebooks are built from, beyond `evaluate` and `compare`."""

from .analysis.neighbours import shared_contexts, side_by_side
from .analysis.profiles import neighbour_gap, neighbour_overlap, neighbour_profile
from .contexts.roles import role_accuracy
from .evaluation.compare import accuracies, gap, versus, wide_gaps
from .evaluation.published import published
from .evaluation.summaries import coverage, summary, thresholds, wide
from .released.claims import claims
from .released.fine_tuning import fine_tuning

__all__ = [
    "accuracies",
    "claims",
    "coverage",
    "fine_tuning",
    "gap",
    "neighbour_gap",
    "neighbour_overlap",
    "neighbour_profile",
    "published",
    "role_accuracy",
    "shared_contexts",
    "side_by_side",
    "summary",
    "thresholds",
    "versus",
    "wide",
    "wide_gaps",
]
