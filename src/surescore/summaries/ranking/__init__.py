"""Sorted scores, the areas under their curves, and the influence of each row on those."""
