"""Confusion tables, and what is counted from them."""
