"""Benchmarks, and scores that come with coverage, an interval and a baseline."""
