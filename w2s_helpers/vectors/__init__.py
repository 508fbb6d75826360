"""Word vectors: their kinds, and reading, writing, storing, looking up and joining them."""
