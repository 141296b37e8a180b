"""The answers on all the rows: results, a proxy, folds, errors and checks."""

from collections.abc import Iterator
from math import isnan

from surescore.messages import counted, joined
from surescore.render import digits
from surescore.render.contents import Contents, Measure, chance_of
from surescore.render.html.answers.wording import (
    UNSHOWN,
    for_model,
    grouped,
    of_model,
    two_models,
    values,
)
from surescore.render.html.first_screen import lead_measure
from surescore.render.tables.checks import sound_pair_tests
from surescore.results import Estimate
from surescore.results.estimate import EXACT

_MOST_METRICS = 8
_TESTED = {
    "cochran_q": "the models differ",
    "friedman": "the models differ",
    "spiegelhalter": "the risks are off",
    "independence": "the columns are related",
}
_AUDITED = {
    "missing": "missing",
    "invalid": "invalid",
    "tidied": "matched only after tidying",
    "repeated": "repeated",
    "unknown": "for unknown ids",
}


def on_results(contents: Contents) -> Iterator[str]:
    measures = [each for each in contents.measures if each in contents.differences]
    lead = lead_measure(contents)
    measures.sort(key=lambda each: each != lead)
    if len(contents.models) > 2 and measures:
        yield from _on_many(contents, measures[0])
    elif measures:
        yield from _on_two(contents, measures)
    elif contents.measures:
        yield f"{values(contents, contents.measures[0])}."
        yield from _on_skill(contents) if len(contents.models) == 1 else ()
    for rate in [each for each in contents.win_rates if not each.slice][:1]:
        size = digits.with_interval(rate.estimate)
        yield f"The win rate of {rate.model} against {rate.versus} is {size}, where 0.5 is even."


def _on_two(contents: Contents, measures: list[Measure]) -> Iterator[str]:
    first, second = contents.order
    pairs = ((contents.against(each, first).get(second), each) for each in measures)
    by_outcome = grouped((pair and pair.outcome, contents.title(each)) for pair, each in pairs)
    is_open = next(iter(by_outcome)) == "can't tell"
    unsettled = by_outcome.pop("can't tell", [])
    shown = [f"{way} on {joined(names, _MOST_METRICS)}" for way, names in by_outcome.items() if way]
    if not shown:
        which = joined(unsettled, _MOST_METRICS) if contents.win_rates else "any metric"
        yield f"No difference between {second} and {first} was shown on {which}."
        return
    sentences = [f"Against {first}, {second} is {'; '.join(shown)}."]
    if unsettled:
        sentences.append(f"No difference was shown on {joined(unsettled, _MOST_METRICS)}.")
    yield from reversed(sentences) if is_open else sentences  # The verdict's metric comes first.


def _on_many(contents: Contents, measure: Measure) -> Iterator[str]:
    reference = contents.reference(ranked := contents.ranked(measure))
    pairs, settings = contents.against(measure, reference), contents.report.settings
    by_outcome = grouped((pairs[model].outcome, model) for model in ranked if model in pairs)
    clauses = [
        f"no difference was shown for {joined(names)}"
        if way in UNSHOWN[:2]
        else f"{joined(names)} {'is' if len(names) == 1 else 'are'} {way}"
        for way, names in by_outcome.items()
    ]
    place = "leads" if contents.has_best(measure) else "is highest"
    role = "is the baseline" if settings.get("baseline") == reference else place
    test = " by Nemenyi's test" * (settings.get("verb") == "rank")
    yield f"On {contents.title(measure)}, {reference} {role}."
    yield f"Against it{test}, {'; '.join(clauses)}."
    if (best := contents.leaders.get(measure.metric)) and not contents.is_exact:
        expected = digits.with_interval(best.estimate)
        yield f"Since {best.model} was picked on these rows, expect {expected} of it on new ones."


def _on_skill(contents: Contents) -> Iterator[str]:
    def standing(measure: Measure, estimate: Estimate) -> str | None:
        chance, direction = chance_of(measure.metric, estimate), contents.direction(measure)
        low, high = contents.limits(estimate)
        if chance is None or direction is None or isnan(low):
            return None
        if low <= chance <= high:
            return "no better" if contents.is_exact else "not shown to be better"
        return "better" if (low > chance) == (direction == "higher") else "worse"

    by_standing = grouped(
        (standing(each, own), contents.title(each))
        for each in contents.measures
        for own in contents.estimates[each].values()
    )
    for way, names in by_standing.items():
        if way:
            yield f"The model is {way} than no skill on {joined(names, _MOST_METRICS)}."


def on_proxy(contents: Contents) -> Iterator[str]:
    facts = contents.report.data["proxy"]
    own = facts["estimates"][0]
    title = contents.title(Measure(own["metric"], own["label"])) + for_model(contents, own["model"])
    labels = counted(facts["labelled"], "true label")
    if own["worth"] > facts["labelled"]:
        yield f"With the proxy, {labels} tell as much of {title} as {own['worth']:,} alone would."
    else:
        yield f"The proxy adds nothing to what the {labels} tell of {title}."
    if own["proxy_alone"] is not None:
        alone = digits.with_interval(Estimate(own["proxy_alone"], method=EXACT))
        yield f"Taken at its word it would give {alone}, with whatever bias it has."


def on_folds(contents: Contents) -> Iterator[str]:
    records = contents.report.data.get("fold_values") or ()
    for model in two_models(contents):
        for record in [each for each in records if each.get("model") == model][:1]:
            title = contents.title(Measure(record["metric"], record.get("label")))
            known = sorted(value for value in record["values"] if value is not None)
            ends = [
                digits.with_interval(Estimate(end, method=EXACT), 2)
                for end in known[:1] + known[-1:]
            ]
            span = f"runs from {' to '.join(ends)}" if ends else "is undefined"
            folds = counted(len(record["values"]), "fold")
            yield f"Over {folds}, {title}{for_model(contents, model)} {span}."


def on_errors(contents: Contents) -> Iterator[str]:
    bias = Measure("mean_error")
    for measure in [each for each in contents.measures if each != bias][:1]:
        yield f"{values(contents, measure)}."
    if bias not in contents.estimates:
        yield "Bias was not tested: for that, add mean_error to the metrics."
        return
    for model in two_models(contents):
        own, whose = contents.estimates[bias][model], of_model(contents, model)
        low, high = contents.limits(own)
        way = "run high" if low > 0 else "run low" if high < 0 else "were not shown to be biased"
        size = digits.with_interval(own, signed=True)
        yield f"The predictions{whose} {way}: their mean error is {size}, where 0 is ideal."


def on_checks(contents: Contents) -> Iterator[str]:
    report, alpha = contents.report, 1 - contents.level
    audit = (report.data.get("audit") or {}).values()
    totals = {word: sum(each.get(kind, 0) for each in audit) for kind, word in _AUDITED.items()}
    if found := [f"{total:,} {word}" for word, total in totals.items() if total]:
        yield f"Of all the answers given or due, there were {joined(found, len(found))}."
    tests = [test for test in report.tests if not (test.slice or test.versus)]
    known = [(test, _TESTED.get(test.name.removesuffix("_tie_corrected"))) for test in tests]
    by_claim = grouped(
        ((claim, test.p_value < alpha), str(test.model or test.metric or ""))
        for test, claim in known
        if claim
    )
    for (claim, is_shown), names in by_claim.items():
        scope = [name for name in names if name in contents.models and len(contents.models) > 1]
        whose = f" for {joined(scope)}" * bool(scope)
        yield f"{'A test shows' if is_shown else 'A test did not show'} that {claim}{whose}."
    pairs = sound_pair_tests(contents)
    if p_values := [t.p_value if t.p_adjusted is None else t.p_adjusted for t in pairs]:
        shown = sum(p < alpha for p in p_values) or "none"
        yield f"A difference was shown by {shown} of {counted(len(p_values), 'test')} of pairs."
