"""Intervals, tests and sample sizes, for no metric in particular."""
