"""A finite population, sampled with replacement, so that its own metrics are the exact truth."""

from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

from coverage_study import rivals
from coverage_study.scenario import Rows
from coverage_study.weightings import CARRIED, CHANCES

_USUAL_GAIN = 0.2
_MOST_GAIN = 1.2  # Past this the better model is all but perfect.


class Facts(NamedTuple):
    """What the targets ask of a scenario."""

    name: str
    design: str
    weighting: str | None
    level: float
    groups: int
    rows: int
    error_rate: float
    """The baseline's."""
    gathered: bool
    """Errors are rare, and a sample has them in effect from under 10 groups, several at a time."""
    large_mixed: bool
    """8 or more groups of 40 rows or more on average, of which 4 in 5 hold both classes."""
    sized: bool
    """The gain is sized for the rivals, so power can be compared."""

    @property
    def rare(self):
        return self.error_rate < 0.1

    @property
    def ample(self):
        """Errors are not rare, and there are 20 groups or, without groups, 100 rows."""
        return not self.rare and (self.groups >= 20 if self.groups else self.rows >= 100)


class Population:
    """It holds each group or row twice, the second time with baseline and twin swapped."""

    def __init__(self, scenario):
        self.scenario, self._key = scenario, crc32(str(scenario).encode())
        self._sized = scenario.gain is None and scenario.source.task == "two classes"
        gain = _USUAL_GAIN if scenario.gain is None else scenario.gain
        self.rows = rows = self._with_gain(gain)
        self._unit = np.arange(len(rows.truth)) if rows.groups is None else rows.groups
        self._sizes = np.bincount(self._unit)
        self._order, self._ends = self._unit.argsort(kind="stable"), self._sizes.cumsum()
        chance = CHANCES.get(scenario.weighting, lambda _: np.ones(len(rows.truth)))(rows)
        chance = np.bincount(self._unit, chance) / self._sizes
        self._chance = chance / chance.sum()
        self._running_chance = self._chance.cumsum()
        if self._sized:
            self.rows = self._with_gain(self._gain_for("roc_auc"))._replace(
                flags=self._with_gain(self._gain_for("accuracy", "f1")).flags,
                forecasts=self._with_gain(self._gain_for("brier")).forecasts,
            )

    def sample(self, number, seed=0):
        random, rows = np.random.default_rng([self._key, seed, number]), self.rows
        drawn = self._running_chance[:-1].searchsorted(random.random(self.scenario.units))
        sizes = self._sizes[drawn]
        groups = np.arange(len(drawn)).repeat(sizes)
        at = self._order[np.arange(len(groups)) + (self._ends[drawn] - sizes.cumsum())[groups]]
        weights = None if rows.weights is None else rows.weights[at]
        if self.scenario.weighting in CHANCES:
            weights = 1 / (len(self._chance) * self._chance[drawn][groups])
        judged = (None if each is None else each[:, at] for each in (rows.flags, rows.forecasts))
        groups = None if rows.groups is None else groups
        return Rows(rows.truth[at], rows.scores[:, at], groups, weights, *judged)

    def facts(self):
        scenario, rows = self.scenario, self.rows
        if scenario.source.task == "many classes":
            wrong = rows.scores[0].argmax(axis=1) != rows.truth
        else:
            wrong = (rows.scores[0] >= scenario.source.threshold) != rows.truth
            wrong = wrong.reshape(len(wrong), -1).mean(axis=1)
        error_rate = float(np.average(wrong, weights=rows.weights))
        groups, size = scenario.units * scenario.source.grouped, self._chance @ self._sizes
        gathered = large_mixed = False
        if groups:
            errors = np.bincount(self._unit, wrong)
            at_a_time = errors @ errors / errors.sum()
            gathered = (
                error_rate < 0.1 and at_a_time >= 2 and groups * errors.mean() < 10 * at_a_time
            )
        if groups >= 8 and size >= 40 and scenario.source.task == "two classes":
            positives = np.bincount(self._unit, rows.truth)
            large_mixed = np.mean((positives > 0) & (positives < self._sizes)) >= 0.8
        named = str(scenario), scenario.design, scenario.weighting, scenario.level
        counted = groups, round(scenario.units * size), error_rate
        return Facts(*named, *counted, bool(gathered), bool(large_mixed), self._sized)

    def _with_gain(self, gain):
        source, random = self.scenario.source, np.random.default_rng(self._key)
        rows = source.draw(random, gain)
        groups = weights = None
        if source.grouped:
            rows = rows._replace(groups=np.unique(rows.groups, return_inverse=True)[1])
            groups = np.concatenate([rows.groups, rows.groups + rows.groups.max() + 1])
        if self.scenario.weighting not in (None, *CHANCES):
            weights = np.tile(CARRIED[self.scenario.weighting](random, rows), 2)
        scores = np.concatenate([rows.scores, rows.scores[[1, 0, 2]]], axis=1)
        rows = Rows(np.concatenate([rows.truth] * 2).astype(int), scores, groups, weights)
        if source.task == "two classes":
            return rows._replace(flags=(scores >= source.threshold).astype(int), forecasts=scores)
        return rows

    def _gain_for(self, *metrics):
        """The gain at which a sample's t statistic is expected a little past its critical value."""
        units = self.scenario.units
        wanted = stdtrit(units - 1, (1 + self.scenario.level) / 2) + 0.25
        baselines = [rivals.leave_one_out(metric, self.rows, 0) for metric in metrics]

        def excess(gain):
            rows, statistics = self._with_gain(gain), []
            for metric, (base, base_without) in zip(metrics, baselines, strict=True):
                value, without = rivals.leave_one_out(metric, rows, 2)
                influence = value - base - (without - base_without)
                error = np.sqrt(np.sum(influence**2 / self._chance) / units)
                lead = base - value if metric == "brier" else value - base
                statistics.append(lead / error if error > 0 else 0)
            return np.mean(statistics) - wanted

        if excess(_MOST_GAIN) < 0:
            return _MOST_GAIN
        return 0.0 if excess(0) > 0 else brentq(excess, 0, _MOST_GAIN, xtol=0.002, rtol=0.03)
