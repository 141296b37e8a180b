"""Numbers computed by R packages, reproduced through the public interface."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support.reports import named_test, quietly, standard_error

import surescore as ss
from surescore.inference.multiplicity import holm

_CURVES = "areas other than the step curve's are not offered"
_APART = "reproduced in test_decision_values"
_POWER = "plan sizes the default interval and test, not Obuchowski's formula"
_ENTROPIES = ("entropy_x", "entropy_y", "joint_entropy", "mutual_information")
LEFT_OUT = {
    (quantity, method): reason
    for quantities, methods, reason in [
        (["pr_auc"], ["trapezoid", "interpolated_integral"], _CURVES),
        (["partial_auc"], ["raw", "mcclish"], _APART),
        (["threshold_midpoint", "threshold_observed"], ["youden"], _APART),
        (["sensitivity", "specificity"], ["youden"], _APART),
        (["calibration_intercept", "calibration_slope"], ["joint_logistic"], _APART),
        (["calibration_intercept"], ["slope_fixed_at_1"], _APART),
        (["z", "p_value"], ["spiegelhalter"], _APART),
        (["n_positive", "n_negative", "power"], ["power_one_auc", "power_two_paired_auc"], _POWER),
        (_ENTROPIES, ["plug_in"], "tested with the information module"),
        (_ENTROPIES, ["miller_madow"], "tested with the information module"),
        (["statistic", "df", "p_value"], ["g_test"], "dependence has its own test"),
    ]
    for quantity in quantities
    for method in methods
}
NAMES = {
    "auc": "roc_auc",
    "youden_j": "youden",
    ("auc", "hand_till"): "roc_auc_ovo",
    ("kappa", "linear"): "kappa_linear",
    ("kappa", "quadratic"): "kappa_quadratic",
}
INTERVALS = {"log": "katz", "koopman_score": "koopman"}


def stem_of(entry):
    """The quantity, and which of its figures is meant."""
    for part in "lower", "upper", "variance", "se", "fold_mean", "fold_sd":
        if entry["quantity"].endswith(f"_{part}"):
            return entry["quantity"].removesuffix(f"_{part}"), part
    return entry["quantity"], "value"


def figure(estimate, entry):
    error = standard_error(estimate)
    found = {"lower": estimate.low, "upper": estimate.high, "se": error, "variance": error**2}
    return found.get(stem_of(entry)[1], estimate)


def of_one_model(entry, rows):
    columns, args, method = entry["columns"], entry["args"], entry["method"]
    quantity, part = stem_of(entry)
    name = NAMES.get((quantity, method)) or NAMES.get(quantity, quantity)
    if (average := method.removeprefix("ovr_")) in ("macro", "micro", "weighted"):
        name += f"_{average}"
    options = {"method": INTERVALS.get(method, "classic"), "level": args.get("level", 0.95)}
    if rows is None:
        options["counts"] = [[args["tn"], args["fp"]], [args["fn"], args["tp"]]]
    else:
        options |= {
            "data": rows,
            "y_true": columns["truth"],
            "y_pred": columns.get("prediction"),
            "y_score": columns.get("score") or columns.get("probabilities"),
            "fold": columns.get("fold"),
            "threshold": args.get("threshold"),
            "labels": args.get("order"),
            "pos_label": None if method == "one_vs_rest" else entry["positive"],
        }
    if method == "count":
        matrix = ss.evaluate(metrics="accuracy", **options).confusion()
        positive = matrix.labels.index(entry["positive"])
        true = positive if quantity in ("tp", "fn") else 1 - positive
        return matrix[true, positive if quantity in ("tp", "fp") else 1 - positive]
    if method == "macro_sens_spec":
        return (1 + ss.evaluate(metrics="youden_macro", **options)["youden_macro"]) / 2
    report = ss.evaluate(metrics=name, **options)
    if part == "fold_sd":
        return report.data["fold_values"][0]["sd"]
    estimate = report.get(name, label=entry["positive"] if method == "one_vs_rest" else None)
    return figure(estimate, entry) / (2 if method == "half_sum" else 1)


def of_two_areas(entry, rows):
    columns, args, quantity = entry["columns"], entry["args"], entry["quantity"]
    options = {"pos_label": entry["positive"], "metrics": "roc_auc", "method": "classic"}
    if "group" in columns:
        parts = {name: rows[rows[columns["group"]] == args[f"group_{name}"]] for name in "ba"}
        reports = {
            name: ss.evaluate(columns["truth"], y_score=columns["score"], data=part, **options)
            for name, part in parts.items()
        }
        report = ss.compare(reports)
    else:
        scores = {name: columns[f"score_{name}"] for name in "ba"}
        report = ss.compare(columns["truth"], y_score=scores, data=rows, **options)
    gap = report.get("roc_auc", "a", versus="b")
    if quantity.startswith("auc_difference"):
        return figure(gap, entry)
    if quantity == "auc_covariance":
        own = sum(standard_error(report.get("roc_auc", name)) ** 2 for name in "ab")
        return (own - standard_error(gap) ** 2) / 2
    if entry["method"] == "delong_unpaired_normal":
        return gap.p_value if quantity == "p_value" else gap / standard_error(gap)
    test = named_test(report, entry["method"].removesuffix("_paired"))
    return getattr(test, "statistic" if quantity == "z" else quantity)


def of_paired_answers(entry, rows):
    columns, args, method = entry["columns"], entry["args"], entry["method"]
    options = {"metrics": "accuracy", "method": "classic", "level": args.get("level", 0.95)}
    if rows is None:
        counts = [args[kind] for kind in ("both", "only_a", "only_b", "neither")]
        truth = np.ones(sum(counts), int)
        answers = {"b": np.repeat([1, 0, 1, 0], counts), "a": np.repeat([1, 1, 0, 0], counts)}
    else:
        truth = rows[columns["truth"]] == entry["positive"]
        if method == "cochran_q":
            cuts = zip(columns["scores"], args["thresholds"], strict=True)
            answers = {name: rows[name] >= cut for name, cut in cuts}
        else:
            answers = {m: rows[columns[f"score_{m}"]] >= args[f"threshold_{m}"] for m in "ba"}
    report = quietly(ss.compare, truth, answers, **options)
    if method == "count":
        fewer = named_test(report, "mcnemar_exact").statistic
        lead = report.get("accuracy", *("ab" if entry["quantity"] == "only_a" else "ba"))
        return fewer + max(lead, 0) * len(truth)
    if method in ("point", "tango"):
        return figure(report.get("accuracy", "a", versus="b"), entry)
    return getattr(named_test(report, method), entry["quantity"])


@cache
def ranked(path, higher, alpha):
    return ss.rank(path, task="dataset", better="higher" if higher else "lower", level=1 - alpha)


def of_ranks(entry, path):
    args, quantity, method = entry["args"], entry["quantity"], entry["method"]
    report = ranked(path, args["higher_is_better"], args.get("alpha", 0.05))
    if quantity in ("mean_rank", "critical_difference"):
        return report.get(quantity, args.get("model"))
    models = [args["model_a"], args["model_b"]] if method == "nemenyi" else []
    return getattr(named_test(report, method.removesuffix("_uncorrected"), *models), quantity)


def reproduce(entry, folder):
    args, method = entry["args"], entry["method"]
    if method == "holm":
        return holm(np.array(args["p_values"]))[args["index"]]
    if "x" in args:
        return figure(
            ss.proportion(args["x"], args["n"], level=args["level"], method=method), entry
        )
    if "block" in entry["columns"]:
        return of_ranks(entry, folder / entry["data"])
    rows = entry["data"] and table(folder / entry["data"])
    for name, value in args.get("where", {}).items():
        rows = rows[rows[name] == value]
    if method.startswith(("delong_paired", "delong_unpaired")):
        return of_two_areas(entry, rows)
    if args.keys() & {"only_a", "threshold_a", "thresholds"}:
        return of_paired_answers(entry, rows)
    return of_one_model(entry, rows)


@cache
def table(path):
    return pd.read_csv(path)


@pytest.fixture(scope="module")
def entries(shared):
    return json.loads((shared / "reference" / "reference.json").read_text())


def test_every_entry_is_reproduced_or_left_out_for_a_reason(entries, shared):
    wrong, checked = [], 0
    for entry in entries:
        if (entry["quantity"], entry["method"]) in LEFT_OUT:
            continue
        found, checked = float(reproduce(entry, shared / "reference")), checked + 1
        expected = np.nan if entry["value"] is None else float(entry["value"])
        absolute = entry["args"].get("abs_tol", 0 if entry["quantity"] == "p_value" else 1e-12)
        if found != pytest.approx(expected, rel=1e-9, abs=absolute, nan_ok=True):
            wrong.append(f"{entry['id']}: {found}, not {expected}")
    assert not wrong, "\n".join(wrong)
    assert checked > 600


def test_every_kind_left_out_exists(entries):
    assert LEFT_OUT.keys() <= {(entry["quantity"], entry["method"]) for entry in entries}
