from .base import SentenceEncoder as SentenceEncoder  # FORWARD
