"""Rows of two classes, reweighted so that a given share of their weight is positive."""

from dataclasses import replace

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Rows
from surescore.engines.partitioned import map_partitions, shaped_like
from surescore.summaries.design import Design


def reweighted(design: Design, positive: int, prevalence: float) -> Rows:
    """Both classes have rows. In the weights' own unit, the total stays as it was."""
    rows = design.rows
    factors = np.where(np.arange(2) == positive, prevalence, 1 - prevalence) / design.shares
    heaviest = float((factors * design.each_class.heaviest[0]).max())
    weight: Floats = map_partitions((factors / heaviest).take, rows.truth)
    weight = shaped_like(weight if rows.weight is None else weight * rows.weight, rows.truth)
    return replace(rows, weight=weight, unit=rows.unit * heaviest)
