"""Coverage and width of `means`: python -m coverage_study.grades tuning|held-out"""

import argparse
import zlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special, stats

import surescore as ss
from coverage_study.tables import percent, table

MODELS = {"base": 0.0, "twin": 0.0, "gain": 0.3}
"""How far each model's latent skill is above the baseline's, in standard deviations."""
GROUP_ROWS, TRIES, POPULATION = 5, (3, 7), 200_000


def steps(*chances):
    """Evenly spaced grades from 0 to 1 with these chances, as a quantile function."""
    return lambda share: np.cumsum(chances)[:-1].searchsorted(share) / (len(chances) - 1)


def beta(a, b):
    grid = np.linspace(0, 1, 2001)
    quantiles = special.betaincinv(a, b, grid)
    return lambda share: np.interp(share, grid, quantiles)


@dataclass(frozen=True)
class Scenario:
    """Three models whose latent skills correlate on each row, and are cut into grades."""

    kind: str
    grade: object
    rows: int
    design: str = "plain"
    """Or "weights", "groups", "unpaired", "tasks", "tasks and groups"; or "tries", in which a
    grade is the chance that a try passes."""
    alike: float = 0.7
    """The correlation of two models' skills."""
    task_shares: tuple = (0.6, 0.3, 0.1)

    @property
    def metrics(self):
        more = {"tasks": ["mean_macro"], "tries": ["pass@3", "pass^3"]}
        return more.get(self.design.split()[0], ["mean", "win_rate"])

    def random(self):
        return np.random.default_rng(zlib.crc32(f"{self.kind} {self.rows} {self.design}".encode()))

    def tasks(self, rows):
        return np.cumsum(self.task_shares)[:-1].searchsorted((np.arange(rows) + 0.5) / rows)

    def grades(self, random, rows):
        def noise():
            own = random.normal(size=rows)
            if "groups" not in self.design:
                return own
            return (
                0.4**0.5 * random.normal(size=rows // GROUP_ROWS).repeat(GROUP_ROWS)
                + 0.6**0.5 * own
            )

        alike = 0 if self.design == "unpaired" else self.alike
        shared = alike**0.5 * noise() + ("tasks" in self.design) * 0.4 * (-1) ** self.tasks(rows)
        return {
            name: self.grade(special.ndtr(shared + (1 - alike) ** 0.5 * noise() + skill))
            for name, skill in MODELS.items()
        }

    def truth(self):
        """By metric, model and versus; worked out with no help from surescore."""
        grades = self.grades(np.random.default_rng(0), POPULATION)
        task = self.tasks(POPULATION)
        formulas = {
            "mean": np.mean,
            "mean_macro": lambda own: np.mean(np.bincount(task, own) / np.bincount(task)),
            "pass@3": lambda own: np.mean(1 - (1 - own) ** 3),
            "pass^3": lambda own: np.mean(own**3),
        }
        truth = {("win_rate", "twin", "base"): 0.5}
        truth["win_rate", "gain", "base"] = (
            np.sign(grades["gain"] - grades["base"]).mean() / 2 + 0.5
        )
        for name, formula in formulas.items():
            base = truth[name, "base", None] = formula(grades["base"])
            truth[name, "twin", "base"] = 0.0
            truth[name, "gain", "base"] = formula(grades["gain"]) - base
        return truth

    def report(self, random):
        grades, rows = self.grades(random, self.rows), np.arange(self.rows)
        given = {"values": grades}
        if self.design == "tries":
            item = rows.repeat(random.integers(*TRIES, self.rows))
            data = {name: random.random(len(item)) < own[item] for name, own in grades.items()}
            data |= {"item": item, "try": np.arange(len(item))}
            given = {"values": [*MODELS], "data": data, "id": "item", "attempt": "try"}
        designs = {
            "weights": {"sample_weight": random.lognormal(0, 0.7, self.rows)},
            "groups": {"groups": rows // GROUP_ROWS},
            "unpaired": {"paired": False},
            "tasks": {"by": self.tasks(self.rows)},
        }
        for word in self.design.split():
            given |= designs.get(word, {})
        return ss.means(**given, bounds=(0, 1), baseline="base", metrics=self.metrics)


def simulate(scenario, samples):
    """By metric and model, the share of samples in which the interval held the truth."""
    random, truth, covered = scenario.random(), scenario.truth(), defaultdict(list)
    for _ in range(samples):
        for entry in scenario.report(random).entries:
            key, found = (entry.metric, entry.model, entry.versus), entry.estimate
            if key in truth and not entry.slice:
                covered[key[:2]].append(found.low <= truth[key] <= found.high)
    return {key: np.mean(each) for key, each in covered.items()}


def beside_student(scenario, samples):
    """For one plain mean: its coverage, that of Student's t, and its mean width over that one's."""
    truth = scenario.truth()["mean", "base", None]
    drawn = scenario.grades(scenario.random(), samples * scenario.rows)["base"].reshape(samples, -1)
    found = (ss.means(grades, bounds=(0, 1))["mean"] for grades in drawn)
    low, high = np.array([(each.low, each.high) for each in found]).T
    margin = stats.t.isf(0.025, scenario.rows - 1) * stats.sem(drawn, axis=1)
    return (
        np.mean((low <= truth) & (truth <= high)),
        np.mean(np.abs(drawn.mean(axis=1) - truth) <= margin),
        (high - low).mean() / (2 * margin.mean()),
    )


def least_exact_coverage(grades, rows, against=None):
    """Over every chance of the second of two grades, from the binomial distribution.

    With `against`, it is that of the difference from a model that always gets that grade.
    """

    def limits(own):
        if against is None:
            found = ss.means(own, bounds=(0, 1))["mean"]
        else:
            both = {"old": np.full(rows, against), "new": own}
            found = ss.means(both, bounds=(0, 1)).get("mean", "new", "old")
        return found.low, found.high

    samples = (np.repeat(grades, [rows - count, count]) for count in range(rows + 1))
    low, high = np.array([*map(limits, samples)]).T[:, :, None]
    counts, chance = np.arange(rows + 1)[:, None], np.linspace(0.001, 0.999, 999)
    truth = grades[0] + (grades[1] - grades[0]) * chance - (against or 0)
    covers = (low <= truth) & (truth <= high)
    return (stats.binom.pmf(counts, rows, chance) * covers).sum(axis=0).min()


def _scenarios(shapes, plain_rows, other_rows, **more):
    designs = ("weights", "groups", "unpaired", "tasks", "tasks and groups", "tries")
    sizes = [*product(plain_rows, ["plain"]), *product(other_rows, designs)]
    return [Scenario(*shape, *size, **more) for shape, size in product(shapes.items(), sizes)]


def tuning():
    shapes = {
        "skewed": steps(0.04, 0, 0, 0.06, 0.9),
        "two-point": steps(0.08, 0, 0, 0.92, 0),
        "ceiling": beta(6, 0.4),
        "ordinary": steps(0.05, 0.15, 0.3, 0.3, 0.2),
    }
    pairs = [(0.0, 1.0), (0.25, 1.0), (0.1, 1.0), (0.05, 0.95)]
    return _scenarios(shapes, (20, 200), (50,)), pairs, (20, 30, 50, 100)


def held_out():
    shapes = {
        "skewed": steps(0.55, 0.25, 0.1, 0.03, 0.02, 0, 0, 0.01, 0, 0.01, 0.03),
        "two-point": steps(0, 0.85, 0, 0, 0, 0.15),
        "ceiling": steps(0.02, 0.01, 0.02, 0.15, 0.8),
        "ordinary": beta(5, 2.5),
    }
    scenarios = _scenarios(
        shapes, (20, 60, 200), (40, 150), alike=0.85, task_shares=(0.5, 0.2, 0.15, 0.1, 0.05)
    )
    pairs = [(0.0, 0.75), (0.0, 0.9), (0.5, 1.0), (0.2, 0.8), (0.0, 0.98), (1 / 3, 1.0)]
    return scenarios, pairs, (20, 24, 40, 75, 150)


SETS = {"tuning": tuning, "held-out": held_out}
_SUBJECTS = {"base": "own value", "gain": "with a gain", "twin": "with none"}


def main():
    parser = argparse.ArgumentParser(prog="coverage_study.grades", description=__doc__)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--samples", type=int, default=400)
    parser.add_argument("--design", nargs="+", help="only these")
    asked = parser.parse_args()
    scenarios, pairs, sizes = SETS[asked.set]()
    cells, widths = defaultdict(list), []
    for each in (each for each in scenarios if each.design in (asked.design or [each.design])):
        for (metric, model), share in simulate(each, asked.samples).items():
            cells[each.design, metric, _SUBJECTS[model]].append(
                (share, f"{each.kind}, {each.rows}")
            )
        if each.design == "plain":
            ours, theirs, width = beside_student(each, 10 * asked.samples)
            widths.append([each.kind, each.rows, percent(ours), percent(theirs), f"{width:.2f}"])
    lines = [
        [*key, percent(np.mean([share for share, _ in own])), percent(min(own)[0]), min(own)[1]]
        for key, own in cells.items()
    ]
    exact = [
        [f"{a:.2g} and {b:.2g}", *(percent(least_exact_coverage((a, b), n)) for n in sizes)]
        for a, b in pairs
    ]
    falls = (percent(least_exact_coverage((1.0, 0.0), n, against=1.0)) for n in sizes)
    exact.append(["0 and 1, minus a model that always gets 1", *falls])
    print(
        table(["Design", "Metric", "Subject", "Mean coverage", "Worst", "Where"], lines),
        table(["Grades", "Rows", "Coverage", "Student's", "Width over Student's"], widths),
        table(["Two grades", *(f"{n} rows" for n in sizes)], exact),
        sep="\n\n",
    )


if __name__ == "__main__":
    main()
