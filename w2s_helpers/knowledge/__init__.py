"""Bring what a dictionary or a teacher knows into word vectors."""
