"""A truth that is known on a few rows, and a proxy for it on all."""
