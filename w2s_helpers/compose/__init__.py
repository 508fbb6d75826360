"""Word vectors to sentence vectors."""
