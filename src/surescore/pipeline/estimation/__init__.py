"""Estimates for a set of rows: in closed form, by bootstrap or over folds."""
