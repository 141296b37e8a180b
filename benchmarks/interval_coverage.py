"""How often 95% intervals hold the truth, by seeded simulation through the public functions.

Usage: interval_coverage.py [WORD ...] [samples=N]. A word selects the parts whose name holds it.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from populations import Task, chosen_parts, run_cells
from scipy.special import expit, logit

import surescore as ss

TWO_CLASSES = (
    "accuracy precision f1 f2 youden lr_positive lr_negative mcc mutual_info entropy_true "
    "conditional_entropy roc_auc average_precision log_loss brier absolute_loss"
)
MANY_CLASSES = (
    "f1_macro f1_weighted f2_macro precision_macro precision_weighted specificity_macro "
    "specificity_micro youden_macro kappa_quadratic joint_entropy top2_accuracy roc_auc_macro "
    "roc_auc_micro roc_auc_ovo average_precision_macro average_precision_weighted log_loss brier"
)
DECISIONS = (
    "recall@specificity>=0.9 precision@recall>=0.8 partial_auc@specificity>=0.8 ece net_benefit "
    "calibration_slope calibration_intercept observed_expected"
)
SEVERAL_LABELS = (
    "subset_accuracy hamming_loss f1_micro f1_macro f1_weighted f1_samples roc_auc_macro "
    "average_precision_micro"
)


def coverage(samples, one_sample):
    """By metric, where defined. `one_sample` gives a report and the true values."""
    random, held = np.random.default_rng(1), defaultdict(list)
    for _ in range(samples):
        report, truth = one_sample(random)
        for metric, value in truth.items():
            if not np.isnan(estimate := report[metric]):
                held[metric].append(estimate.low - 1e-9 <= value <= estimate.high + 1e-9)
    return {metric: np.mean(each) for metric, each in held.items()}


def one_model(task, metrics, sharpness, samples):
    """A sharpness over 1 makes the risks too extreme."""
    metrics = metrics.split()

    def evaluate(task, random, **options):
        truth, (scores,), design = task.draw(random)
        scores = expit(sharpness * logit(scores)) if task.classes == 2 else scores
        return ss.evaluate(
            truth, y_score=scores, labels=range(task.classes), metrics=metrics, **design, **options
        )

    whole = evaluate(task.population(), np.random.default_rng(0), method="classic")
    truth = {metric: float(whole[metric]) for metric in metrics}
    if sharpness == 1 and "ece" in truth:
        truth["ece"] = 0.0
    return coverage(samples, lambda random: (evaluate(task, random), truth))


def several_labels(rows, labels, rate, samples):
    """Some rows are hard for all their labels at once."""
    metrics, rates = SEVERAL_LABELS.split(), rate / np.arange(1, labels + 1) ** 0.5

    def evaluate(rows, random):
        truth = random.random((rows, labels)) < rates * 2 * random.random((rows, 1))
        skill = 4 * random.random((rows, 1))
        scores = expit(skill * (truth - 0.5) + random.normal(size=truth.shape) - 0.5)
        return ss.evaluate(truth, y_score=scores, metrics=metrics)

    whole = evaluate(200_000, np.random.default_rng(0))
    truth = {metric: float(whole[metric]) for metric in metrics}
    return coverage(samples, lambda random: (evaluate(rows, random), truth))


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
    two = [Task(30), Task(100, 0.98, prevalence=0.1), Task(500, 0.7, prevalence=0.1)]
    two += [Task(200, design="weights"), Task(150, design="groups"), Task(300, 0.95, design="both")]
    two += [Task(400, 0.95, prevalence=0.02, design="case-control")]
    many = [
        Task(40, classes=3),
        Task(100, 0.99, 5, 0.1),
        Task(300, 0.9, 10, 0.1),
        Task(300, 0.9, 30),
    ]
    many += [Task(300, 0.9, 4, 0.1, design) for design in ("weights", "groups")]
    yield "two classes", one_model, [(task, TWO_CLASSES, 1, samples) for task in two]
    yield "many classes", one_model, [(task, MANY_CLASSES, 1, samples) for task in many]
    risks = [
        (Task(60), 1),
        (Task(300, prevalence=0.2), 1),
        (Task(300, prevalence=0.2), 2),
        (Task(2000), 1.2),
    ]
    risks += [(Task(400, design="groups"), 2), (Task(400, design="weights"), 1)]
    yield "floors and calibration", one_model, [(t, DECISIONS, s, samples) for t, s in risks]
    yield "several labels", several_labels, [(40, 3, 0.4, samples), (300, 10, 0.2, samples)]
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
