"""Checks of the options that are not columns, and of what every estimate needs of the rows."""

import re
from collections.abc import Mapping, Sequence
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from surescore.data.dataset import Rows
from surescore.errors import InputError
from surescore.inference.power import MOST_ROWS
from surescore.inputs.options import check_flag
from surescore.messages import listing, option, suggestion
from surescore.names import model_named

METHODS = (
    "auto",
    "classic",
    "bootstrap",
    "wilson",
    "clopper_pearson",
    "jeffreys",
    "wald",
    "delong",
    "newcombe",
    "katz",
    "koopman",
)


def checked_number(name: str, value: Any) -> float:
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, Real)):
        raise InputError(f"{option(name)} must be a number, not {listing([value])}.")
    if not isfinite(value):
        raise InputError(f"{option(name)} must be a finite number, not {value}.")
    return float(value)


def checked_share(name: str, value: Any) -> float:
    """A number strictly between 0 and 1."""
    share = checked_number(name, value)
    if not 0 < share < 1:
        mend = f" For {share:g}% give {option(name, round(share / 100, 12))}." * (1 < share < 100)
        raise InputError(f"{option(name)} must be between 0 and 1, not {share:g}.{mend}")
    return share


def checked_prevalence(value: Any) -> float:
    share = checked_share("prevalence", value)
    if min(share, 1 - share) < 1e-12:
        raise InputError(f"{option('prevalence')} must be at least 1e-12 away from 0 and from 1.")
    return share


def checked_flag(name: str, value: Any) -> bool:
    check_flag(name, value)
    return bool(value)


def _is_whole(value: Any, least: int, most: int) -> bool:
    """Of any type, as 1e4 is."""
    is_number = type(value) is not bool and isinstance(value, int | Real)
    return bool(is_number and least <= value <= most and value % 1 == 0)


def checked_whole(name: str, value: Any, least: int, most: int) -> int:
    if not _is_whole(value, least, most):
        raise InputError(
            f"{option(name)} must be a whole number from {least:,} to {most:,}, "
            f"not {listing([value])}."
        )
    return int(value)


def checked_anytime(value: Any) -> bool | int:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not _is_whole(value, 2, MOST_ROWS):
        raise InputError(
            f"{option('anytime')} is True, or the number of rows planned: a whole number from 2 to "
            f"{MOST_ROWS:.0e}, not {listing([value])}."
        )
    return int(value)


def checked_reference(given: Any) -> dict[str, Any]:
    """From a dict, from text such as "race=Caucasian" or a list of it, or from a bare value."""
    if isinstance(given, Mapping):
        pairs = [(str(column), value) for column, value in given.items()]
    else:
        words = given if isinstance(given, list | tuple) else [given]
        cut = (
            re.split("==?", word, maxsplit=1) if isinstance(word, str) else [word] for word in words
        )
        pairs = [("".join(column).strip(), value) for *column, value in cut]
    if not pairs or len(dict(pairs)) < len(pairs):
        example = option("reference", {"race": "Caucasian"})
        raise InputError(f"{option('reference')} takes one value for a column, as in {example}.")
    return dict(pairs)


def baseline_index(baseline: Any, names: Sequence[str]) -> int | None:
    if baseline is None:
        return None
    if (name := model_named(baseline, names)) is None:
        raise InputError(
            f"{option('baseline')} names no model: {listing([baseline])}."
            f"{suggestion(str(baseline), names)} The models are {listing(names)}."
        )
    return names.index(name)


def check_groups(rows: Rows) -> None:
    if rows.group is not None and rows.n_groups == 1:
        raise InputError(
            f"Every row is in the same group, and one group says nothing of how groups vary. Check "
            f"the column given as {option('groups')}, or leave it out if the rows are independent."
        )
