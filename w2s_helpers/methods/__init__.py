"""Pairs or text to word vectors."""
