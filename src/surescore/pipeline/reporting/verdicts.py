"""The answer in a plain sentence or two."""

from collections.abc import Callable, Sequence
from math import ceil, floor, isfinite, isnan, log10
from typing import NamedTuple

from surescore.inference.anytime import ONLY_LOOK, Look
from surescore.messages import counted, joined
from surescore.render import digits
from surescore.results import Entry, Estimate
from surescore.results.estimate import EXACT

HOPELESS_GROWTH = 1000


class Topic(NamedTuple):
    """One metric's entries."""

    name: str
    better: str | None
    entries: Sequence[Entry]
    error_of: Callable[[Entry], float]
    """A difference's standard error."""
    size: float
    """How many independent units there are now; 0 if more of them may not be what is lacking."""
    unit: str = "row"
    look: Look = ONLY_LOOK
    picked: Entry | None = None
    """The leader, allowing for its having been picked."""
    more: Callable[[Entry, float], str] | None = None
    """What would make an estimate's sample so many times as telling, if not just more units."""

    def to_grow(self, entry: Entry, growth: float) -> str:
        if self.more:
            return self.more(entry, growth)
        return counted(rounded_up((growth - 1) * self.size), f"more {self.unit}")

    @property
    def differences(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.versus is not None]

    def ranked(self) -> list[Entry]:
        """The defined estimates, best first."""
        defined = [e for e in self.entries if e.versus is None and not isnan(e.estimate)]
        return sorted(defined, key=lambda entry: entry.estimate, reverse=self.better != "lower")

    def against(self, model: str | None) -> list[Entry]:
        """The model minus each other that it was tested against."""
        return [
            each if each.model == model else each.reversed()
            for each in self.entries
            if each.versus == model or (each.model == model and each.versus is not None)
        ]


def with_interval(estimate: Estimate, *, signed: bool = False) -> str:
    if estimate.method == EXACT:
        return digits.with_interval(estimate, signed=signed)
    if isnan(estimate.low):  # A threshold, which must keep every digit.
        return str(estimate)
    places = digits.decimals(estimate)
    value, low, high = (
        digits.number(each, places, signed=signed)
        for each in (estimate, estimate.low, estimate.high)
    )
    return f"{value} ({low} to {high})"


def on_one_model(topic: Topic) -> str:
    if len(topic.entries) > 1 and (ranked := topic.ranked()):
        best, worst = (
            f"{with_interval(each.estimate)} for {each.label}" for each in (ranked[0], ranked[-1])
        )
        return f"{topic.name} runs from {worst} to {best}."
    estimate = topic.entries[0].estimate
    if isnan(estimate):
        return f"{topic.name} is undefined: {estimate.reason}."
    said = f"{topic.name} is {with_interval(estimate)}"
    if estimate.chance is None or topic.better is None:
        return f"{said}."
    chance = digits.number(estimate.chance, digits.decimals(estimate))
    if estimate.low <= estimate.chance <= estimate.high:
        return f"{said}: can't tell it from the {chance} of no skill."
    ahead = (estimate > estimate.chance) == (topic.better == "higher")
    return f"{said}, {'better' if ahead else 'worse'} than the {chance} of no skill."


def on_several_models(topic: Topic, baseline: str | None) -> str:
    differences = topic.differences
    if not differences:
        each_one = [f"{each.estimate} for {each.model}" for each in topic.entries]
        return f"{topic.name} is {joined(each_one)}."
    if any(entry.label is not None for entry in differences):
        return _by_class(topic)
    if not any(entry.outcome for entry in differences):
        return f"Can't tell the models apart on {topic.name}: {differences[0].estimate.reason}."
    if len(differences) == 1:
        return _on_two(topic)
    return on_leader(topic) if baseline is None else _on_baseline(topic, baseline)


def could_be_best(topic: Topic) -> list[str | None]:
    """The models that no other was shown to beat, the leader first."""
    beaten = {each.model for each in topic.entries if each.outcome in ("worse", "lower")}
    beaten |= {each.versus for each in topic.entries if each.outcome in ("better", "higher")}
    return [entry.model for entry in topic.ranked() if entry.model not in beaten]


def on_nearest(topic: Topic, ideal: float) -> str:
    """For a metric such as a bias, on which the highest of several models may be the worst."""
    own = [each for each in topic.ranked() if each.label is None]
    if len(own) < 2:
        return ""
    nearest = min(own, key=lambda each: abs(each.estimate - ideal))
    return (
        f"Higher is not better: the ideal is {ideal}, and on these rows {nearest.model} is "
        f"nearest, with {with_interval(nearest.estimate)}."
    )


def _on_two(topic: Topic) -> str:
    """The model on trial comes first, so that the difference has the sign that the tables give."""
    (gap,) = topic.differences
    own = {each.model: each for each in topic.ranked()}
    trial, other = own[gap.model], own[gap.versus]
    places = digits.shared_decimals([trial.estimate, other.estimate])
    while (
        round(trial.estimate, places) == round(other.estimate, places)
        and gap.estimate
        and places < 8
    ):
        places += 1
    first, second = (digits.number(each.estimate, places) for each in (trial, other))
    facts = (
        f"{first} against {second}, a difference of {with_interval(gap.estimate, signed=True)}, "
        f"{p_text(gap.estimate.p_value, gap.estimate.level)}."
    )
    if gap.outcome == "can't tell":
        which = "better" if topic.better else "higher"
        return (
            f"Can't tell whether {trial.model} or {other.model} is {which} on {topic.name}: "
            f"{facts} {rows_to_settle(topic, gap)}"
        )
    return f"{trial.model} is {gap.outcome} than {other.model} on {topic.name}: {facts}"


def on_leader(topic: Topic) -> str:
    leader, *others = topic.ranked()
    leads = {each.versus: each for each in topic.against(leader.model)}
    close = [each.model for each in others if leads[each.model].outcome in ("can't tell", None)]
    ahead = "leads" if topic.better else "is highest"
    ahead = "ties for first" if leader.estimate == others[0].estimate else ahead
    own = with_interval(leader.estimate)
    if picked := close and topic.picked:  # Its own interval would flatter it.
        own = digits.number(leader.estimate, digits.decimals(picked.estimate))
    said = f"{leader.model} {ahead} on {topic.name} with {own}"
    beats = "beats" if topic.better else "is higher than"
    if not close:
        return f"{said} and {beats} {joined([each.model for each in others])}."
    if len(close) < len(others):
        said += f" and {beats} {len(others) - len(close)} of the {len(others)} others"
    more = rows_to_settle(topic, leads[close[0]], named=len(close) > 1)
    expected = f" {_on_pick(picked.estimate, topic.better)}" if picked else ""
    return f"{said}; can't tell it from {joined(close)}.{expected} {more}"


def _on_pick(picked: Estimate, better: str | None) -> str:
    said = f"Allowing for the luck of being picked, expect {with_interval(picked)}"
    if better and picked.chance is not None and picked.low <= picked.chance <= picked.high:
        chance = digits.number(picked.chance, digits.decimals(picked))
        return f"{said}: can't tell that from the {chance} of no skill."
    return f"{said}."


def _on_baseline(topic: Topic, baseline: str) -> str:
    by_outcome: dict[str | None, list[Entry]] = {}
    for entry in topic.differences:
        by_outcome.setdefault(entry.outcome, []).append(entry)
    parts = []
    for outcome in ("better", "higher", "worse", "lower", "can't tell"):
        if names := [each.model for each in by_outcome.get(outcome, ())]:
            settled = f"{joined(names)} {'is' if len(names) == 1 else 'are'} {outcome}"
            parts.append(f"can't tell for {joined(names)}" if outcome == "can't tell" else settled)
    said = f"Against {baseline} on {topic.name}, {'; '.join(parts)}."
    if unsettled := by_outcome.get("can't tell"):
        nearest = min(unsettled, key=lambda each: each.estimate.p_value or 0)
        said += " " + rows_to_settle(topic, nearest, named=len(unsettled) > 1)
    return said


def _by_class(topic: Topic) -> str:
    tested = [entry for entry in topic.differences if entry.outcome]
    unsettled = [entry for entry in tested if entry.outcome == "can't tell"]
    rest = "; can't tell in the rest" if unsettled else ""
    said = (
        f"Class by class, the models differ on {topic.name} in {len(tested) - len(unsettled)} of "
        f"{counted(len(tested), 'comparison')}{rest}."
    )
    return f"{said} For one answer ask for an average, such as {topic.name}_macro."


def rows_to_settle(topic: Topic, difference: Entry, *, named: bool = False) -> str:
    """How much more data would show the difference 4 times in 5, were it as large as it looks."""
    estimate, error = difference.estimate, topic.error_of(difference)
    if isnan(estimate):
        return f"The difference is undefined: {estimate.reason}."
    if not topic.size:
        return ""
    level = estimate.level
    if estimate.p_value and estimate.p_adjusted and estimate.p_value < 1 - level:
        # Only the number of pairs stands in the way, so plan for the stricter test.
        level = 1 - (1 - level) * estimate.p_value / estimate.p_adjusted
    look, is_known = topic.look, estimate and isfinite(error)
    growth = look.growth_to_detect(estimate, error, level) if is_known else None
    if growth is None or growth > HOPELESS_GROWTH:
        more = topic.to_grow(difference, look.growth_to_halve(estimate.level))
        return f"So small a gap may never be settled; about {more} would halve the interval."
    # The sign test's least p-value, not the error, can be what leaves it open.
    more = topic.to_grow(difference, max(growth, 1.5))
    between = f" between {difference.model} and {difference.versus}" if named else ""
    return f"About {more} would settle a gap of this size{between}."


def rounded_up(count: float) -> int:
    """To two significant digits."""
    step = 10 ** max(floor(log10(max(count, 1))) - 1, 0)
    return int(ceil(count / step) * step)


def p_text(p_value: float | None, level: float) -> str:
    p = digits.p_value(p_value, level)
    return f"p {p[0]} {p[1:]}" if p[:1] in "<>" else f"p = {p}"
