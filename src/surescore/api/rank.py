"""Which algorithm is better over many data sets?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import ndtri

from surescore.aliases import Floats
from surescore.data.variables import ResultsTable
from surescore.errors import InputError
from surescore.inference import ranks as rank_tests
from surescore.inference.default.limits import Uncertainty, one_more_row
from surescore.inference.distributions import confidence
from surescore.inference.multiplicity import holm
from surescore.inputs import read_results_table
from surescore.inputs.options import checked_choice
from surescore.messages import Note, counted
from surescore.pipeline import checks
from surescore.pipeline.estimation.estimates import pairs_to_test
from surescore.pipeline.reporting import verdicts
from surescore.pipeline.reporting.entries import outcome
from surescore.results import Entry, Estimate, Report, Test
from surescore.version import __version__

METRIC = "mean_rank"


def rank(
    data: Any,
    *,
    task: str,
    model: str | None = None,
    value: str | None = None,
    better: str = "higher",
    sheet: str | None = None,
    level: float = 0.95,
) -> Report:
    """Which algorithm is better over many data sets?

    The metric is `mean_rank`, 1 being best; its differences carry Nemenyi's test. `tests` holds
    Friedman's and Iman and Davenport's, and for each pair Wilcoxon's, which decides the verdict.

    >>> scores = {"set": list("abcdefgh"), "new": [9, 8, 9, 7, 9, 8, 9, 9], "old": [5] * 8}
    >>> float(rank(scores, task="set").get("mean_rank", "new"))
    1.0

    Args:
        data: A table with a row for each data set and a column for each model, or a long one.
        task: The column that names the data set.
        model: In a long table, the column that names the model.
        value: In a long table, the column of results.
        better: Whether a "higher" or a "lower" result is better.
        sheet: The sheet of a workbook.
        level: The confidence level.
    """
    level = checks.checked_share("level", level)
    better = checked_choice("better", better, ("higher", "lower"))
    table = read_results_table(data, task=task, model=model, value=value, sheet=sheet)
    tasks, models = table.values.shape
    if tasks < 2 or models < 2:
        raise InputError(
            f"There are {counted(models, 'model')} and {counted(tasks, 'data set')}. Ranking needs "
            "at least two of each."
        )
    values = table.values if better == "higher" else -table.values
    ranks = rank_tests.rank_rows(values)
    singles = _mean_ranks(table, ranks, level)
    critical = rank_tests.critical_difference(tasks, models, level)
    by_nemenyi, nemenyi_tests = _nemenyi(table, ranks.mean(axis=0), critical, level)
    by_wilcoxon, signed_rank_tests = _wilcoxon(table, values, by_nemenyi, level)
    overall = list(_overall_tests(ranks))

    def error_of(entry: Entry) -> float:
        """The error at which a normal test of the gap would give Wilcoxon's p-value."""
        return float(abs(entry.estimate) / max(-ndtri((entry.estimate.p_value or 1) / 2), 1e-9))

    topic = verdicts.Topic("mean rank", "lower", singles + by_wilcoxon, error_of, tasks, "data set")
    friedman = [test for test in overall if test.name.startswith("friedman")][-1]
    found = (
        "The ranks differ" if friedman.p_value < 1 - level else "Can't tell that the ranks differ"
    )
    summary = f"{found} overall ({friedman.name} {verdicts.p_text(friedman.p_value, level)})."
    critical_entry = Entry(
        "critical_difference", None, Estimate(critical, level=level, method="nemenyi", n=tasks)
    )
    return Report(
        verdict=f"{verdicts.on_leader(topic)} Pairs are judged by Wilcoxon's test. {summary}",
        data={
            "rows": tasks,
            "tasks": tasks,
            "models": list(table.models),
            "could_be_best": {METRIC: verdicts.could_be_best(topic)},
        },
        settings={
            "verb": "rank",
            "level": level,
            "better": better,
            "metrics": [METRIC, "critical_difference"],
            "directions": {METRIC: "lower"},
            "version": __version__,
        },
        entries=[*singles, *by_nemenyi, critical_entry],
        tests=[*overall, *signed_rank_tests, *nemenyi_tests],
        notes=list(_notes(by_nemenyi, by_wilcoxon, tasks, level)),
        paths=table.paths,
    )


def _mean_ranks(table: ResultsTable, ranks: Floats, level: float) -> list[Entry]:
    tasks, models = ranks.shape
    mean, part = ranks.mean(axis=0), 1 / (tasks + 1)
    uncertainty = Uncertainty(
        tasks * ranks.var(axis=0) * part**2, (1 - mean) * part, (models - mean) * part
    )
    low, high, method = one_more_row(mean, uncertainty, confidence(level), (1, models))
    return [
        Entry(
            METRIC,
            name,
            Estimate(*each, level=level, method=method, n=tasks, chance=(models + 1) / 2),
        )
        for name, *each in zip(table.models, mean, low, high, strict=True)
    ]


def _nemenyi(
    table: ResultsTable, mean: Floats, critical: float, level: float
) -> tuple[list[Entry], list[Test]]:
    tasks, models = table.values.shape
    pairs = pairs_to_test(models, None)
    gaps = np.array([mean[a] - mean[b] for a, b in pairs])
    entries, tests, p_values = [], [], rank_tests.nemenyi_p(gaps, tasks, models).tolist()
    for (a, b), gap, p in zip(pairs, gaps.tolist(), p_values, strict=True):
        limits, model, versus = (gap - critical, gap + critical), table.models[a], table.models[b]
        estimate = Estimate(
            gap, *limits, level=level, method="nemenyi", n=tasks, p_value=p, p_adjusted=p
        )
        said = outcome(gap, p, "lower", level)
        entries.append(Entry(METRIC, model, estimate, versus, outcome=said))
        tests.append(Test("nemenyi", METRIC, abs(gap), None, p, model, versus))
    return entries, tests


def _wilcoxon(
    table: ResultsTable, values: Floats, gaps: list[Entry], level: float
) -> tuple[list[Entry], list[Test]]:
    """The gaps in mean rank as Wilcoxon's tests judge them, and those tests."""
    pairs = pairs_to_test(len(table.models), None)
    results = [rank_tests.wilcoxon(values[:, a], values[:, b]) for a, b in pairs]
    adjusted = holm(np.array([each.p_value for each in results])).tolist()
    entries, tests = [], []
    for gap, (statistic, p_value, lead), p_adjusted in zip(gaps, results, adjusted, strict=True):
        estimate = Estimate(gap.estimate, level=level, p_value=p_value, p_adjusted=p_adjusted)
        said = (
            outcome(lead, p_adjusted, "higher", level) if lead * gap.estimate < 0 else "can't tell"
        )
        entries.append(gap._replace(estimate=estimate, outcome=said))
        tests.append(
            Test(
                "wilcoxon", METRIC, statistic, None, p_value, gap.model, gap.versus, (), p_adjusted
            )
        )
    return entries, tests


def _overall_tests(ranks: Floats) -> Iterator[Test]:
    tied = any(len(set(row)) < len(row) for row in ranks.tolist())
    for suffix in ("", "_tie_corrected")[: 1 + tied]:
        friedman = rank_tests.friedman(ranks, correct_for_ties=bool(suffix))
        as_f = rank_tests.iman_davenport(friedman.statistic, *ranks.shape)
        yield Test("friedman" + suffix, METRIC, *friedman)
        yield Test("iman_davenport" + suffix, METRIC, *as_f)


def _notes(
    by_nemenyi: list[Entry], by_wilcoxon: list[Entry], tasks: int, level: float
) -> Iterator[Note]:
    differing = sum(a.outcome != b.outcome for a, b in zip(by_nemenyi, by_wilcoxon, strict=True))
    if differing:
        yield Note(
            "tests_differ",
            f"Nemenyi's and Wilcoxon's tests differ on {counted(differing, 'pair')}. The verdict "
            "follows Wilcoxon's, which weighs the sizes of the gaps and does not depend on the "
            "other models' results.",
        )
    if len(by_wilcoxon) * 2.0 ** (1 - tasks) >= 1 - level:
        yield Note(
            "few_tasks",
            f"On {tasks} data sets not even a clean sweep is significant by Wilcoxon's test.",
        )
