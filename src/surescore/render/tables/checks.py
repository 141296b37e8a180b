"""What stands beside the estimates: rules, thresholds, tests, a join's audit, a plan's premises."""

from math import isnan

from surescore.render import digits
from surescore.render.contents import AUDIT
from surescore.render.tables import cells
from surescore.render.tables.lineup import Lineup
from surescore.render.tables.model import Column, Room, Table, counts, figures, left_out, words
from surescore.results import Report, Test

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


def rule_tables(report: Report, room: Room) -> list[Table]:
    """Those that are not met come first."""
    rules = sorted(report.rules, key=lambda rule: (rule.status != "fail", rule.status == "pass"))
    shown = rules[: room.rows]
    columns = [
        words("rule", (rule.rule for rule in shown)),
        words("model", (rule.model for rule in shown)),
        Column("status", [cells.toned(rule.status) for rule in shown], numeric=False),
    ]
    meaning = "A rule passes if the whole interval meets it, and fails if none of it does."
    cut = left_out(len(shown), len(rules), "results")
    return [Table.of("Rules", columns, meaning, cut)] if rules else []


def threshold_tables(lineup: Lineup, room: Room) -> list[Table]:
    """The thresholds that were chosen. A fixed one is among what was counted."""
    settings = lineup.report.settings
    chosen = settings.get("thresholds") or {}
    if not chosen or not settings.get("threshold_rule"):
        return []
    models = [model for model in lineup.foremost(room.rows) if model in chosen]
    thresholds = (cells.in_full(float(chosen[model])) for model in models)
    columns = [words("model", models), figures("threshold", thresholds)]
    return [Table.of("Thresholds", columns, "A score at or above the threshold is positive.")]


def tests_tables(lineup: Lineup, room: Room) -> list[Table]:
    tests = [test for test in lineup.report.tests if not test.slice]
    overall = [test for test in tests if test.versus is None]
    of_pairs = [test for test in tests if test.versus is not None]
    if len(lineup.models) > 2:  # Among many pairs, a p-value that is not adjusted misleads.
        of_pairs = [test for test in of_pairs if test.p_adjusted is not None]
    shown = of_pairs
    if len(of_pairs) > room.rows:
        shown = sorted(of_pairs, key=lambda test: (isnan(test.p_value), test.p_value))[: room.rows]
    cut = left_out(len(shown), len(of_pairs), "tests, those with the least p")
    tables = [
        Table.of("Tests", _test_columns(lineup, overall)),
        Table.of("Tests of pairs", _test_columns(lineup, shown), cut),
    ]
    return [table for table in tables if table.rows]


def _test_columns(lineup: Lineup, tests: list[Test]) -> list[Column]:
    return [
        words("test", (test.name for test in tests)),
        words("metric", (lineup.name(test.metric or "") for test in tests)),
        words("model", (test.model for test in tests)),
        words("versus", (test.versus for test in tests)),
        figures("statistic", (digits.number(test.statistic, 2) for test in tests)),
        figures("df", (digits.degrees_of_freedom(test.df) for test in tests)),
        figures("p", (digits.p_value(test.p_value, lineup.level) for test in tests)),
        figures("p (Holm)", (digits.p_value(test.p_adjusted, lineup.level) for test in tests)),
    ]


def audit_tables(report: Report) -> list[Table]:
    audit = report.data.get("audit") or {}
    if not any(any(found.values()) for found in audit.values()):
        return []
    columns = [counts(kind, (found.get(kind, 0) for found in audit.values())) for kind in AUDIT]
    footnote = "Missing and invalid answers count as wrong."
    return [Table.of("Audit of the answers", [words("model", audit), *columns], footnote)]


def premise_tables(report: Report) -> list[Table]:
    settings = report.settings
    if settings.get("verb") != "plan":
        return []
    given = [name for name in _PREMISES if settings.get(name) is not None]
    if settings.get("difference") is None:
        given = [name for name in given if name != "power"]
    columns = [
        words("premise", given),
        figures("value", (f"{settings[name]:g}" for name in given)),
        words("meaning", map(_PREMISES.get, given)),
    ]
    return [Table.of(f"What is assumed of {settings.get('planned')}", columns)]
