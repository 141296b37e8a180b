"""Estimates and tests of dependence between two columns."""
