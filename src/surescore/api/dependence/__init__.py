"""Correlation and mutual information of two columns."""
