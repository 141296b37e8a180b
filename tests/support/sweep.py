"""Slow variations of tests, which run only with SWEEP=1 so that CI stays short."""

import os

import pytest

SWEEPING = bool(os.environ.get("SWEEP"))

in_sweep = pytest.mark.sweep


def swept(*values):
    """Parameters for the sweep alone."""
    return [pytest.param(value, marks=in_sweep) for value in values]
