"""The answers on scores: curves, the threshold and calibration."""

from collections.abc import Iterator

import numpy as np

from surescore.messages import joined
from surescore.render import digits
from surescore.render.by_class import curves_in_order
from surescore.render.contents import CALIBRATED, MISCALIBRATED, Contents, Measure, threshold_of
from surescore.render.html.answers.wording import class_name, of_model, subject, two_models, values
from surescore.render.tables.cells import no_skill_text
from surescore.results import Curve, Estimate

IDEAL = CALIBRATED | {"ece": 0}
_AREAS = ("roc_auc", "average_precision")
_MOST_FOUND = 0.8
_MOST_NUMBERS = 4


def _first_of_each(contents: Contents, kind: str) -> list[Curve]:
    """The curve of each model that is spoken of, or that of its weakest class."""
    firsts = {curve.model: curve for curve in reversed(curves_in_order(contents, kind))}
    return [firsts[model] for model in two_models(contents) if model in firsts]


def on_curves(contents: Contents, with_gain: bool) -> Iterator[str]:
    areas = [each for each in contents.measures if each.metric.startswith(_AREAS)]
    if any(note.code == "rare_positives" for note in contents.report.notes):
        areas.sort(key=lambda each: each.metric.startswith("roc_auc"))
    for measure in areas[:1]:
        chance = no_skill_text(measure.metric, contents.estimates[measure].values())
        guess = f" and guessing {chance}" * bool(chance)
        yield f"{values(contents, measure)}, where a perfect order gets 1{guess}."
    for curve in _first_of_each(contents, "gain") if with_gain else ():
        at = np.abs(curve.selection_rate - 0.1).argmin()
        top, found = (
            digits.percent(100 * curve[name][at]) for name in ("selection_rate", "recall")
        )
        whom = subject(contents, curve.model)
        yield f"The {top} of rows that {whom} puts first hold {found} of {_positives(curve)}."
    for curve in _first_of_each(contents, "roc"):
        at = (curve.tpr >= _MOST_FOUND).argmax()
        found, false = (digits.percent(100 * curve[name][at]) for name in ("tpr", "fpr"))
        weakest = f", its weakest {contents.class_nouns[0]}" * (curve.label is not None)
        yield (
            f"To find {found} of {_positives(curve)}{weakest}, {subject(contents, curve.model)} "
            f"also flags {false} of the other rows."
        )


def _positives(curve: Curve) -> str:
    return "the positives" if curve.label is None else class_name(curve.label)


def on_threshold(contents: Contents) -> Iterator[str]:
    report, positive = contents.report, contents.report.data.get("pos_label")
    matrices = {matrix.model: matrix for matrix in report.confusions}
    cuts = {model: threshold_of(report, model) for model in two_models(contents)}
    if "proxy" in report.data:
        yield "This section counts only the labelled rows, so it differs from the results above."
    if "runs" in report.data and report.settings.get("threshold_rule"):
        yield f"Each run has its own threshold, chosen by {report.settings['threshold_rule']}."
    elif all(cut is None for cut in cuts.values()):
        yield "No threshold on the scores was set. The slider shows what each would do."
    for model, cut in cuts.items():
        if cut is None:
            continue
        where = f"At a threshold of {'about ' * (float(f'{cut:.4g}') != cut)}{cut:.4g}"
        whom = subject(contents, model)
        if cut in (np.inf, -np.inf):
            yield f"The threshold that was chosen lets {whom} flag no row."
        elif positive is None or (matrix := matrices.get(model)) is None:
            yield f"{where}, {whom} decides on each {contents.class_nouns[0]} by itself."
        else:
            place = matrix.labels.index(positive)
            cells = matrix.counts if matrix.weight is None else matrix.weighted
            right, held, flagged = cells[place, place], cells[place].sum(), cells[:, place].sum()
            found, false = f"{right:,} of the {held:,}", f"{flagged - right:,} of its {flagged:,}"
            if matrix.weight is not None:
                found = f"{digits.percent(100 * right / (held or 1))} of the"
                false = f"{digits.percent(100 * (flagged - right) / (flagged or 1))} of its"
            alarms = f"{false} alarms are false" if flagged else "it raises no alarm"
            yield f"{where}, {whom} finds {found} positives, and {alarms}."


def on_calibration(contents: Contents) -> Iterator[str]:
    measures = [each for each in contents.estimates if each.metric in IDEAL]
    if not any(each.metric in CALIBRATED for each in measures):
        yield from (f"{values(contents, each)}, where 0 is ideal." for each in measures[:1])
        yield from _on_reliability(contents)
        return
    for model in two_models(contents):
        own = [(each, contents.estimates[each][model]) for each in measures]
        faults = {each: fault for each, one in own if (fault := _fault(contents, each, one))}
        numbers = [
            f"{contents.title(each)} is {digits.with_interval(one)}, where {IDEAL[each.metric]} is "
            "ideal"
            for each, one in own
            if each in faults or not faults
        ]
        finding = "were not shown to be off"
        if faults:
            finding = f"are {joined(list(dict.fromkeys(faults.values())))}"
        whose = of_model(contents, model)
        yield f"The risks{whose} {finding}: {'; '.join(numbers[:_MOST_NUMBERS])}."


def _fault(contents: Contents, measure: Measure, own: Estimate) -> str | None:
    low, high = contents.limits(own)
    ideal = IDEAL[measure.metric]
    if measure.metric in MISCALIBRATED and (high < ideal or low > ideal):
        return MISCALIBRATED[measure.metric][low > ideal]
    return None


def _on_reliability(contents: Contents) -> Iterator[str]:
    """Where the curve's band lies furthest from the diagonal."""
    yield "Calibration was not tested: add calibration_slope and calibration_intercept for that."
    for curve in _first_of_each(contents, "calibration"):
        ends = ("", "") if contents.is_exact else ("_low", "_high")
        low, high = (curve[f"observed{end}"] for end in ends)
        miss = np.nan_to_num(np.maximum(low - curve.predicted, curve.predicted - high))
        at, whom = (miss * np.sqrt(curve.rows)).argmax(), subject(contents, curve.model)
        of_class = "" if curve.label is None else f" for {class_name(curve.label)}"
        if miss[at] <= 0:
            yield f"The curve of {whom}{of_class} is nowhere clearly off the ideal, the diagonal."
            continue
        said, seen = (digits.percent(100 * curve[name][at]) for name in ("predicted", "observed"))
        yield f"Where {whom} says {said}{of_class}, {seen} come true; ideally the two are equal."
