"""Spark frames as tables."""
