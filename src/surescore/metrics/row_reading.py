"""Metrics whose influence is a slope for each row."""

from abc import abstractmethod

import numpy as np

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.metrics.difference import FADE, Difference
from surescore.metrics.metric import Metric, Reading
from surescore.summaries.influence import Influence, row_influence
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Pair, Units
from surescore.summaries.sums import filled


class ByRowReading(Reading):
    gap_fades = True
    """Whether models that treat the rows seen alike can be trusted to treat another alike."""

    @property
    def extra_part(self) -> float:
        """One more row's part in a mean over the rows."""
        extra = float(self.design.extra.max())
        return extra / (self.design.total + extra)

    @property
    def fade(self) -> float:
        """How much of an unseen gap the number of rows leaves. Of two classes the rarer counts."""
        rows = self.design.classes.rows
        few = 2 * float(rows.min()) if len(rows) == 2 else self.design.n
        return 1 / max(few / self.design.reach / FADE, 1.0)

    def units(self, pair: Pair) -> Units:
        return pair.by_row()

    def unseen_gap(self, other: Reading) -> float:
        """How far apart the models could be on a row of a kind not seen."""
        return 0.0

    def paired_extra_row(self, difference: Difference) -> tuple[Floats, Floats]:
        """The extra row fades when the models treat every row alike, and there are many."""
        part = self.extra_part * difference.lightness
        seen = difference.largest_effect() * (1 - part) + np.abs(difference.value) * part
        unseen = self.unseen_gap(difference.second) * part
        if self.gap_fades:
            unseen = unseen * np.maximum(self.fade, difference.unlikeness)
        step = np.maximum(seen * max(self.fade, 0.6), unseen)
        return -step, step


class SlopeReading(ByRowReading):
    """Subclasses work out the slopes only if an interval is wanted, which a resample's is not."""

    def __init__(self, metric: Metric, summaries: Summaries, value: float) -> None:
        super().__init__(metric, summaries)
        self.value = np.array([value])

    @abstractmethod
    def find_slopes(self) -> Floats: ...

    def unseen_gap(self, other: Reading) -> float:
        steps = [(each.down, each.up) for each in (self.recipe(), other.recipe())]
        return float(np.abs(np.nan_to_num(steps)).max()) / self.extra_part

    def row_slopes(self) -> Floats:
        if np.isfinite(self.value[0]):
            return self.find_slopes()
        return filled(self.summaries.rows, 0.0)

    @cached_property
    def _by_row(self) -> Influence:
        return row_influence(self.row_slopes(), self.summaries.rows, self.summaries.keeps_influence)

    def find_influence(self, classic: bool) -> Influence:
        return self._by_row
