"""Word vectors: their kinds, where they came from, and how they are looked up, loaded and saved."""
