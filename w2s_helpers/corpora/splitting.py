from .tokens import sentence_starts as sentence_starts  # FORWARD
from .tokens import split as split  # FORWARD
