from .benchmark import Choices, LabelledPairs, RatedInContext, RatedPairs  # noqa: F401  # FORWARD
