"""Estimates for each slice, and which slices differ from the rest."""
