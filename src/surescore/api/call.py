"""A call of `evaluate`, `compare` or `means`: from its arguments to its report."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from surescore.data.dataset import Dataset
from surescore.engines.budget import Budget
from surescore.engines.workspace import Workspace
from surescore.inputs import InputOptions
from surescore.inputs.same_arrays import check_not_the_truth
from surescore.pipeline import combinations as known
from surescore.pipeline.combination_check import check_combination, idle_notes
from surescore.pipeline.metric_choice import built_in_among, names_numbers, ranks_in_rows
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.run import assess
from surescore.results import Report

Reader = Callable[[InputOptions, Workspace], Dataset]

_INPUTS = frozenset(each.name for each in fields(InputOptions))
LEVEL, RESAMPLES = 0.95, 2000
_DEFAULTS = {"logits": False, "paired": True, "missing": "error", "resamples": RESAMPLES}
_DEFAULTS |= {"random_state": 0, "method": "auto", "level": LEVEL}
_DEFAULTS |= {"low_is_positive": False, "population": False, "anytime": False}
"""Those that are not None. An argument that is its default is not looked at again."""


class Call:
    """What to read (`inputs`), what to work out (`options`) and what that may use (`budget`).

    `arguments` are the verb's `locals()`. Options that do not combine are refused here.
    """

    def __init__(self, verb: str, arguments: Mapping[str, Any], *circumstances: str) -> None:
        usual = _DEFAULTS.get
        passed = {name: value for name, value in arguments.items() if value is not usual(name)}
        self.inputs = InputOptions(**{name: passed[name] for name in passed.keys() & _INPUTS})
        self.budget = Budget.checked(passed.get("memory_limit"), passed.get("n_jobs"))
        self.options = Options.checked(verb, **passed)
        self.given = {name for name in passed if not _changes_nothing(name, passed[name])}
        self.given.update(circumstances)
        self._add_circumstances()
        self._logs = None
        if "data" in passed:
            check_combination(self.given, unless="id")  # A log brings its own.
            if logs := _logs_in(self.inputs.data, verb):
                self._logs, self.given = logs, self.given | {"id"}
        check_combination(self.given)

    def run(self, read: Reader) -> Report:
        notes = check_not_the_truth(self.inputs, is_gate=bool(self.options.rules))
        with Workspace(self.budget) as workspace:
            if self.inputs.save_rows is None:
                draft = assess(self._read(read, self.inputs, workspace), self.options)
            else:
                from surescore.api.saving import assess_and_save  # imports DuckDB

                read = partial(self._read, read)
                draft = assess_and_save(read, self.inputs, self.options, workspace)
        draft.notes = [*notes, *draft.notes]
        return self.report(draft)

    def _read(self, read: Reader, inputs: InputOptions, workspace: Workspace) -> Dataset:
        if self._logs:
            from surescore.inputs.logs import as_long_table  # imports DuckDB

            inputs, notes = as_long_table(self._logs, self.options.verb, inputs, workspace)
            if inputs.attempt is not None:  # Only now is it known that the logs hold tries.
                check_combination(self.given | {"attempt"})
        dataset = read(inputs, workspace)
        if self._logs:
            dataset = replace(dataset, notes=(*notes, *dataset.notes))
        if dataset.target == "numbers":
            check_combination(self.given | {known.NUMBERS})
        return dataset

    def report(self, draft: Draft) -> Report:
        """With a note on each option that had no effect."""
        draft.findings.notes += idle_notes(self.given, draft)
        return draft.report()

    def _add_circumstances(self) -> None:
        given, inputs, options = self.given, self.inputs, self.options
        if "counts" in given and given.isdisjoint(
            ("y_true", "y_pred", "y_score", "values", "data")
        ):
            given.add(known.MATRIX)
        if (options.metrics or options.rules) and known.REPORTS not in given:
            asked = built_in_among(options.metrics, [rule.metric for rule in options.rules])
            named = names_numbers(asked, "y_score" in given or "y_pred" not in given)
            inputs.needs_sets = ranks_in_rows(asked)
            inputs.may_be_numbers = named is not False
            inputs.target = "numbers" if named and inputs.target is None else inputs.target
        if inputs.target is not None and str(inputs.target).strip().lower() == "numbers":
            given.add(known.NUMBERS)
        inputs.has_threshold = "threshold" in given
        if options.derived:
            inputs.by_codes = "new_slice" in dict(options.derived)
        given |= options.circumstances(given)
        if isinstance(inputs.where, str) or isinstance(inputs.tune_on, str):
            given.add(known.NAMED_CONDITION)


def _logs_in(data: Any, verb: str) -> Any:
    from surescore.io.logs.finding import find_logs

    return find_logs(data, even_tables=verb == "means")


def _changes_nothing(name: str, value: Any) -> bool:
    if name in _DEFAULTS or name == "curves":
        return value is None or (
            isinstance(value, (int, float, str, np.bool_)) and value == _DEFAULTS.get(name, 0)
        )
    if name == "search":
        return isinstance(value, bool | np.bool_) and not value
    return name in ("by", "where") and isinstance(value, (list, tuple, dict)) and not value
