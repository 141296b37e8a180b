"""Findings to a finished report: entries, gate, verdict and settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any

from surescore.errors import warn
from surescore.inference.anytime import ONLY_LOOK, Look
from surescore.messages import Note, option
from surescore.metrics.metric import Metric
from surescore.names import main_name
from surescore.pipeline.diagnostics.entries import entry_diagnostics, on_undefined
from surescore.pipeline.estimation.estimates import Findings, pairs_to_test
from surescore.pipeline.estimation.looks import tests_at
from surescore.pipeline.options import Options
from surescore.pipeline.reporting import population, verdicts
from surescore.pipeline.reporting.answer import Answer
from surescore.pipeline.reporting.caveats import by_harm
from surescore.pipeline.reporting.entries import Names, make_entries
from surescore.pipeline.reporting.gate import Judged, judge
from surescore.results import Confusion, Curve, Entry, Report, Rule
from surescore.results.schema import Data, Settings
from surescore.statistics.statistic import Lazy, once
from surescore.version import __version__

_NO_RULES = Judged()


@dataclass(kw_only=True)
class Draft:
    """What a verb has found and wants said."""

    options: Options
    findings: Findings
    metrics: Sequence[Metric]
    names: Names
    data: Data
    baseline: int | None = None
    settings: Settings = field(default_factory=Settings)
    notes: Sequence[Note] = ()
    diagnostics: Lazy[Sequence[Note]] = tuple
    """The notes that follow those, from a look over the rows and the estimates."""
    leaders: Mapping[str, Entry] = field(default_factory=dict)
    """By metric, the entry of best(m)."""
    sliced: Sequence[Entry] = ()
    strict: Sequence[Entry] = ()
    """Those of them that break a rule, at a level that allows for the number of slices."""
    confusions: Lazy[Sequence[Confusion]] = tuple
    curves: Sequence[Curve] = ()
    paths: Sequence[str] = ()
    also_tell: Sequence[str] = ()
    """Metrics that the verdict gives after the first."""
    opening: str = ""
    """A sentence to begin the verdict."""
    remark: str = ""
    """A sentence to end the verdict."""
    predictions: Any = None
    look: Look = ONLY_LOOK
    more: Callable[[Entry, float], str] | None = None
    """As in `verdicts.Topic`."""

    def report(self) -> Report:
        options, models = self.options, self.names.models
        pairs = pairs_to_test(len(models), self.baseline)
        entries = make_entries(self.findings, self.metrics, pairs, self.names, options.level)
        entries += self.leaders.values()
        sliced, tests = self.sliced, self.findings.tests
        data: Data = {**self.data, "models": list(models)}
        if options.population:
            better = {metric.name: metric.better for metric in self.metrics}
            entries = population.exact_entries(entries, better, data)
            sliced = population.exact_entries(sliced, better, data)
            data, tests = population.unflagged(data), []
        if undefined := on_undefined(entries, len(models) > 1):
            warn(" ".join(note.text for note in undefined))
        judged, every = _NO_RULES, [*entries, *sliced]
        if options.rules:
            judged = self._judged(entries, sliced)
            data |= _of_rules(judged, every)
        topics = once(lambda: self._topics(entries))
        if pairs and (self.baseline is None or len(pairs) == 1):
            data["could_be_best"] = {
                each.name: verdicts.could_be_best(topics()[each.name])
                for each in self.metrics
                if each.better and not (each.of_pairs or (each.per_class and self.names.labelled))
            }
        settings, notes = once(self._settings), once(lambda: self._notes(entries, undefined))

        def verdict() -> str:
            return Answer(
                options=options,
                metrics=self.metrics,
                topics=topics(),
                overall=entries,
                sliced=sliced,
                judged=judged,
                data=data,
                settings=settings(),
                notes=notes(),
                also_tell=self.also_tell,
            ).verdict(self.opening, self.remark)

        return Report(
            verdict=verdict,
            data=data,
            settings=settings,
            entries=every,
            notes=notes,
            confusions=self.confusions,
            curves=self.curves,
            tests=tests_at(self.look, tests),
            rules=[Rule(each.rule.text, each.model, each.status) for each in judged.outcomes],
            status=judged.status,
            paths=self.paths,
            predictions=self.predictions,
        )

    @property
    def _baseline_name(self) -> str | None:
        return None if self.baseline is None else self.names.models[self.baseline]

    def _judged(self, entries: Sequence[Entry], sliced: Sequence[Entry]) -> Judged:
        """Slices that only a search found are not judged."""
        found = {tuple(each["slice"].items()) for each in self.data.get("found", ())}
        found -= {tuple(each["slice"].items()) for each in self.data.get("slices", ())}
        listed = [*entries, *(each for each in sliced if each.slice not in found)]
        dropped = [tuple(each.items()) for each in self.data.get("dropped_slices", ())]
        return judge(self.options.rules, listed, self._baseline_name, self.strict, dropped)

    def _settings(self) -> Settings:
        options = self.options
        settings: Settings = {
            "verb": options.verb,
            "level": options.level,
            "method": options.method,
            "metrics": [metric.name for metric in self.metrics],
            "directions": {metric.name: metric.better for metric in self.metrics},
            "explanations": {metric.name: metric.summary for metric in self.metrics},
            "requirements": [rule.stored() for rule in options.rules],
            "baseline": self._baseline_name,
            "resamples": options.resamples,
            "random_state": options.random_state,
            "version": __version__,
            **self.settings,
        }
        if options.derived:
            names = {main_name(each.name): each.name for each in self.metrics}
            asked = dict.fromkeys((kind, main_name(metric)) for kind, metric in options.derived)
            settings["derived"] = [f"{kind}({names.get(name, name)})" for kind, name in asked]
        return settings

    def _notes(self, entries: Sequence[Entry], undefined: Sequence[Note]) -> list[Note]:
        found = [*self.notes, *self.diagnostics()]
        if self.baseline is None and any(rule.of_difference for rule in self.options.rules):
            first, later, *_ = self.names.models
            text = (
                f"The rules judge {later} against {first} only because it was given later. "
                f"If it is the other way round, add {option('baseline', later)}."
            )
            found.append(Note("assumed_baseline", text))
        found += [*self.findings.notes, *undefined, *entry_diagnostics(entries)]
        return by_harm(population.exact_notes(found) if self.options.population else found)

    def _topics(self, entries: Sequence[Entry]) -> dict[str, verdicts.Topic]:
        by_metric = {name: list(own) for name, own in groupby(entries, attrgetter("metric"))}
        return {m.name: self._topic(m, by_metric.get(m.name, [])) for m in self.metrics}

    def _topic(self, metric: Metric, entries: list[Entry]) -> verdicts.Topic:
        def error_of(entry: Entry) -> float:
            a, b = (
                list(self.names.models).index(str(name)) for name in (entry.model, entry.versus)
            )
            estimates = self.findings.estimates
            found = estimates.get((metric.name, a, b)) or estimates[metric.name, b, a]
            return float(found.tested.error[0])

        groups = self.data.get("groups")
        return verdicts.Topic(
            self.settings.get("shown", {}).get(metric.name, metric.name),
            metric.better,
            entries,
            error_of,
            0 if self.data.get("doubt_from_runs") else groups or self.data["rows"] or 0,
            "group" if groups else "row",
            self.look,
            self.leaders.get(metric.name),
            self.more,
        )


def _of_rules(judged: Judged, entries: Sequence[Entry]) -> Data:
    place = {id(entry): at for at, entry in enumerate(entries)}
    data: Data = {"rule_estimates": [place.get(id(each.entry)) for each in judged.outcomes]}
    if by_slice := [each.stored_slices() for each in judged.outcomes if each.rule.of_slices]:
        data["rule_slices"] = by_slice
    return data
