"""Columns whose rows are beyond memory. The checks are those of any other column."""
