"""Ways of turning pairs into vectors, and of keeping vectors on disk."""
