"""One declaration for each metric: its formula, range, direction, chance value and recipe."""
