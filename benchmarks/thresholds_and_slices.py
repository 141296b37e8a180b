"""Coverage at a threshold that the data chose, and how often slices are flagged, by simulation.

Usage: thresholds_and_slices.py [WORD ...] [samples=N]. A word selects parts by their name.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from populations import Task, chosen_parts, run_cells

import surescore as ss


def coverage(samples, one_sample):
    """By metric, where defined. `one_sample` gives a report and the true values."""
    random, held = np.random.default_rng(1), defaultdict(list)
    for _ in range(samples):
        report, truth = one_sample(random)
        for metric, value in truth.items():
            if not np.isnan(estimate := report[metric]):
                held[metric].append(estimate.low - 1e-9 <= value <= estimate.high + 1e-9)
    return {metric: np.mean(each) for metric, each in held.items()}


def tuned(task, goal, separate, samples):
    """The truth is what the threshold that was chosen achieves in the population."""
    metrics = ["f1", "precision", "recall", "specificity"]

    def one_sample(random):
        drawn = replace(task, rows=task.rows * (1 + separate))
        truth, (scores,), design = drawn.draw(random)
        design |= {"cost": {"fp": 1, "fn": 5}} if goal == "cost" else {"threshold": goal}
        if separate:
            design["tune_on"] = design.get("groups", np.arange(len(truth))) % 2 == 0
        report = ss.evaluate(truth, y_score=scores, metrics=metrics, **design)
        tp, fn, fp, tn = task.cells_at(float(report["threshold"]))
        true = [2 * tp / (2 * tp + fp + fn), tp / (tp + fp or 1), tp / (tp + fn), tn / (tn + fp)]
        cost = {"cost": fp + 5 * fn} if goal == "cost" else {}
        return report, dict(zip(metrics, true, strict=True)) | cost

    return coverage(samples, one_sample)


def slices(task, count, planted, samples):
    """The share of data sets with any flag or, if slice 0 has half the skill, with a flag on it."""
    random, flagged = np.random.default_rng(2), []
    sizes = 1 / np.arange(2, count + 2)
    for _ in range(samples):
        truth, (scores, poor), design = task.draw(random, [task.auc, 0.65])
        part = random.choice(count, task.rows, p=sizes / sizes.sum())
        part = part[design["groups"]] if "groups" in design else part
        scores = np.where(planted & (part == 0), poor, scores)
        report = ss.evaluate(truth, y_score=scores, by={"part": part.astype(str)}, **design)
        records = report.data["slices"]
        flagged.append(
            any(
                each["flags"]
                for each in records
                if not planted or each["slice"]["part"] in (0, "0")
            )
        )
    return {"flagged": np.mean(flagged)}


def parts(samples):
    tasks = [Task(100, prevalence=0.3), Task(1000, prevalence=0.1), Task(500, design="groups")]
    cells = [(task, goal, False) for task in tasks for goal in ("f1", "precision>=0.7", "cost")]
    cells += [(tasks[0], "f1", True), (tasks[2], "recall>=0.9", True)]
    yield "tuned thresholds", tuned, [(*each, samples) for each in cells]
    cells = [(Task(600), 3), (Task(2000, prevalence=0.2), 12), (Task(1500, design="groups"), 4)]
    yield (
        "slices",
        slices,
        [
            (*each, planted, samples // (2 + 6 * planted))
            for planted in (False, True)
            for each in cells
        ],
    )


def main(words):
    for name, function, cells in chosen_parts(parts, words):
        print(f"\n{name}: percent of samples")
        for cell, found in zip(cells, run_cells(function, cells), strict=True):
            print(" ", ", ".join(str(each) for each in cell[:-1] if len(str(each)) < 80))
            print("     ", "  ".join(f"{k} {100 * v:.1f}" for k, v in found.items()), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
