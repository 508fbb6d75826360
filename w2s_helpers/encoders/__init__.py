"""Ready-made sentence encoders, which have nothing to fit."""
