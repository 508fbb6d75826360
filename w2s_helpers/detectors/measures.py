from .simple import words_of as words_of  # FORWARD
