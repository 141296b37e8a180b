"""Notes on finished estimates: those undefined, or that a textbook method makes look certain."""

from collections.abc import Iterator, Sequence

from surescore.messages import Note, listing
from surescore.results import Entry


def entry_diagnostics(entries: Sequence[Entry], several_models: bool) -> Iterator[Note]:
    undefined: dict[str, dict[str, dict[str | None, None]]] = {}
    certain: dict[str, None] = {}
    at_odds: dict[str, None] = {}
    for entry in entries:
        estimate = entry.estimate
        if estimate.reason and not entry.versus:
            undefined.setdefault(estimate.reason, {}).setdefault(entry.metric, {})[entry.model] = (
                None
            )
        elif estimate.low == estimate.high and not entry.versus:
            certain[entry.metric] = None
        elif estimate.p_value is not None:
            excludes_zero = not estimate.low <= (estimate.chance or 0) <= estimate.high
            if excludes_zero and estimate.p_value >= 1 - estimate.level:
                at_odds[entry.metric] = None
    for reason, by_metric in list(undefined.items())[:3]:
        models = listing(list({model: None for each in by_metric.values() for model in each}))
        verb = "is" if len(by_metric) == 1 else "are"
        of_models = f" for {models}" if several_models else ""
        yield Note("undefined", f"{', '.join(by_metric)} {verb} undefined{of_models}: {reason}.")
    if len(undefined) > 3:
        yield Note(
            "undefined", f"Estimates are undefined for {len(undefined) - 3:,} more such reasons."
        )
    if certain:
        yield Note(
            "no_width",
            f"The interval of {', '.join(certain)} has no width, because these rows show no "
            "spread. That does not make it certain.",
        )
    if at_odds:
        yield Note(
            "exact_test_stricter",
            f"For {', '.join(at_odds)}, Tango's interval just leaves out 0 but McNemar's exact "
            "test, which is stricter and decides, is not significant.",
        )
