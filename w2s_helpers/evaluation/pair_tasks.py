from .benchmark import Choices, LabelledPairs, RatedInContext, RatedPairs  # noqa: F401  # FORWARD
from .models import fitted  # noqa: F401  # FORWARD
