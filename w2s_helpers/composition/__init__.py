"""Chapter 6: from word vectors to sentence vectors."""
