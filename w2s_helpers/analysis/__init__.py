"""Questions to ask of vectors and encoders."""
