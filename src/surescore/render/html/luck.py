"""The methods paragraph's sentences on which luck was counted."""

from collections.abc import Iterator

from surescore.messages import joined
from surescore.render.html.sources import IN_TEXT
from surescore.render.luck import luck_counted, with_one_run
from surescore.results import Report

_PHRASES = {
    "rows": "the sampling of the test rows",
    "training": "the randomness of training",
    "labels": "errors in the labels",
    "looks": "repeated looks at a growing sample",
}


def on_luck(report: Report) -> Iterator[str]:
    if not (kinds := luck_counted(report)):
        return
    if kinds["training"] and (runs := report.data.get("runs")):
        counts = joined([f"{count} of {model}" for model, count in runs.items()], 8)
        over = f"training runs ({counts})" if len(runs) > 1 else f"{max(runs.values())} runs"
        yield (
            f"Estimates are means over {over}, all tested on the same rows. The variance between "
            "runs, less the part due to the rows, was added to the rows' variance, with Student's "
            f"t and the runs of different models unpaired ({IN_TEXT['welch']})."
        )
    phrases = dict(_PHRASES)
    if kinds["training"] and (single := with_one_run(report)):
        phrases["training"] += f" (except for {joined(single)}, with one run)"
    if kinds["labels"]:
        phrases["labels"] = "errors in the proxy"
    yield f"The intervals allow for {joined([phrases[kind] for kind in kinds if kinds[kind]])}."
    lacking = [phrases[kind] for kind in kinds if not kinds[kind]]
    first = f"{', '.join(lacking)} or " * bool(lacking)
    yield f"They do not allow for {first}a choice among models made on these rows."
    if any(entry.metric.startswith("best(") for entry in report.entries):
        yield (
            "The leader's expected value does allow for that choice: it was corrected by data "
            f"fission ({IN_TEXT['leiner']}), and its unfavourable limit holds at once for all the "
            "models that were not shown to be worse."
        )
