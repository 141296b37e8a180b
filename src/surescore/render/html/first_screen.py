"""What a reader who goes no further must see: the verdict, a few numbers, a plot, the warnings."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from surescore.messages import Note
from surescore.render import digits
from surescore.render.contents import Contents, Measure, is_threshold
from surescore.render.html.glossary import meaning
from surescore.render.html.pictures import Gallery, Picture
from surescore.render.tables import checks, overall
from surescore.render.tables.cells import ideals_footnote, no_skill_text
from surescore.render.tables.model import BRIEF, DisplayTable, figures, left_out

MOST_ROWS, MOST_RULES, MOST_WARNINGS = 6, 3, 3
_LONGEST_HEADING = 28
_MOST_TELLING_PLOTS = ("ranks", "dependence", "differences", "intervals")
# Where not all fit, those that flatter give way, and before them those that take explaining.
_RELUCTANCE = {"accuracy": 1} | dict.fromkeys(
    ("error_rate", "log_loss", "brier", "calibration_intercept", "observed_expected", "kappa"), 2
)
_CLAUSE_END = re.compile(r"\. |: (?=[-+]?\d)")
_CAUTION = " Take care: "
_OF_RULES = ("model", "estimate", "in")
_SUBJECTS = {
    "evaluate": "Model evaluation",
    "compare": "Model comparison",
    "cross_validate": "Cross-validation",
    "rank": "Ranking over data sets",
    "means": "Means",
    "plan": "Sample size",
    "dependence": "Dependence",
}


class FirstScreen(NamedTuple):
    subject: str
    headline: str
    """The verdict's first clause; `detail` is the rest."""
    detail: str
    caution: str
    """The verdict's end, which says what could overturn it."""
    rules: DisplayTable | None
    numbers: DisplayTable | None
    picture: Picture | None
    lead: tuple[str, str] | None
    """The verdict's metric, and what it means."""
    warnings: Sequence[Note]
    other_notes: Sequence[Note]

    @property
    def gate(self) -> list[dict[str, str]]:
        """Each row of the rules, by heading. A column that would be empty is not in the table."""
        columns = self.rules.columns if self.rules else []
        headings, blank = [each.heading for each in columns], dict.fromkeys(_OF_RULES, "")
        rows = self.rules.rows if self.rules else []
        return [blank | dict(zip(headings, map(str, row), strict=True)) for row in rows]


def of(contents: Contents, gallery: Gallery) -> FirstScreen:
    report = contents.report
    verdict, sign, caution = report.verdict.partition(_CAUTION)
    end = _CLAUSE_END.search(verdict, 20)
    cut = end.end() if end else len(verdict)
    numbers = next(iter(checks.premise_tables(report)), None) or _key_numbers(contents)
    lead = lead_measure(contents)
    explained = meaning(report, lead.metric) if lead else ""
    return FirstScreen(
        subject=_SUBJECTS.get(report.settings.get("verb", ""), "Report"),
        headline=verdict[:cut].rstrip(),
        detail=verdict[cut:],
        caution=(sign + caution).lstrip(),
        rules=next(iter(checks.rule_tables(report, BRIEF._replace(rows=MOST_RULES))), None),
        numbers=numbers,
        picture=_picture(contents, gallery),
        lead=(contents.full_title(Measure(lead.metric)), explained) if lead and explained else None,
        warnings=report.notes[:MOST_WARNINGS],
        other_notes=report.notes[MOST_WARNINGS:],
    )


def lead_measure(contents: Contents) -> Measure | None:
    """The first measure; with rules, that which the verdict names first, since it decides."""
    verdict = contents.report.verdict * bool(contents.report.rules)
    places = {
        each: found.start()
        for each in contents.measures
        if (found := _named(contents, each, verdict))
    }
    return min(places, key=places.__getitem__) if places else next(iter(contents.estimates), None)


def _picture(contents: Contents, gallery: Gallery) -> Picture | None:
    kind = next((kind for kind in _MOST_TELLING_PLOTS if kind in gallery.kinds), None)
    if kind is None:
        return None
    if kind not in ("differences", "intervals"):
        return gallery.of(kind)[0]
    many = len(contents.models) > MOST_ROWS
    models = contents.foremost(MOST_ROWS) if many else None
    (picture,) = gallery.of(kind, metric=_plotted_metrics(contents, kind), model=models)
    cut = left_out(MOST_ROWS, len(contents.models), "models")
    return picture._replace(reading=f"{picture.reading} {cut}".strip())


def _plotted_metrics(contents: Contents, kind: str) -> list[str]:
    """The metrics of the key numbers; of many models, only the first and those with a rule."""
    measures = [each for each in key_measures(contents) if each.label is None]
    if len(contents.models) > 2:
        rules = " ".join(rule.rule for rule in contents.report.rules)
        measures[1:] = [each for each in measures[1:] if _named(contents, each, rules)]
    if kind == "differences":
        return [each.metric for each in measures if each in contents.differences]
    return [each.metric for each in measures if _has_interval(contents, each)]


def _named(contents: Contents, measure: Measure, text: str) -> re.Match[str] | None:
    names = "|".join(map(re.escape, (measure.metric, contents.name(measure.metric))))
    return re.search(rf"(?<![\w@])({names})(?![\w@])", text)


def _has_interval(contents: Contents, measure: Measure) -> bool:
    return any(one.low <= one.high for one in contents.estimates[measure].values())


def _key_numbers(contents: Contents) -> DisplayTable | None:
    measures = key_measures(contents)
    if not measures:
        return None
    brackets = f"In brackets, the {digits.level_percent(contents.level)} interval."
    brackets *= not contents.is_exact
    if len(contents.models) < 2:
        return overall.of_one_model(contents, measures)._replace(title="Key numbers")
    key = f"{brackets} {ideals_footnote(contents, measures)}".strip()
    if len(contents.models) > 2 and len(measures) == 1:
        return _standings(contents, measures[0], key)
    return _two_models(contents, measures, key)


def key_measures(contents: Contents) -> list[Measure]:
    """The few measures of the first screen, always with those that a rule or the verdict names."""
    measures = contents.measures or list(contents.estimates)
    if contents.models:
        measures = [each for each in measures if None not in contents.estimates[each]]
    # A threshold is no measure of merit, and the verdict gives it.
    measures = [each for each in measures if not is_threshold(each.metric)] or measures
    lead = lead_measure(contents)
    measures = sorted(measures, key=lambda each: each != lead)
    said = " ".join([contents.report.verdict, *(rule.rule for rule in contents.report.rules)])

    def precedence(measure: Measure) -> tuple[bool, int]:
        return not _named(contents, measure, said), _RELUCTANCE.get(measure.metric, 0)

    kept = [*measures[:1], *sorted(measures[1:], key=precedence)][:MOST_ROWS]
    return [each for each in measures if each in kept]


def _standings(contents: Contents, measure: Measure, key: str) -> DisplayTable:
    board = overall.leaderboard(contents, measure, BRIEF._replace(rows=MOST_ROWS))
    names, own, *difference = board.columns
    # A ranking's verdict follows Wilcoxon's test, and its differences Nemenyi's.
    by_verdict = [] if contents.report.settings.get("verb") == "rank" else difference[-1:]
    reference = contents.reference(contents.ranked(measure))
    outcomes = [column._replace(heading=f"against {reference}") for column in by_verdict]
    chance = no_skill_text(measure.metric, contents.estimates[measure].values())
    columns = [names, own, figures("no skill", [chance] * len(names.cells)), *outcomes]
    cut = left_out(len(names.cells), len(contents.models), "models")
    return DisplayTable.of("Key numbers", columns, key, cut)


def _two_models(contents: Contents, measures: list[Measure], key: str) -> DisplayTable:
    first, second, which = _two_that_matter(contents)
    names, *columns = overall.side_by_side(contents, measures, first, second).columns
    own, rest = columns[:2], {column.heading: column for column in columns[2:]}
    kept = [rest[heading] for heading in ("no skill", "outcome") if heading in rest]
    outcome, versus = "", f"{second} vs {first}"
    if "outcome" in rest and len(versus) <= _LONGEST_HEADING:
        kept[-1] = kept[-1]._replace(heading=versus)
    elif "outcome" in rest:
        outcome = f"The outcome is for {second} against {first}."
    return DisplayTable.of("Key numbers", [names, *own, *kept], which, key, outcome)


def _two_that_matter(contents: Contents) -> tuple[str, str, str]:
    """The model to beat, the model that may beat it, and a footnote on why these two."""
    if len(contents.models) == 2:
        return contents.order[0], contents.order[1], ""
    anchor = str(contents.anchor)
    rival = next(model for model in contents.order if model != anchor)
    if contents.report.settings.get("baseline") == anchor:
        return anchor, rival, f"The baseline and the best of the other {len(contents.models) - 1}."
    first = contents.measures[0] if contents.measures else Measure("")
    two = "leaders" if contents.has_best(first) else "highest"
    return rival, anchor, f"The two {two} of {len(contents.models)} models."
