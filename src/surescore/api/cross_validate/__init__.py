"""Fitting estimators on folds, to compare learning algorithms."""
