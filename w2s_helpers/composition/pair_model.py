from .base import PairModel as PairModel  # FORWARD
from .base import paired as paired  # FORWARD
