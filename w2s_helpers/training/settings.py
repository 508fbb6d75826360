from .recipes import SkipGramSettings as SkipGramSettings  # FORWARD
