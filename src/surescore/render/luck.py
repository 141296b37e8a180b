"""Which kinds of luck a report's intervals count, and which they do not."""

from collections.abc import Iterator

from surescore.messages import counted, joined
from surescore.results import Report
from surescore.results.text import shortened

_ON_ROWS = ("evaluate", "compare", "cross_validate", "means")
_WORDS = {"rows": "rows", "training": "training", "labels": "the proxy", "looks": "repeated looks"}


def luck_counted(report: Report) -> dict[str, bool]:
    """Whether each kind is, for some model. Empty for a report with no intervals from rows."""
    data, settings = report.data, report.settings
    if settings.get("verb") not in _ON_ROWS or settings.get("population"):
        return {}
    if "rows_by_model" in data and "tables" not in data:  # Each finished report had its own.
        return {}
    return {
        "rows": True,
        "training": bool(data.get("folds")) or max(data.get("runs", {"": 1}).values()) > 1,
        "labels": bool(settings.get("proxy")),
        "looks": bool(settings.get("anytime")),
    }


def with_one_run(report: Report) -> list[str]:
    return [shortened(name, 40) for name, runs in report.data.get("runs", {}).items() if runs == 1]


def in_heading(report: Report) -> Iterator[str]:
    """`Means over 3 to 5 runs`, and `Luck counted: rows and training`."""
    if not (kinds := luck_counted(report)):
        return
    said = joined([word for kind, word in _WORDS.items() if kinds[kind]])
    counts = sorted(set(report.data.get("runs", {}).values()))
    if counts and counts[-1] > 1:
        yield f"Means over {f'{counts[0]:,} to ' * (len(counts) > 1)}{counted(counts[-1], 'run')}"
    if not kinds["training"]:
        is_trained = counts or report.settings["verb"] != "means"
        said += ", not training" if is_trained else " only"
        if is_trained and len(report.data.get("models", ())) > 1:
            said += ": retraining could change the order"
    elif single := with_one_run(report):
        said += f", but not the training of {joined(single, 2)}"
    yield f"Luck counted: {said}"
