"""The methods paragraph's sentences on what was evaluated, against what, and by which metrics."""

import re
from collections.abc import Iterator

from surescore.messages import counted, joined
from surescore.names import split_average, split_derived
from surescore.render.contents import Contents
from surescore.render.counted import class_rows, tries_text
from surescore.render.html.sources import IN_TEXT
from surescore.results import Report

_MOST_NAMES = 12
_IN_PROSE = {
    "roc_auc": "ROC AUC",
    "roc_auc_ovo": "one-against-one ROC AUC",
    "partial_auc": "partial ROC AUC",
    "brier": "Brier score",
    "ece": "expected calibration error",
    "observed_expected": "observed-to-expected ratio",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "tpr": "true positive rate",
    "fpr": "false positive rate",
    "fnr": "false negative rate",
    "lr_positive": "positive likelihood ratio",
    "lr_negative": "negative likelihood ratio",
    "mcc": "Matthews correlation coefficient",
    "kappa": "Cohen's kappa",
    "kappa_linear": "linearly weighted kappa",
    "kappa_quadratic": "quadratically weighted kappa",
    "jaccard": "Jaccard index",
    "youden": "Youden's J",
    "gini": "Gini coefficient",
    "ks": "Kolmogorov-Smirnov statistic",
    "kl_divergence": "Kullback-Leibler divergence",
    "hamming_loss": "Hamming loss",
    "mutual_info": "mutual information",
    "mae": "mean absolute error",
    "mse": "mean squared error",
    "rmse": "root mean squared error",
    "r2": "R²",
    "pearson": "Pearson's r",
}
_AVERAGED = {"weighted": "size-weighted", "samples": "row-averaged"}
_DERIVED = {"best": "the leader's {}", "new_slice": "{} in a new slice"}
_NO_METRICS = ("threshold", "critical_difference")
_UNNAMED = ("model", "values", "y_pred", "y_score")


def in_prose(contents: Contents, metric: str) -> str:
    """`macro-averaged F1` for `f1_macro`."""
    kind, inner = split_derived(metric)
    if kind:
        return _DERIVED.get(kind, f"the {kind} in {{}}").format(in_prose(contents, inner))
    own, at, condition = metric.partition("@")
    stem, average = split_average(own)
    word = contents.word(stem)
    name = _IN_PROSE.get(word.lower()) or _IN_PROSE.get(stem) or word.replace("_", " ")
    name = name.upper() if re.fullmatch(r"f[\d.]+", name) else name
    name = f"{_AVERAGED.get(average, f'{average}-averaged')} {name}" if average else name
    if not at or stem == "pass":
        return name + at + condition
    if condition.startswith("top"):
        return f"{name} in the top {condition[3:]}{' of' * condition.endswith('%')} rows"
    condition = re.sub(r"^\w+", lambda floor: in_prose(contents, floor[0]), condition)
    return f"{name} at {condition.replace('>=', ' ≥ ').replace('<=', ' ≤ ')}"


def on_models(contents: Contents) -> Iterator[str]:
    report, models = contents.report, contents.models
    if report.settings.get("verb") in ("plan", "dependence") or not models:
        return
    names = joined([f"“{model}”" for model in models], _MOST_NAMES)
    if len(models) > 1:
        baseline = report.settings.get("baseline")
        against = "" if baseline is None else f", with “{baseline}” as the baseline"
        yield f"We compared {len(models):,} models, {names}{against}."
    else:
        yield f"We evaluated one model{f', {names}' * (models[0] not in _UNNAMED)}."
    yield from _on_truth(report)
    named = (each for each in report.settings.get("metrics", ()) if each not in _NO_METRICS)
    if metrics := [in_prose(contents, each) for each in named]:
        verb = "metrics were" if metrics[1:] else "metric was"
        yield f"The {verb} {joined(metrics, len(metrics))}."


def _on_truth(report: Report) -> Iterator[str]:
    data = report.data
    labels, positive, target = data.get("labels") or (), data.get("pos_label"), data.get("target")
    column = (data.get("columns") or {}).get("y_true")
    outcome = "The outcome" + f" (“{column}”)" * (column not in (None, "y_true"))
    if target == "numbers":
        yield f"{outcome} was numeric, and an error was the prediction minus the true value."
    elif data.get("multi_label"):
        count = counted(data.get("all_labels", len(labels)), "label")
        yield f"{outcome} was a set out of {count}, and one only predicted was a false positive."
    elif target == "distributions":
        yield (
            f"{outcome} was a distribution over {len(labels):,} classes; all metrics but losses "
            "used its likeliest class."
        )
    elif labels:
        yield f"{outcome} had {counted(len(labels), 'class', 'classes')}."
    if positive is not None:
        rows = class_rows(data).get(positive)
        noun = "labelled row" if "proxy" in data else "row"
        size = "" if rows is None else f" ({counted(rows, noun)})"
        yield f"The positive class was “{positive}”{size}."
    if bounds := data.get("bounds"):
        yield f"Each row had a grade, taken to run from {bounds[0]:g} to {bounds[-1]:g}."


def on_unit(report: Report) -> Iterator[str]:
    data = report.data
    if tries := data.get("tries"):
        yield (
            f"Each row was an item with {tries_text(tries)}, which were reduced to one number, "
            "so that each item counted once."
        )
    if groups := data.get("groups"):
        column = (data.get("columns") or {}).get("groups")
        by = "" if column in (None, "groups") else f" by “{column}”"
        yield (
            f"Rows were clustered in {counted(groups, 'group')}{by}, which were taken as the "
            "independent units."
        )
    elif data.get("rows") and not data.get("tasks"):
        other = ", not the label" * bool(data.get("multi_label"))
        yield f"The row was taken as the independent unit{other}."


def on_left_out(report: Report) -> Iterator[str]:
    data, settings = report.data, report.settings
    left_out = data.get("left_out") or {}
    if "where" in left_out:
        conditions = " and ".join(settings.get("where", ()))
        yield f"We left out {counted(left_out['where'], 'row')} that did not meet {conditions}."
    if "ignore_label" in left_out:
        labels = joined([f"“{label}”" for label in settings.get("ignore_label", ())])
        yield f"We left out {counted(left_out['ignore_label'], 'row')} labelled {labels}."
    if data.get("dropped"):
        yield f"We left out {counted(data['dropped'], 'row')} with a missing value."
    yield from _on_answers(report)


def _on_answers(report: Report) -> Iterator[str]:
    data = report.data
    if not (audit := data.get("audit")):
        outside = (each.rows[each.predicted == len(each)].sum() for each in report.confusions)
        if total := sum(outside):
            yield f"Answers that matched no class ({total:,.0f} in all) counted as wrong."
        return
    yield "Answers were matched to the rows by their ids."
    missing = "counted as wrong"
    if data.get("scale") or data.get("target") in ("grades", "numbers"):
        missing = "left their rows out, for every model"
    elif data.get("multi_label"):
        missing = "left their rows out" if data.get("dropped") else "counted as empty sets"
    fates = {
        "missing": f"Missing answers {{}} {missing}.",
        "invalid": "Answers that were empty or matched no class {} counted as wrong.",
        "tidied": "Answers that differed from a class only in case or space {} counted as it.",
        "repeated": "Identical repeated answers {} counted once.",
        "unknown": "Answers to unknown ids {} were left out.",
    }
    for kind, fate in fates.items():
        if total := sum(found.get(kind, 0) for found in audit.values()):
            yield fate.format(f"({total:,} in all)")


def on_grades(report: Report) -> Iterator[str]:
    metrics = " ".join(report.settings.get("metrics", ()))
    if "pass@" in metrics:
        yield (
            "The chance that any of k tries is right (pass@k) was estimated without bias from all "
            f"of an item's tries ({IN_TEXT['chen']})."
        )
    if "pass^" in metrics:
        yield f"The chance that all k tries are right (pass^k) follows {IN_TEXT['yao']}."
    if "mean_macro" in metrics:
        yield "In the macro-averaged mean, each slice counted the same."
    if "win_rate" in metrics:
        yield "A win rate is the chance that one model beats another on a row, ties counting half."
        yield from ["It was tested against one half."] * (not report.settings.get("population"))
