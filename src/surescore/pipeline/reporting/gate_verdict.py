"""What the gate decided, in words: on which rules, what would settle it, and what it leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from math import isfinite, isnan

from surescore.messages import joined, option
from surescore.names import OF_SLICES
from surescore.pipeline.reporting.gate import Judged
from surescore.pipeline.reporting.verdicts import HOPELESS_GROWTH, Topic, with_interval
from surescore.results import Entry
from surescore.results.records import slice_text
from surescore.results.schema import Data, Settings


def on_decision(judged: Judged, data: Data, settings: Settings) -> str:
    if judged.status is None:
        return ""
    whose, models = "", data["models"]
    if settings["baseline"] is None and any(each.rule.of_difference for each in judged.outcomes):
        whose = f" for {models[1]} minus {models[0]}"
    if judged.status == "pass":
        is_sliced = any(o.rule.each or o.rule.derived in OF_SLICES for o in judged.outcomes)
        scope = "" if is_sliced else " on the rows as a whole"
        rules = list({each.rule.text: None for each in judged.outcomes})
        met = f"{rules[0]} is met" if len(rules) == 1 else f"all {len(rules)} rules are met"
        return f"The gate passes{whose}: {met}{scope}."
    places: dict[str, dict[str, None]] = {}
    for each in judged.outcomes:
        if each.status == judged.status:
            named = filter(None, map(slice_text, each.slices[each.status]))
            places.setdefault(each.rule.text, {}).update(dict.fromkeys(named))
    texts = joined(
        [f"{rule} in {joined([*own], 3)}" if own else rule for rule, own in places.items()]
    )
    if judged.status == "fail":
        return f"The gate fails{whose} on {texts}."
    verb = "is" if len(places) == 1 else "are"
    return f"The gate is undecided{whose}: {texts} {verb} neither shown nor ruled out."


def deciding_estimate(judged: Judged, data: Data) -> tuple[str, str]:
    """Its name, and its value with its interval. Both are empty if there is none."""
    if not judged.outcomes or (entry := judged.deciding.entry) is None:
        return "", ""
    is_difference = bool(entry.versus) and not entry.is_win_rate
    name = f"diff({entry.metric})" if is_difference else entry.metric
    name += "" if entry.label is None else f" of {entry.label}"
    name += f" for {entry.model}" * (len(data["models"]) > 1)
    name += f" in {slice_text(entry.slice)}" * bool(entry.slice)
    signed = is_difference or judged.deciding.rule.derived in ("gap", "trend")
    return name, "undefined" if isnan(entry.estimate) else with_interval(
        entry.estimate, signed=signed
    )


def rows_to_decide(judged: Judged, topics: Mapping[str, Topic]) -> str:
    """How much more data would settle an undecided gate 4 times in 5, were all as it looks."""
    topic = next(iter(topics.values()))
    if judged.status != "undecided" or not topic.size:
        return ""
    needs = []
    for outcome in judged.outcomes:
        if outcome.status == "undecided":
            if (entry := outcome.entry) is None:
                return ""
            worst, value, best = outcome.rule.slack(entry.estimate)
            level, margin = entry.estimate.level, value - worst if value > 0 else best - value
            if not (isfinite(margin) and margin > 0):
                return ""
            error = margin / topic.look.quantile(level)
            if entry.versus and not entry.slice and entry.label is None:
                # Part of a difference's margin is for an unseen row, and fades faster.
                error = min(error, topics[entry.metric].error_of(entry))
            growth = topic.look.growth_to_detect(value, error, level) if value else float("inf")
            needs.append((value <= 0, growth, entry))
    failing = [each for each in needs if each[0]]
    # One failure settles it, and a pass needs every rule.
    _, growth, entry = (min if failing else max)(failing or needs, key=lambda each: each[1])
    if growth > HOPELESS_GROWTH:
        return "So near its limit, the rule may never be settled."
    more = topic.to_grow(entry, max(growth, 1.5))
    return (
        f"If that holds, about {more} would likely make the gate {'fail' if failing else 'pass'}."
    )


def not_covered(judged: Judged, sliced: Sequence[Entry], data: Data) -> Iterator[str]:
    """A plain rule's pass says nothing of the slices."""
    rules = list({each.rule: None for each in judged.outcomes})
    held = {(rule.name, rule.of_difference) for rule in rules if rule.each}
    plain = [r for r in rules if not r.derived and (r.name, r.of_difference) not in held]
    if judged.status != "pass" or not plain or not (data.get("slices") or data.get("found")):
        return
    models = {each.model for each in judged.outcomes}
    broken = [
        (rule, slice_text(entry.slice))
        for rule in plain
        for entry in filter(rule._replace(each=True).covers, sliced)
        if entry.model in models and rule.status(entry.estimate) == "fail"
    ]
    rule = broken[0][0] if broken else plain[0]
    where = list({place: None for own, place in broken if own is rule})
    left = rule.text.rpartition(rule.comparison)[0]
    found = (
        f"But {rule.text} is broken in {joined(where, 3)}" if where else "Slices were not judged"
    )
    name = "" if data.get("slices") else f"name the columns in {option('by')} and "
    yield f"{found}: to hold every slice, {name}write each({left.strip()}){rule.text[len(left) :]}."
