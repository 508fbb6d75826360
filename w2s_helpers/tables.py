"""The tables that the notebooks are built from, beyond `evaluate` and `compare`."""

from .evaluation.claims import claims
from .evaluation.fine_tuning import fine_tuning
from .evaluation.gaps import gap, wide_gaps
from .evaluation.neighbours import neighbour_gap, neighbour_overlap, neighbour_profile, shared_contexts, side_by_side
from .evaluation.published import published
from .evaluation.roles import role_accuracy
from .evaluation.summaries import coverage, summary, thresholds, wide

__all__ = [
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
    "wide",
    "wide_gaps",
]
