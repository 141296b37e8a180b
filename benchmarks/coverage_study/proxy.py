"""Coverage and width with a proxy for the truth, beside the true labels alone and ppi-python.

Usage: python -m coverage_study.proxy tuning|held-out [SAMPLES]

ppi-python is no dependency. If it can be imported, its PPI++ interval for a mean is scored too.
"""

import sys
import warnings
from collections import defaultdict
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import product
from zlib import crc32

import numpy as np
from scipy.special import expit, ndtr, ndtri

import surescore as ss

MODELS = ("first", "twin", "better")
"""The first two are exchangeable, so a difference found between them is a false alarm."""
SUBJECTS = {"model": ("first", None), "twins": ("twin", "first"), "gain": ("better", "first")}
METRICS = {
    "classes": ("accuracy", "recall", "f1", "mcc", "roc_auc"),
    "more classes": ("precision", "kappa", "f1_macro", "average_precision", "brier"),
    **dict.fromkeys(("passes", "ratings", "amounts"), ("mean",)),
}
_POPULATION = 240_000


@dataclass(frozen=True)
class Case:
    task: str
    """A key of `METRICS`. Ratings are 1 to 5, with `bounds`; amounts are skewed, with none."""
    judge: str
    """"even", "lenient" and "harsh" say how it errs; "useless" guesses."""
    errs: float
    """On what share of rows it gives another answer, the best, or the worst, whatever the truth."""
    labels: int
    rows: int
    base: float = 0.5
    """The share of positives, or the first model's pass rate."""
    size: int = 1
    """Rows in a group, which shares the truth, the models' errors and the judge's in part."""
    scattered: bool = False
    """Whether rows are labelled at random, and not whole groups."""

    def draw(self, random, rows):
        """The truth, the judge's verdict and the models' answers, as arguments of a verb."""

        def normal(*shape):
            own = random.normal(size=(*shape, rows))
            if self.size == 1:
                return own
            shared = random.normal(size=(*shape, rows // self.size)).repeat(self.size, -1)
            return 0.75**0.5 * own + 0.5 * shared

        def judged(truth, best, worst, near):
            if self.judge == "useless":
                return random.permuted(truth, axis=-1)
            wrong = {"even": near, "lenient": best, "harsh": worst}[self.judge]
            return np.where(ndtr(normal(*truth.shape[:-1])) < self.errs, wrong, truth)

        merit = 0.8 * normal() + 0.6 * normal(3)
        if "classes" in self.task:
            truth = (normal() < ndtri(self.base)).astype(int)
            scores = expit(np.array([[1.7], [1.7], [2.2]]) * (truth - 0.5) + merit)
            return truth, judged(truth, 1, 0, 1 - truth), scores
        merit = merit + np.array([[0], [0], [0.25]])
        if self.task == "passes":
            truth = (merit > -ndtri(self.base)).astype(float)
            return truth, judged(truth, 1, 0, 1 - truth), None
        if self.task == "ratings":
            truth = np.digitize(merit, [-1.7, -1.1, -0.4, 0.5]) + 1.0
            near = np.clip(truth + random.choice([-1, 1], truth.shape), 1, 5)
            return truth, judged(truth, 5, 1, near), None
        truth = np.exp(merit / 2)
        return truth, judged(truth, 2 * truth, truth / 2, truth * np.exp(normal(3) / 2)), None

    def report(self, truth, scores, **options):
        def named(columns):
            return dict(zip(MODELS, columns, strict=True))

        options |= {"baseline": "first"}
        if scores is not None:
            metrics = METRICS[self.task]
            return ss.compare(
                truth, y_score=named(scores), metrics=metrics, curves=False, **options
            )
        if "proxy" in options:
            options["proxy"] = named(options["proxy"])
        return ss.means(named(truth), bounds=(1, 5) if self.task == "ratings" else None, **options)

    @property
    def kind(self):
        return (
            "useless" if self.judge == "useless" else "good" if self.judge == "even" else "biased"
        )

    @property
    def design(self):
        return "rows" if self.size == 1 else "scattered in groups" if self.scattered else "groups"


def _cases(tasks, judges, sizes, bases, designs):
    """Each task with each judge and size. The bases and designs take turns."""
    turns = np.random.default_rng(len(judges))
    for task, (judge, errs), (labels, rows) in product(tasks, judges, sizes):
        size, scattered = designs[turns.integers(len(designs))]
        yield Case(task, judge, errs, labels, rows, float(turns.choice(bases)), size, scattered)


TUNING = list(
    _cases(
        METRICS,
        [("even", 0.04), ("lenient", 0.15), ("harsh", 0.04)],
        [(40, 1000), (160, 2000)],
        [0.3, 0.5, 0.8],
        [(1, False), (1, False), (4, False), (20, True)],
    )
)
_JUDGES = [("even", 0.05), ("lenient", 0.25), ("harsh", 0.05), ("useless", 0.5)]
_SIZES = [(30, 1500), (120, 3000)]
HELD_OUT = [
    *_cases(METRICS, _JUDGES, _SIZES, [0.25, 0.6, 0.85], [(1, False)]),
    *_cases(METRICS, _JUDGES[:3], _SIZES, [0.25, 0.6, 0.85], [(3, False), (6, False), (30, True)]),
]
WIDTH = [Case(task, "even", 0.05, 200, 5000) for task in ("passes", "classes")]


def _by_ppi(truth, judged, scores, known, model, versus):
    """PPI++ on what is a mean: a grade, or being right. It knows nothing of groups."""
    from ppi_py import ppi_mean_ci

    both = (
        (truth, judged)
        if scores is None
        else [1.0 * ((scores >= 0.5) == y) for y in (truth, judged)]
    )
    y, f = (each[MODELS.index(model)] - (each[0] if versus else 0) for each in both)
    return np.ravel(ppi_mean_ci(y[known], f[known], f[~known], alpha=0.05))


def simulate(case, samples, with_ppi=False):
    """By metric and subject: our limits, the labels' alone and ppi-python's; and the truth."""
    random = np.random.default_rng(crc32(repr(case).encode()))
    truth, _, scores = case.draw(random, _POPULATION // case.size * case.size)
    exact = case.report(truth, scores, population=True)
    found = defaultdict(list)
    groups = np.arange(case.rows) // case.size if case.size > 1 else None
    for _ in range(samples):
        truth, judged, scores = case.draw(random, case.rows)
        known = (
            random.permutation(case.rows) if case.scattered else np.arange(case.rows)
        ) < case.labels
        report = case.report(np.where(known, truth, np.nan), scores, proxy=judged, groups=groups)
        alone = {
            (each["metric"], each["model"], each["versus"]): each["labels_alone"][1:]
            for each in report.data["proxy"]["estimates"]
        }
        for metric, (subject, (model, versus)) in product(METRICS[case.task], SUBJECTS.items()):
            ours, rival = report.get(metric, model, versus=versus), (None, None)
            if with_ppi and metric in ("accuracy", "mean") and groups is None:
                rival = _by_ppi(truth, judged, scores, known, model, versus)
            if ours == ours:
                found[metric, subject].append(
                    (ours.low, ours.high, *alone[metric, model, versus], *rival)
                )
    return {
        (metric, subject): (
            np.array(limits, float).reshape(-1, 3, 2),
            0.0
            if subject == "twins"
            else exact.get(metric, SUBJECTS[subject][0], versus=SUBJECTS[subject][1]),
        )
        for (metric, subject), limits in found.items()
    }


def scored(limits, truth):
    """Of ours, the labels alone and ppi-python: the coverage, and the width over the second's."""
    widths = limits[..., 1] - limits[..., 0]
    covered = ((limits[..., 0] <= truth) & (truth <= limits[..., 1])).mean(axis=0)
    covered[np.isnan(widths).all(axis=0)] = np.nan
    ratio = np.nan_to_num(widths).mean(axis=0) / widths[:, 1].mean()
    return (*covered, *ratio, np.max(widths[:, 0] - widths[:, 1]))


def main(which, samples=400):
    warnings.simplefilter("ignore")
    with_ppi, cells = find_spec("ppi_py") is not None, []
    for case in TUNING if which == "tuning" else HELD_OUT:
        for key, (limits, truth) in simulate(case, int(samples), with_ppi).items():
            cells.append((case, *key, *scored(limits, truth)))
    print(f"{len(cells)} cells of {samples} samples. Wider than the labels alone: ", end="")
    print(sum(cell[-1] > 1e-12 for cell in cells), "\n")
    print(
        "| Cells | Coverage, mean | Least | Under 93% | Least, labels alone | Width | "
        "ppi-python: mean, least, width | Ours there |"
    )
    print("|---" * 8 + "|")
    for name in (
        lambda case, *_: f"{case.design}",
        lambda case, *_: f"{case.kind} judge",
        lambda case, *_: f"{case.labels} labels",
        lambda case, metric, *_: case.task if metric == "mean" else metric,
        lambda _, __, subject, *___: subject,
    ):
        by_name = defaultdict(list)
        for cell in cells:
            by_name[name(*cell)].append(cell[3:])
        for title, own in by_name.items():
            print(_line(title, np.array(own)))
    print("\nThe least covered, and by the labels alone:")
    for cell in sorted(cells, key=lambda cell: cell[3])[:8]:
        print(f"{cell[3]:.3f} {cell[4]:.3f}", *cell[:3])
    print("\n200 labels in 5,000 rows, 95% agreement: coverage and width, ours and ppi-python's")
    for case in WIDTH if which != "tuning" else ():
        for key, found in simulate(case, int(samples), with_ppi).items():
            ours, _, rival, width, _, rival_width, _ = scored(*found)
            print(
                case.task,
                *key,
                f"{ours:.3f} {width:.2f}",
                f"{rival:.3f} {rival_width:.2f}" * bool(rival == rival),
            )


def _line(title, cells):
    ours, alone, rival, width, _, rival_width, _ = cells.T
    line = (
        f"| {title} ({len(cells)}) | {ours.mean():.3f} | {ours.min():.3f} | {np.sum(ours < 0.93)} "
    )
    line += f"| {alone.min():.3f} | {width.mean():.2f} |"
    if not (has := ~np.isnan(rival)).any():
        return f"{line} | |"
    three = (
        f" {cover[has].mean():.3f}, {cover[has].min():.3f}, {wide[has].mean():.2f} |"
        for cover, wide in ((rival, rival_width), (ours, width))
    )
    return line + "".join(three)


if __name__ == "__main__":
    main(*sys.argv[1:])
