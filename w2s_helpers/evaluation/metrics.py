from .intervals import resamples  # noqa: F401  # FORWARD
