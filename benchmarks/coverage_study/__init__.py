"""How often intervals hold the truth, by seeded simulation through the public functions."""
