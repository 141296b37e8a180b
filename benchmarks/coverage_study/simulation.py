"""Draw samples until each metric's coverage is clear, keeping the limits for the next run."""

import pickle
from dataclasses import dataclass, field
from math import sqrt

import numpy as np

from coverage_study import percentile
from coverage_study.scenarios import Population, Scenario

SUBJECTS = {("a", None): 0, ("b", None): 1, ("b", "a"): 2}
"""Model a, model b, and their paired difference."""
_PROBES = 5
_MOST_ROWS_TO_RESAMPLE = 1000


def bar(level):
    """0.93 at the level 0.95, and as many standard errors under any other."""
    return level - 0.02 * sqrt(level * (1 - level) / (0.95 * 0.05))


def errors_above_bar(held, samples, level):
    least = bar(level)
    return (held - least * samples) / np.sqrt(least * (1 - least) * np.maximum(samples, 1))


@dataclass
class Record:
    """All that was drawn in one scenario."""

    scenario: Scenario
    truth: dict = field(default_factory=dict)
    """By metric: a value for each subject."""
    limits: dict = field(default_factory=dict)
    """By method and metric: samples by subjects by (value, low, high)."""
    notes: dict = field(default_factory=dict)
    """By metric: the codes of each sample's notes."""

    def held(self, method, metric):
        """For each subject: how many intervals held the truth, of how many that had a value."""
        value, low, high = np.array(self.limits[method, metric]).T
        truth = self.truth[metric][:, None]
        defined = ~np.isnan(value + truth)
        held = defined & (low - 1e-9 <= truth) & (truth <= high + 1e-9)
        return held.sum(axis=1), defined.sum(axis=1)

    def is_unclear(self, metric):
        """Under the bar, but not so far that more samples could not lift it."""
        held, samples = self.held("auto", metric)
        errors = errors_above_bar(held, samples, self.scenario.level)
        return ((samples > 0) & (errors > -4) & (errors < 0)).any()


def _limits(report, metrics):
    found = {metric: np.full((len(SUBJECTS), 3), np.nan) for metric in metrics}
    for entry in report.entries:
        if entry.metric in found:
            value, low, high = entry.estimate, entry.estimate.low, entry.estimate.high
            found[entry.metric][SUBJECTS[entry.model, entry.versus]] = value, low, high
    return found


class Simulation:
    def __init__(self, record, seed):
        self.record, self._seed, self._scenario = record, seed, record.scenario
        self._population = Population(record.scenario)

    def run(self, metrics, least, most, rivals):
        """`least` samples, doubled up to `most` while under the bar; `rivals` of the others."""
        record = self.record
        self._find_truth([name for name in metrics if name not in record.truth])
        self._forget_what_changed(metrics)
        samples, unclear = least, metrics
        while unclear and samples <= most:
            self._extend("auto", unclear, samples)
            samples, unclear = 2 * samples, list(filter(record.is_unclear, unclear))
        self._extend("classic", metrics, rivals)
        if self._scenario.kind == "two classes" and self._scenario.rows <= _MOST_ROWS_TO_RESAMPLE:
            self._extend("bootstrap", [m for m in metrics if m in percentile.METRICS], rivals)
        return record

    def _find_truth(self, metrics):
        if metrics:
            whole = self._scenario.compare(self._population.rows._replace(groups=None), metrics)
            self.record.truth |= {m: each[:, 0] for m, each in _limits(whole, metrics).items()}

    def _draw(self, method, metrics, number):
        sample = self._population.sample(self._seed, number)
        if method == "bootstrap":
            random = np.random.default_rng([self._seed, number])
            return percentile.percentile_limits(self._scenario, sample, random), None
        report = self._scenario.compare(sample, metrics, method)
        return _limits(report, metrics), frozenset(note.code for note in report.notes)

    def _forget_what_changed(self, metrics):
        """A metric's samples are kept while its first few still give the same limits."""
        limits = self.record.limits
        for number in range(_PROBES):
            kept = [name for name in metrics if len(limits.get(("auto", name), ())) > number]
            for name, now in self._draw("auto", kept, number)[0].items() if kept else ():
                if not np.allclose(now, limits["auto", name][number], 1e-9, equal_nan=True):
                    del limits["auto", name], self.record.notes[name]

    def _extend(self, method, metrics, samples):
        limits = self.record.limits
        for number in range(samples):
            if wanted := [m for m in metrics if len(limits.get((method, m), ())) == number]:
                found, notes = self._draw(method, wanted, number)
                for name in wanted:
                    limits.setdefault((method, name), []).append(found[name])
                    if method == "auto":
                        self.record.notes.setdefault(name, []).append(notes)


def load(folder, scenario):
    path = folder / f"{scenario}.pickle"
    return pickle.loads(path.read_bytes()) if path.exists() else Record(scenario)


def save(folder, record):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{record.scenario}.pickle").write_bytes(pickle.dumps(record))
