"""Semantic roles, read off the dependency parse by a small classifier that learns from NLTK's PropBank sample."""
