"""One plain sentence on each metric."""

from surescore.render.contents import Contents, Measure
from surescore.results import Report

# A report carries its own sentences. These serve the verbs that judge no model's predictions.
_FALLBACKS = {
    "mean_rank": "The model's place on each data set, averaged over them. 1 is best.",
    "critical_difference": "The least gap between two mean ranks that chance would rarely give.",
    "rows": "How many rows to collect, if the premises hold.",
}
_DIRECTIONS = {"higher": "Higher is better.", "lower": "Lower is better."}


def meaning(report: Report, metric: str) -> str:
    stored: str | None = (report.settings.get("explanations") or {}).get(metric)
    return stored or _FALLBACKS.get(metric, "")


def meanings(contents: Contents) -> dict[str, str]:
    """A sentence on each metric in the report, by the name under which it is shown."""
    said = {}
    for measure in dict.fromkeys(Measure(each.metric) for each in contents.estimates):
        sentence = meaning(contents.report, measure.metric)
        direction = _DIRECTIONS.get(contents.direction(measure) or "", "")
        if sentence:
            is_told = any(word in sentence for word in ("better", "best"))
            said[contents.full_title(measure)] = sentence if is_told else f"{sentence} {direction}"
    return said
