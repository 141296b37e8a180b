"""What stands beside the estimates: tests, the audit of a join, and the rules of a gate."""

from collections.abc import Sequence
from math import isnan

from surescore.messages import Note, counted
from surescore.render import digits
from surescore.render.contents import AUDIT, Contents, short_names
from surescore.render.terminal.cells import coloured, filled
from surescore.render.terminal.page import Column, Page
from surescore.results import Report, Test
from surescore.results.text import shortened

MOST_PAIR_TESTS, MOST_AUDITS_IN_WORDS = 6, 6
_AUDIT_NOTES = ("join_gaps", "join_tidied")


def write_tests(page: Page, contents: Contents) -> None:
    tests = [test for test in contents.report.tests if not test.slice]
    overall = [test for test in tests if test.versus is None]
    of_pairs = [test for test in tests if test.versus is not None]
    pairs = of_pairs
    if len(contents.models) > 2:
        # The pairs of the leaderboard. Among many, a p-value that is not adjusted misleads.
        reference = contents.reference(contents.ranked(next(iter(contents.estimates))))
        pairs = [
            test
            for test in of_pairs
            if test.p_adjusted is not None and reference in (test.model, test.versus)
        ]
    if len(pairs) > MOST_PAIR_TESTS:
        # The closest contests: the rest are clearer still.
        pairs = sorted(pairs, key=lambda test: (isnan(test.p_value), -test.p_value))
        pairs = pairs[:MOST_PAIR_TESTS]
    for table in (overall, pairs):
        if table:
            page.table(filled(_test_columns(contents, table)))
    if hidden := len(of_pairs) - len(pairs):
        page.paragraph(f"A saved report holds {counted(hidden, 'more test')} of pairs.", "dim")


def _test_columns(contents: Contents, tests: list[Test]) -> list[Column]:
    models = (model for test in tests for model in (test.model, test.versus) if model is not None)
    names = short_names(models, 22)
    metrics = [contents.name(test.metric or "") for test in tests]
    several_metrics = sum(None not in found for found in contents.estimates.values()) > 1
    return [
        Column("test", [shortened(test.name, 30) for test in tests]),
        Column("metric", metrics if several_metrics else []),
        Column("model", [names.get(test.model, "") for test in tests]),
        Column("versus", [names.get(test.versus, "") for test in tests]),
        Column("statistic", [digits.number(test.statistic, 2) for test in tests], right=True),
        Column("df", [digits.degrees_of_freedom(test.df) for test in tests], right=True),
        Column("p", [digits.p_value(test.p_value, contents.level) for test in tests], right=True),
        Column(
            "p (Holm)",
            [digits.p_value(test.p_adjusted, contents.level) for test in tests],
            right=True,
        ),
    ]


def write_audit(page: Page, report: Report) -> Sequence[Note]:
    """A table, in place of its notes, if the models are many. Returns the notes left to print."""
    audit = report.data.get("audit") or {}
    others = [note for note in report.notes if note.code not in _AUDIT_NOTES]
    is_in_notes = len(others) < len(report.notes) and len(audit) <= MOST_AUDITS_IN_WORDS
    if is_in_notes or not any(any(found.values()) for found in audit.values()):
        return report.notes
    counts = [
        Column(kind, [f"{found.get(kind, 0):,}" for found in audit.values()], right=True)
        for kind in AUDIT
    ]
    page.table([Column("answers of", list(short_names(audit, 40).values())), *counts])
    page.paragraph("Missing and invalid answers count as wrong.", "dim")
    return others


def write_rules(page: Page, report: Report) -> None:
    rules = report.rules
    if rules:
        names = short_names((rule.model for rule in rules if rule.model is not None), 40)
        columns = [
            Column("rule", [shortened(rule.rule, 45) for rule in rules]),
            Column("model", [names.get(rule.model, "") for rule in rules]),
            Column("status", [coloured(rule.status) for rule in rules]),
        ]
        page.table(filled(columns))
    if report.status:
        page.paragraph(f"Status: {report.status}.", f"bold {coloured(report.status)[0].style}")
