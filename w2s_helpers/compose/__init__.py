"""From word vectors to phrase and sentence vectors, and from those to verdicts on pairs of sentences."""
