"""Notes that speak up where a number would mislead."""

import re
from collections.abc import Iterator

import numpy as np

from surescore.messages import Note, counted, joined, option
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.diagnostics.errors import error_diagnostics
from surescore.pipeline.diagnostics.metrics import metric_diagnostics
from surescore.pipeline.diagnostics.targets import set_diagnostics, share_diagnostics
from surescore.render.digits import percent
from surescore.summaries.design import Design

RARE = 0.1
FEW = 30
FEW_GROUPS = 10

_SKIPPING_HELPS = re.compile(r"precision|npv|f[\d.]|jaccard|mcc|kappa|mutual|conditional")


def diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    if context.dataset.target == "grades":
        if context.dataset.paired:  # Separate samples are each looked at on their own.
            yield from sample_diagnostics(context.summaries[0].design)
        return
    if context.dataset.target == "numbers":
        yield from error_diagnostics(context)
        yield from sample_diagnostics(context.summaries[0].design)
        return
    if context.dataset.target == "sets":
        yield from sample_diagnostics(context.summaries[0].design)
        yield from _classes_left_out(context)
        yield from _rows_left_out(context)
        yield from set_diagnostics(context)
        return
    if context.dataset.target == "distributions":
        yield from share_diagnostics(context)
        yield from sample_diagnostics(context.summaries[0].design)
        yield from _classes_left_out(context)
        yield from metric_diagnostics(context)
        return
    yield from _no_better_than_guessing(context)
    yield from _rewarded_for_skipping(context)
    yield from _reversed_scores(context)
    yield from _classes_never_found(context)
    yield from _small_classes(context)
    yield from sample_diagnostics(context.summaries[0].design)
    yield from _rare_positives(context)
    yield from _classes_left_out(context)
    yield from metric_diagnostics(context)


def has_rare_positives(design: Design, positive: int | None) -> bool:
    share = 0.0 if positive is None else float(design.shares[positive])
    # Rounded, so that a prevalence of exactly RARE does not depend on the order of a sum.
    return share > 0 and round(share, 10) < RARE


def _no_better_than_guessing(context: DiagnosticContext) -> Iterator[Note]:
    name = next(
        (each.name for each in context.metrics if each.name in ("accuracy", "error_rate")), None
    )
    if name is None:
        return
    estimates = [
        context.findings.estimates[name, model, None] for model in range(len(context.summaries))
    ]
    weak = [
        model
        for model, each in enumerate(estimates)
        if each.limits.low[0] <= each.chance[0] or name != "accuracy"
        if each.limits.high[0] >= each.chance[0] or name == "accuracy"
    ]
    shares = context.as_reported[0].design.shares
    if weak and shares.max() < 1:
        advice = f": {context.look_at('balanced_accuracy', 'recall')}"
        if any(_rare_positives(context)):  # That note gives the advice.
            advice = ", which says little when positives are rare"
        yield Note(
            "no_better_than_majority",
            f"Always guessing {context.classes([int(shares.argmax())])} is right on "
            f"{percent(100 * shares.max())} of rows. {context.about(weak)} did not show a better "
            f"accuracy{advice}.",
        )


def _rewarded_for_skipping(context: DiagnosticContext) -> Iterator[Note]:
    """An answer that is no class lowers a recall, but it is nobody's false alarm."""
    names = [
        each.name
        for each in context.metrics
        if each.needs == "labels" and _SKIPPING_HELPS.match(each.name)
    ]
    if not names or len(context.summaries) < 2:
        return
    lost = np.array([each.table.margins[1][-1] / each.design.total for each in context.summaries])
    if skipping := (lost - lost.min() > 0.02).nonzero()[0].tolist():
        yield Note(
            "skipping_helps",
            f"{context.about(skipping)} gave no valid answer more often than the others. On hard "
            f"rows that can raise {joined(names, 3)}: {context.look_at('accuracy', 'recall')}.",
        )


def _reversed_scores(context: DiagnosticContext) -> Iterator[Note]:
    positive, estimates = context.dataset.positive, context.findings.estimates
    name = next((name for name in ("roc_auc", "gini") if (name, 0, None) in estimates), None)
    if name is None:
        return
    chance, far_below = (0.5, 0.35) if name == "roc_auc" else (0.0, -0.3)
    wrong_way = [
        model
        for model in range(len(context.summaries))
        if (own := estimates[name, model, None]).limits.high[0] < chance or own.value[0] < far_below
    ]
    if wrong_way and positive is not None:
        side, mend = "lower", f"If low scores mean positive, add {option('low_is_positive', True)}"
        if context.summaries[0].model.negated:
            side, mend = "higher", f"If that is meant, leave out {option('low_is_positive')}"
        yield Note(
            "scores_reversed",
            f"{context.about(wrong_way)} gave {context.classes([positive])} the {side} scores (ROC "
            f"AUC under 0.5). If they are another class's, name it with {option('pos_label')}. "
            f"{mend}.",
        )


def _classes_never_found(context: DiagnosticContext) -> Iterator[Note]:
    if all(metric.needs != "labels" for metric in context.metrics):
        return
    by_classes: dict[tuple[int, ...], list[int]] = {}
    for model, summaries in enumerate(context.summaries):
        table = summaries.table
        found = table.true[table.true == table.predicted]
        if len(found) == table.n_classes:
            continue
        missed = summaries.design.classes.rows > 0
        missed[found] = False
        if codes := tuple(missed.nonzero()[0].tolist()):
            by_classes.setdefault(codes, []).append(model)
    for codes, models in by_classes.items():
        rows = context.summaries[0].design.classes.rows[list(codes)].sum()
        size = "" if context.dataset.is_shares else f" ({counted(rows, 'row')})"
        yield Note(
            "class_never_found",
            f"{context.about(models)} never found {context.classes(codes)}{size}. Check its "
            "labels, or its threshold.",
        )


def _small_classes(context: DiagnosticContext) -> Iterator[Note]:
    design, positive = context.summaries[0].design, context.dataset.positive
    sizes, unit = design.classes.rows, "row"
    if design.class_groups is not None:
        sizes, unit = design.class_groups, "group"
    if not any(0 < size < FEW for size in sizes.tolist()):
        return
    small = ((sizes > 0) & (sizes < FEW)).nonzero()[0]
    if positive is not None and positive in small:
        text = (
            f"The results rest on only {counted(sizes[positive], 'positive ' + unit)}, so expect "
            "wide intervals. More positives would narrow them most."
        )
        yield Note("few_positives", text)
    elif len(sizes) == 2 or sizes[small].min() < FEW / 3:
        small = small[sizes[small].argsort(kind="stable")]
        text = (
            f"Little is known of {context.classes(small)}, with "
            f"{'as few as' if len(small) > 1 else 'only'} {counted(sizes[small[0]], unit)}."
        )
        yield Note("small_classes", text)


def sample_diagnostics(design: Design) -> Iterator[Note]:
    if design.n_groups is not None and design.n_groups < FEW_GROUPS:
        yield Note(
            "few_groups",
            f"There are only {design.n_groups} groups, and it is they that count, not the rows. "
            "The intervals are wide and rough until there are more groups.",
        )
    if design.effective_n < min(design.n / 4, 1000):
        yield Note(
            "uneven_weights",
            f"A few rows carry most of the weight: the {design.n:,.0f} rows tell about as much as "
            f"{design.effective_n:,.0f} equal ones. Sample more of the heavy kind.",
        )


def _rare_positives(context: DiagnosticContext) -> Iterator[Note]:
    design, positive = context.as_reported[0].design, context.dataset.positive
    flattering = [each.name for each in context.metrics if each.name in ("roc_auc", "accuracy")]
    if positive is not None and flattering and has_rare_positives(design, positive):
        better = ["average_precision"] if "roc_auc" in flattering else ["f1", "recall"]
        verb = "flatters" if len(flattering) == 1 else "flatter"
        advice = f"{joined(flattering)} {verb}, so {context.look_at(*better)}"
        share = percent(100 * design.shares[positive])
        share += " by weight" * (context.dataset.weight_unit is not None)
        yield Note("rare_positives", f"Positives are rare ({share}): {advice}.")


def _classes_left_out(context: DiagnosticContext) -> Iterator[Note]:
    by_classes: dict[tuple[int, ...], dict[str, None]] = {}
    for (name, _, _), estimates in context.findings.estimates.stored.items():
        if estimates.left_out and not np.isnan(estimates.value[0]):
            by_classes.setdefault(tuple(estimates.left_out), {})[name] = None
    for codes, names in by_classes.items():
        yield Note(
            "classes_left_out",
            f"{context.classes(codes)} {'were' if len(codes) > 1 else 'was'} left out of "
            f"{', '.join(names)}, having no row or no prediction to judge by.",
        )


def _rows_left_out(context: DiagnosticContext) -> Iterator[Note]:
    rows = context.summaries[0].design.n
    for metric in context.metrics:
        fewest = min(
            context.findings.of(metric, model).n[0] for model in range(len(context.summaries))
        )
        if metric.average == "samples" and fewest < rows:
            yield Note(
                "rows_left_out",
                f"{metric.name} leaves out {counted(rows - fewest, 'row')} for which it is "
                "undefined, where scikit-learn by default counts 0.",
            )
