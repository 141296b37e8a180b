"""Intervals, tests and sample sizes, for no metric in particular. `methods.py` is the way in."""
