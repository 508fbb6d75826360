from .parsing import lemmas_of as lemmas_of  # FORWARD
