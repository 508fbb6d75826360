"""Chapters 2 and 3: from pairs or text to word vectors, and what a dictionary or a teacher adds to them."""
