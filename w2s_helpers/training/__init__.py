"""Chapters 2 and 3: from pairs or text to word vectors."""
