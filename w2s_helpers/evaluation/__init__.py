"""Chapter 5: benchmarks, scores and their intervals."""
