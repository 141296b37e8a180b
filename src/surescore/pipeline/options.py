"""What a verb was asked, as one object below the public signatures."""

from dataclasses import dataclass
from typing import Any

from surescore.pipeline import checks
from surescore.pipeline.reporting.gate import Requirement, parse_rules


@dataclass(frozen=True)
class Options:
    """The options that every verb on rows shares, checked before any row is read."""

    verb: str
    level: float
    method: str
    resamples: int
    random_state: int
    rules: list[Requirement]

    @classmethod
    def checked(
        cls, verb: str, level: Any, method: Any, resamples: Any, random_state: Any, require: Any
    ) -> "Options":
        return cls(
            verb,
            checks.checked_share("level", level),
            checks.checked_choice("method", method, checks.METHODS),
            checks.checked_whole("resamples", resamples, 100, 1_000_000),
            checks.checked_whole("random_state", random_state, 0, 2**32 - 1),
            parse_rules(require),
        )
