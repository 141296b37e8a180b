"""The arguments that say where the rows are and how to read them, as one object."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from surescore.errors import InputError
from surescore.messages import listing, option, suggestion

TARGETS = ("classes", "numbers", "distributions", "sets")


@dataclass(eq=False, repr=False, slots=True)
class InputOptions:
    """The verbs' arguments of the same names, as they were given.

    These may hold the user's rows, so they go no further than `inputs`.
    """

    y_true: Any = None
    y_pred: Any = None
    y_score: Any = None
    values: Any = None
    proxy: Any = None
    data: Any = None
    sheet: Any = None
    id: Any = None
    model: Any = None
    run: Any = None
    attempt: Any = None
    where: Any = None
    counts: Any = None
    sample_weight: Any = None
    groups: Any = None
    by: Any = None
    by_codes: bool = False
    """Whether numbers in the first column of `by` name things, and so must not be cut."""
    search: Any = None
    fold: Any = None
    repeat: Any = None
    tune_on: Any = None
    cost: Any = None
    target: Any = None
    separator: Any = None
    labels: Any = None
    pos_label: Any = None
    ignore_label: Any = None
    bounds: Any = None
    logits: bool = False
    paired: bool = True
    population: bool = False
    missing: str = "error"
    may_be_numbers: bool = True
    """False if a metric or a rule is named that numbers do not have."""
    needs_sets: bool = False
    """Whether a metric is named that a one-hot truth has only if it is taken for sets."""
    has_threshold: bool = False
    save_rows: Any = None
    sources: dict[str, Any] | None = None
    """For `save_rows`, a dict in which reading leaves the `Source` of each of `Dataset.lines`."""

    def check(self) -> None:
        """Refuse what is wrong whatever the rows hold."""
        check_missing_option(self.missing)
        if self.target is not None:
            self.target = checked_choice("target", self.target, TARGETS)
        if self.separator is not None and not (isinstance(self.separator, str) and self.separator):
            raise InputError(f"{option('separator')} is the text between items, such as '|'.")
        if not isinstance(self.logits, bool | np.bool_):
            raise InputError(
                f"{option('logits')} is True or False. Scores go in {option('y_score')}."
            )
        check_flag("paired", self.paired)
        if isinstance(self.search, np.bool_):
            self.search = bool(self.search)


def check_missing_option(missing: object) -> None:
    if not isinstance(missing, str) or missing not in ("error", "drop"):
        raise InputError(f"{option('missing')} must be 'error' or 'drop', not {missing!r}.")


def check_flag(name: str, flag: object) -> None:
    if not isinstance(flag, bool | np.bool_):
        raise InputError(f"{option(name)} is True or False, not {listing([flag])}.")


def checked_choice(name: str, value: Any, choices: Sequence[str]) -> str:
    choice = str(value).strip().lower().replace("-", "_")
    if choice not in choices:
        raise InputError(
            f"{option(name)} cannot be {listing([value])}.{suggestion(choice, choices)} "
            f"The choices are {listing(choices, len(choices))}."
        )
    return choice
