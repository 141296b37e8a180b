"""A methods paragraph to copy, written from what each estimate and test says was done."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from surescore.messages import counted, joined
from surescore.render.contents import Contents, assumed_prevalence
from surescore.render.digits import level_percent
from surescore.render.html import study
from surescore.render.html.luck import on_luck
from surescore.render.html.sources import (
    IN_TEXT,
    INTERVALS,
    SOURCES,
    TESTS,
    TESTS_BEHIND_INTERVALS,
    Source,
)
from surescore.results import Entry, Estimate, Report, Test
from surescore.results.records import slice_text

_ONE_MORE_ROW = (
    "The “one more row” method is closed-form: each limit allows for one further observation, "
    "mostly of the kind that would push that limit outward. It was tuned by simulation and has not "
    "been peer reviewed."
)
_ERRORS = {"fp": "a false positive", "fn": "a false negative"}


class Methods(NamedTuple):
    paragraph: str
    sources: list[Source]


def of(report: Report) -> Methods:
    used = {entry.estimate.method for entry in report.entries}
    contents = Contents(report)
    sentences = [
        *study.on_models(contents),
        *_design(report),
        *_threshold(report),
        *_intervals(contents),
        *([_ONE_MORE_ROW] if "one_more_row" in used else []),
        *on_luck(report),
        *_tests(report),
        *study.on_grades(report),
        *_particulars(report),
        f"The analysis used surescore {report.settings.get('version', '')}".rstrip() + ".",
    ]
    paragraph = " ".join(sentences)
    return Methods(paragraph, [each for each in SOURCES.values() if each.in_text in paragraph])


def provenance(report: Report) -> dict[str, str]:
    """What it takes to make the report again."""
    settings, columns = report.settings, report.data.get("columns") or {}
    named = ", ".join(f"{role}={name!r}" for role, name in columns.items() if name is not None)
    facts = {
        "Command": settings.get("command"),
        # From Python there is no command, and the names of the columns are the next best thing.
        "Function": None if settings.get("command") else f"surescore.{settings.get('verb')}",
        "Columns": None if settings.get("command") else named,
        "Method": settings.get("method"),
        "Seed": settings.get("random_state"),
        "Version": settings.get("version") and f"surescore {settings['version']}",
    }
    return {name: str(fact) for name, fact in facts.items() if fact not in (None, "")}


def _design(report: Report) -> Iterator[str]:
    data, settings, rows = report.data, report.settings, report.data.get("rows") or 0
    if settings.get("verb") == "plan":
        yield _plan(report)
    elif data.get("tasks"):
        yield f"The models were ranked on each of {counted(data['tasks'], 'data set')}."
    elif settings.get("population"):
        yield (
            "The data were taken as the whole population, so values are exact: no confidence "
            "intervals or tests were computed, and models were compared by value."
        )
    elif data.get("rows_by_model"):
        yield f"The results rest on separate samples of {counted(rows, 'row')} in all."
    elif rows:
        yield f"The results rest on {counted(rows, 'row')}."
    if proxy := data.get("proxy"):
        yield (
            f"The truth was known for {proxy['labelled']:,} of them, taken to be a random sample, "
            "and a proxy for all. Where it narrowed the interval, the proxy was used to correct "
            "the estimate from that sample, so that its own errors cause no bias."
        )
    yield from study.on_left_out(report)
    if share := assumed_prevalence(report):
        yield (
            f"The two classes were reweighted to a prevalence of {share}, which was taken as known."
        )
    if settings.get("low_is_positive") and data.get("scale"):
        yield "Lower scores indicated the positive class."
    if settings.get("population"):
        yield from ["Rows were weighted."] * bool(data.get("weighted"))
        return
    yield from study.on_unit(report)
    if data.get("weighted"):
        yield "Rows were weighted by their sampling weights, and the intervals allow for that."
    if data.get("folds"):
        repeats = data.get("repeats") or 1
        again = f", repeated {repeats} times" if repeats > 1 else ""
        yield f"Estimates are means over {data['folds']}-fold cross-validation{again}."


def _plan(report: Report) -> str:
    settings = report.settings
    level, name = level_percent(settings["level"]), settings.get("planned")
    expected = f"an expected {name} of {settings['expected']:g}"
    start = f"The sample size is the least at which, for {expected},"
    if settings.get("margin") is not None:
        return (
            f"{start} the {level} interval by {INTERVALS['one_more_row']} has a half-width of at "
            f"most {settings['margin']:g}."
        )
    return (
        f"{start} a two-sided paired test at the {level} level detects a difference of "
        f"{settings['difference']:g} with {level_percent(settings['power'])} power, by a normal "
        "approximation."
    )


def _threshold(report: Report) -> Iterator[str]:
    settings = report.settings
    rule = settings.get("threshold_rule")
    if not rule:
        if settings.get("threshold") is not None:
            side = "most" if settings.get("low_is_positive") else "least"
            yield f"Scores of at {side} {settings['threshold']} were taken as positive."
        return
    if rule == "cost":
        costs = (
            f"{_ERRORS.get(kind, kind)}: {cost}"
            for kind, cost in (settings.get("cost") or {}).items()
        )
        aim = f"for the least cost ({'; '.join(costs)})"
    else:
        aim = f"to meet {rule}" if any(sign in rule for sign in "<>") else f"for the best {rule}"
    if settings.get("threshold_from") == "tune_on":
        rows = counted(report.data.get("tuning_rows") or 0, "other row")
        yield f"Thresholds were chosen {aim} on {rows}, which enter no result."
    elif settings.get("threshold_from") == "all_rows":
        yield f"Thresholds were chosen {aim} on all rows."
    else:
        yield f"Thresholds were chosen {aim} by cross-fitting: no row helped to choose its own."


def _intervals(contents: Contents) -> Iterator[str]:
    report, level = contents.report, level_percent(contents.level)
    with_limits = [each for each in report.entries if each.estimate.low <= each.estimate.high]
    if own := _by_method(contents, (each for each in with_limits if each.versus is None)):
        yield f"Two-sided {level} confidence intervals were computed {own}."
    if differences := _by_method(contents, (each for each in with_limits if each.versus)):
        pairing = "unpaired" if report.settings.get("paired") is False else "paired"
        how = "by the same method" if differences == own else differences
        yield f"Differences were {pairing}, and tested {how}."


def _by_method(contents: Contents, entries: Iterable[Entry]) -> str:
    """`by Wilson's method for recall; and by DeLong's for ROC AUC`."""
    metrics: dict[str, dict[str, None]] = {}
    for entry in entries:
        if entry.estimate.method:
            metrics.setdefault(entry.estimate.method, {})[entry.metric] = None
    parts = [
        f"by {_called(method, INTERVALS, 'method')}"
        + (
            f" for {joined([study.in_prose(contents, name) for name in names], len(names))}"
            if len(metrics) > 1
            else ""
        )
        for method, names in metrics.items()
    ]
    return "; ".join(parts)


def _tests(report: Report) -> Iterator[str]:
    names = dict.fromkeys(test.name.removesuffix("_tie_corrected") for test in report.tests)
    apart = [name for name in names if name in TESTS or not name.startswith(TESTS_BEHIND_INTERVALS)]
    if apart:
        called = [_called(name, TESTS, "test") for name in apart]
        yield f"We also report {joined(called, len(called))}."
    if "wilcoxon" in names:
        yield "Conclusions about a pair rest on Wilcoxon's test."
    results: list[Estimate | Test] = [each.estimate for each in report.entries if each.versus]
    results += report.tests
    if any(each.p_adjusted not in (None, each.p_value) for each in results):
        yield (
            "Within each metric, p-values were adjusted for the number of pairs by Holm's method "
            f"({IN_TEXT['holm']}); the intervals were not."
        )


def _particulars(report: Report) -> Iterator[str]:
    """What the name of a method leaves unsaid."""
    used = {(entry.metric, entry.estimate.method) for entry in report.entries}
    metrics = {metric for metric, _ in used}
    shuffled = any(test.name == "independence" for test in report.tests)
    if shuffled or any(method == "bootstrap" for _, method in used):
        resamples, seed = report.settings.get("resamples"), report.settings.get("random_state")
        yield f"{counted(resamples or 0, 'resample')} were drawn, with the seed {seed}."
    if ("roc_auc", "one_more_row") in used:
        yield f"The variance of ROC AUC builds on DeLong's ({IN_TEXT['delong']})."
    if report.data.get("groups") and used & {("roc_auc", "one_more_row"), ("roc_auc", "delong")}:
        yield f"For ROC AUC, DeLong's components were summed by group ({IN_TEXT['obuchowski']})."
    if report.data.get("target") == "numbers":
        yield from _of_numbers(used)
    if "roc_auc_ovo" in metrics:
        yield f"One-against-one AUC is the mean over pairs of classes ({IN_TEXT['hand']})."
    if "net_benefit" in metrics:
        yield f"Net benefit is that of decision curve analysis ({IN_TEXT['vickers']})."
    if any("@top" in metric for metric in metrics):
        yield "Rows tied at the cut for the top of the list were counted in equal part."
    if report.settings.get("population"):
        yield from ["Rules were judged by value."] * bool(report.rules)
        return
    if any("@top" in metric and method == "one_more_row" for metric, method in used):
        yield "The intervals allow for that cut being estimated."
    if ("ks", "one_more_row") in used:
        yield "The interval of the Kolmogorov-Smirnov statistic allows for its bias as a maximum."
    predictive = {method for metric, method in used if metric in ("precision", "npv")}
    if assumed_prevalence(report) and predictive & {"one_more_row", "katz", "koopman"}:
        yield (
            "Limits for predictive values follow from those of the likelihood ratios "
            f"({IN_TEXT['mercaldo']})."
        )
    if slices := report.data.get("slices"):
        columns = list({" and ".join(f"“{name}”" for name in s["slice"]): None for s in slices})
        yield (
            f"Results were also sliced by {', and by '.join(columns)}. A slice was flagged only "
            "if it differed from the other rows after Bonferroni's adjustment for the number of "
            "slices, metrics and models."
        )
    if planned := report.settings.get("anytime"):
        size = "500 independent units" if planned is True else counted(planned, "row")
        yield (
            "Intervals and p-values are anytime-valid: they allow for repeated looks at a growing "
            f"sample, by an asymptotic confidence sequence ({IN_TEXT['waudby_smith']}) tuned for "
            f"{size}."
        )
    if references := [slice_text((*each.items(),)) for each in report.data.get("reference", ())]:
        yield f"Gaps and ratios were taken from the reference slice {joined(references)}."
    if any(metric.startswith("trend(") for metric in metrics):
        yield "A trend is the least-squares slope of the slices' values on their position."
    if search := report.data.get("search"):
        yield (
            f"We screened {search['slices']:,} slices of one or two conditions on each of two "
            "random halves of the data. The weakest were tested and estimated on the other half, "
            "at error rates that summed to the one allowed."
        )
    if rules := list({rule.rule: None for rule in report.rules}):
        yield f"We required {joined(rules, len(rules))}."
        yield "A rule passed only if the whole interval met it."
    if report.data.get("rule_slices"):
        yield (
            "A rule on slices passed only if it did in each, and failed only after Bonferroni's "
            "adjustment for their number."
        )


def _of_numbers(used: set[tuple[str, str | None]]) -> Iterator[str]:
    if any(metric == "r2" for metric, _ in used):
        yield "R² was one minus the mean squared error over the variance of the true values."
    if used & {("rmse", "one_more_row"), ("rmse", "t")}:
        yield "The limits of one model's RMSE are the roots of those of its mean squared error."
    if used & {("pearson", "one_more_row"), ("pearson", "t"), ("pearson", "delta")}:
        yield "The limits of one model's correlation were found on Fisher's z scale."


def _called(name: str, known: dict[str, str], noun: str) -> str:
    """The method's or test's name in prose. A later release may store one that is not known."""
    return known[name].format_map(IN_TEXT) if name in known else f"the {noun} “{name}”"
