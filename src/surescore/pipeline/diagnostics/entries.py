"""Notes on finished estimates: those undefined, or that a textbook method makes look certain."""

from collections.abc import Iterator, Sequence

from surescore.inference.classic.tests import MCNEMAR
from surescore.messages import Note, listing
from surescore.results import Entry

_MOST_REASONS = 3


def on_undefined(entries: Sequence[Entry], several_models: bool) -> list[Note]:
    undefined: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.versus is None and (reason := entry.estimate.reason):
            undefined.setdefault(reason, []).append(entry)
    texts = []
    for reason, own in list(undefined.items())[:_MOST_REASONS]:
        metrics, models = [*{e.metric: None for e in own}], [*{e.model: None for e in own}]
        verb, whose = "is" if len(metrics) == 1 else "are", f" for {listing(models)}"
        texts.append(f"{', '.join(metrics)} {verb} undefined{whose * several_models}: {reason}.")
    if (more := len(undefined) - _MOST_REASONS) > 0:
        texts.append(f"Estimates are undefined for {more:,} more such reasons.")
    return [Note("undefined", text) for text in texts]


def entry_diagnostics(entries: Sequence[Entry]) -> Iterator[Note]:
    own = (each for each in entries if each.versus is None)
    if certain := {e.metric: None for e in own if e.estimate.low == e.estimate.high}:
        yield Note(
            "no_width",
            f"The interval of {', '.join(certain)} has no width, because these rows show no "
            "spread. That does not make it certain.",
        )
    at_odds = {
        metric: None
        for metric, _, found, *_ in (e for e in entries if e.estimate.method == MCNEMAR)
        if (found.p_value or 0) >= 1 - found.level and not found.low <= 0 <= found.high
    }
    if at_odds:
        yield Note(
            "exact_test_stricter",
            f"For {', '.join(at_odds)}, Tango's interval just leaves out 0 but McNemar's exact "
            "test, which is stricter and decides, is not significant.",
        )
