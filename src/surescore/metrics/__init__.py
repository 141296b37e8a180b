"""One declaration for each metric: its formula, range, direction and no-skill value."""
