"""What stands beside the estimates: rules, thresholds, tests, a join's audit, a plan's premises."""

from collections.abc import Mapping
from math import isnan
from typing import Any

from surescore.messages import joined
from surescore.names import split_derived
from surescore.render import digits
from surescore.render.contents import Contents
from surescore.render.subsets import preferred
from surescore.render.tables import cells
from surescore.render.tables.model import (
    Cell,
    Column,
    DisplayTable,
    Room,
    counts,
    figures,
    left_out,
    together,
    words,
)
from surescore.results import Report, Rule, Test
from surescore.results.records import slice_text

_AUDIT = ("missing", "repeated", "tidied", "invalid", "unknown")
_PREMISES = {
    "expected": "the value that is expected",
    "margin": "the half-width wanted of its interval",
    "difference": "the gap between two models to detect",
    "power": "the chance of detecting that gap",
    "prevalence": "the share of rows that are positive",
    "correlation": "how alike the two models' errors are",
    "disagreement": "the share of rows on which just one model is right",
    "level": "the confidence level",
}


def rule_tables(report: Report, room: Room) -> list[DisplayTable]:
    """The rules of a gate, with those that are not met first."""
    rules = sorted(report.rules, key=lambda rule: (rule.status != "fail", rule.status == "pass"))
    shown = rules[: room.rows]
    columns = together(
        words("rule", (rule.rule for rule in shown)),
        words("model", (rule.model for rule in shown)),
        Column("estimate", [_deciding(report, rule) for rule in shown]),
        Column("status", [cells.toned(rule.status) for rule in shown], "words"),
        words("in", (_unmet_slices(report, rule) for rule in shown)),
    )
    meaning = "A rule passes if the whole interval meets it, and fails if none of it does."
    if report.settings.get("population"):
        meaning = "A rule passes if the value meets it."
    cut = left_out(len(shown), len(rules), "results")
    return [DisplayTable.of("Rules", columns, meaning, cut)] if rules else []


def _deciding(report: Report, rule: Rule) -> Cell:
    """The estimate that decides the rule, where the report says which it is."""
    places = dict(zip(report.rules, report.data.get("rule_estimates", ()), strict=False))
    if (place := places.get(rule)) is None or not 0 <= place < len(report.entries):
        return Cell()
    entry = report.entries[place]
    is_change = split_derived(entry.metric, ("gap", "trend"))[0] or entry.versus
    signed = bool(is_change) and not entry.is_win_rate
    return cells.estimate_cells("", [entry.estimate], signed=signed)[0]


def _unmet_slices(report: Report, rule: Rule) -> str | None:
    for each in report.data.get("rule_slices", ()):
        if (each["rule"], each["model"]) == rule[:2]:
            names = [slice_text(tuple(one.items())) for one in each["fail"] or each["undecided"]]
            return joined(names, 2) if names else None
    return None


def threshold_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    """The thresholds that were chosen. A fixed one is among what was counted."""
    settings = contents.report.settings
    chosen = settings.get("thresholds") or {}
    if not chosen or not settings.get("threshold_rule"):
        return []
    models = [model for model in contents.foremost(room.rows) if model in chosen]
    models = models or list(chosen)[: room.rows]  # Those of training runs.
    thresholds = (digits.in_full(chosen[model]) for model in models)
    columns = [words("model", models), figures("threshold", thresholds)]
    meaning = f"A score at or {'below' if contents.low_is_positive else 'above'} the threshold"
    return [DisplayTable.of("Thresholds", columns, f"{meaning} is positive.")]


def sound_pair_tests(contents: Contents) -> list[Test]:
    """Among many pairs, a p-value that is not adjusted misleads."""
    of_pairs = (test for test in contents.report.tests if test.versus and not test.slice)
    return [test for test in of_pairs if len(contents.models) <= 2 or test.p_adjusted is not None]


def tests_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    """The tests of all the models at once, then those of pairs."""
    tests = [test for test in contents.report.tests if not test.slice]
    of_pairs = [test for test in tests if test.versus is not None]

    def precedence(test: Test) -> tuple[bool, bool, float]:
        """The leaderboard's pairs, and of those the closest contests: the rest are clearer."""
        return contents.anchor not in (test.model, test.versus), isnan(test.p_value), -test.p_value

    overall = [test for test in tests if test.versus is None]
    shown = preferred(sound_pair_tests(contents), room.details, precedence)
    cut = left_out(len(shown), len(of_pairs), "tests of pairs")
    tables = [
        DisplayTable.of("Tests", _test_columns(contents, overall), "" if shown else cut),
        DisplayTable.of("Tests of pairs", _test_columns(contents, shown), cut),
    ]
    return [table for table in tables if table.rows]


def _test_columns(contents: Contents, tests: list[Test]) -> list[Column]:
    several = sum(None not in found for found in contents.estimates.values()) > 1
    return together(
        words("test", (test.name for test in tests)),
        words("metric", (contents.name(test.metric or "") * several for test in tests)),
        words("model", (test.model for test in tests)),
        words("versus", (test.versus for test in tests)),
        figures("statistic", (digits.number(test.statistic, 2) for test in tests)),
        figures("df", (digits.degrees_of_freedom(test.df) for test in tests)),
        figures("p", (digits.p_value(test.p_value, contents.level) for test in tests)),
        figures("p (Holm)", (digits.p_value(test.p_adjusted, contents.level) for test in tests)),
    )


def audit_tables(report: Report) -> list[DisplayTable]:
    audit = report.data.get("audit") or {}
    if not any(any(found.values()) for found in audit.values()):
        return []
    columns = [counts(kind, (found.get(kind, 0) for found in audit.values())) for kind in _AUDIT]
    footnote = "Missing and invalid answers count as wrong." * (
        report.data.get("target") not in ("grades", "numbers")
    )
    table = DisplayTable.of(
        "Audit of the answers", together(words("model", audit), *columns), footnote
    )
    return [table._replace(corner="answers of")]


def premise_tables(report: Report) -> list[DisplayTable]:
    settings: Mapping[str, Any] = report.settings
    if settings.get("verb") != "plan":
        return []
    given = [name for name in _PREMISES if settings.get(name) is not None]
    if settings.get("difference") is None:
        given = [name for name in given if name != "power"]
    columns = together(
        words("premise", given),
        figures("value", (f"{settings[name]:g}" for name in given)),
        words("meaning", map(_PREMISES.get, given)),
    )
    return [DisplayTable.of(f"What is assumed of {settings.get('planned')}", columns)]
