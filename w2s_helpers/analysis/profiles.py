from .neighbours import neighbour_gap, neighbour_overlap, neighbour_profile  # noqa: F401  # FORWARD
