"""One plain sentence on each metric, and on each term that the page uses."""

import re
from collections.abc import Iterable

from surescore.names import split_average
from surescore.render.contents import Contents, Measure
from surescore.render.tables.model import DisplayTable
from surescore.results import Report

# A report carries its own sentences. These serve the verbs that judge no model's predictions.
_FALLBACKS = {
    "mean_rank": "The model's place on each data set, averaged over them. 1 is best.",
    "critical_difference": "The least gap between two mean ranks that chance would rarely give.",
    "rows": "How many rows to collect, if the premises hold.",
}
_DIRECTIONS = {"higher": "Higher is better.", "lower": "Lower is better."}
_SCALES = {
    "mcc": "It runs from -1 to 1: 1 is perfect, and 0 is guessing.",
    "pearson": "1 is a perfect straight line, whatever its slope, and 0 is none.",
    "r2": "1 is perfect, 0 is as good as always predicting the mean, and below 0 is worse.",
    "lift": "1 is guessing.",
    "roc_auc": "1 is perfect, and 0.5 is guessing.",
    "win_rate": "0.5 is even.",
} | dict.fromkeys(
    ("kappa", "kappa_linear", "kappa_quadratic", "gini", "ks"), "1 is perfect, and 0 is guessing."
)

# Each term, with what must stand in a heading, a cell or a metric's sentence for it to be listed.
_TERMS = {
    "TP": (r"\bTP\b", "True positives: positive rows that were predicted positive."),
    "FP": (r"\bFP\b", "False positives, or false alarms: negative rows predicted positive."),
    "FN": (r"\bFN\b", "False negatives, or misses: positive rows predicted negative."),
    "TN": (r"\bTN\b", "True negatives: negative rows that were predicted negative."),
    "no skill": (r"(?i)\bno skill\b", "What guessing, or the best constant, would score."),
    "can't tell": (
        r"^can't tell$",
        "The data is too little to say which is ahead. That does not show that they are equal.",
    ),
    "undecided": (
        r"^undecided$",
        "The interval holds values that meet the rule and that break it.",
    ),
    "p": (r"^p( \(|$)", "How often luck alone would give a gap this large, if there were none."),
    "p (Holm)": (r"^p \(Holm\)$", "A p that is raised to allow for the number of comparisons."),
    "df": (r"^df$", "The degrees of freedom of a test."),
    "diff": (r"^(each\()?diff\(", "In a rule, the model on trial minus the one that it must beat."),
    "each": (r"^each\(", "In a rule, that it must hold in every slice."),
    "gap": (r"^gap$", "A slice's value minus the reference slice's. 0 is no gap."),
    "ratio": (r"^ratio$", "A slice's value over the reference slice's. 1 is no gap."),
    "best": (r"^best\(", "What to expect of the leader on new rows: some of its lead was luck."),
    "proxy": (r"^proxy alone$", "A cheap stand-in for the truth on every row, such as a judge."),
    "too small": (
        r"^too small",
        "The slice has too few rows, or groups, to be set against the rest.",
    ),
    "(missing)": (r"\(missing\)", "The slice of the rows that have no value in that column."),
    "(outside)": (
        r"^\(outside\)$",
        "An answer that is absent or none of the classes. It is wrong.",
    ),
    "missing": (r"^tidied$", "In the audit, an id of the truth for which a model has no answer."),
    "repeated": (r"^tidied$", "The same answer again for the same id. It was counted once."),
    "tidied": (
        r"^tidied$",
        "An answer that matched a class once case and outer space were ignored.",
    ),
    "invalid": (r"^tidied$", "An answer that is empty or matches no class. It counted as wrong."),
    "unknown": (r"^tidied$", "An answer for an id that the truth lacks. It was left out."),
}
_INTERVAL = (
    "The values that the data leaves open. It allows for the luck of the sample, not for data that "
    "is unlike what will be met later."
)


def meaning(report: Report, metric: str) -> str:
    stored: str | None = (report.settings.get("explanations") or {}).get(metric)
    scale = _SCALES.get(split_average(metric.partition("@")[0])[0], "")
    return f"{stored} {scale}".rstrip() if stored else _FALLBACKS.get(metric, "")


def meanings(contents: Contents) -> dict[str, str]:
    """A sentence on each metric in the report, by the name under which it is shown."""
    said = {}
    metrics = [each.metric for each in contents.estimates] + [e.metric for e in contents.win_rates]
    for measure in dict.fromkeys(map(Measure, metrics)):
        sentence = meaning(contents.report, measure.metric)
        direction = _DIRECTIONS.get(contents.direction(measure) or "", "")
        if sentence:
            is_told = any(word in sentence for word in ("better", "best"))
            said[contents.full_title(measure)] = sentence if is_told else f"{sentence} {direction}"
    return said


def terms(contents: Contents, tables: Iterable[DisplayTable]) -> dict[str, str]:
    """The words that the tables, and the metrics' own sentences, take for granted."""
    texts = set(meanings(contents).values())
    for table in tables:
        texts.update(table.footnotes, (column.heading for column in table.columns))
        texts.update(cell.text for each in table.columns if not each.numeric for cell in each.cells)
    lines = "\n".join(texts)
    used = {term: said for term, (sign, said) in _TERMS.items() if re.search(sign, lines, re.M)}
    has_limits = any(each.estimate.low <= each.estimate.high for each in contents.report.entries)
    return {"interval": _INTERVAL} | used if has_limits else used
