"""Counts that are shares or percentages, which only a whole population may have."""

import numpy as np

from surescore.inputs.design.rows import check_aligned, refuse_cells, require_single
from surescore.inputs.gather import Gathered
from surescore.io.columns.column import NumberColumn


def shares_as_weights(found: Gathered) -> bool:
    """If the counts have fractions they stand for no rows, and become weights. Returns whether."""
    if (counts := found.amounts.get("counts")) is None:
        return False
    shares = require_single(counts).values
    if not (np.floor(shares) < shares).any():
        return False
    if (weights := found.amounts.get("sample_weight")) is not None:
        check_aligned([counts, require_single(weights)])
        if (negative := shares < 0).any():
            refuse_cells(counts, negative, "Shares cannot be negative: correct it.")
        counts = NumberColumn(weights.origin, shares * weights.values)
    del found.amounts["counts"]
    found.amounts["sample_weight"] = counts
    return True
