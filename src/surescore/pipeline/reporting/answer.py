"""The verdict, in one order: the decision asked for, the estimate that it rests on, and what could
overturn it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from surescore.messages import Note, joined
from surescore.metrics.metric import Metric
from surescore.names import main_name
from surescore.pipeline.options import Options
from surescore.pipeline.reporting import gate_verdict, population, verdicts
from surescore.pipeline.reporting.caveats import on_caveats
from surescore.pipeline.reporting.gate import Judged
from surescore.pipeline.reporting.slice_verdicts import on_slices
from surescore.pipeline.reporting.verdicts import Topic
from surescore.render.contents import IDEALS
from surescore.results import Entry
from surescore.results.schema import Data, Settings


@dataclass(frozen=True, kw_only=True)
class Answer:
    options: Options
    metrics: Sequence[Metric]
    topics: Mapping[str, Topic]
    overall: Sequence[Entry]
    sliced: Sequence[Entry]
    judged: Judged
    data: Data
    settings: Settings
    notes: Sequence[Note]
    also_tell: Sequence[str]

    def verdict(self, opening: str, remark: str) -> str:
        told = self._told()
        topics = [self.topics[metric.name] for metric in told]
        # Where there are rules, it is they that more rows should settle.
        quiet = [topic._replace(size=0) for topic in topics] if self.options.rules else topics
        said = [opening, *map(self._on_topic, quiet)]
        if (ideal := IDEALS.get(told[0].name)) is not None:
            said.insert(2, verdicts.on_nearest(topics[0], ideal))
        estimates = " ".join(filter(None, map(str.strip, said)))
        decision = gate_verdict.on_decision(self.judged, self.data, self.settings)
        more = gate_verdict.rows_to_decide(self.judged, self.topics)
        name, size = gate_verdict.deciding_estimate(self.judged, self.data)
        on_parts = on_slices(self.sliced, self.overall, self.data, self.settings, told[0].name)
        sentences = [
            decision,
            *([estimates, more] if size in estimates else [f"{name} is {size}.", more, estimates]),
            *gate_verdict.not_covered(self.judged, self.sliced, self.data),
            *(self._dissent(topics[0], told) if ideal is None else ()),
            *(each for each in on_parts if not (size and each.endswith(f": {size}."))),
            remark,
            on_caveats(self.notes, self.data, [metric.name for metric in told]),
        ]
        return " ".join(filter(None, map(str.strip, sentences)))

    def _told(self) -> list[Metric]:
        """The first metric leads, unless it is only the default and a rule is about another."""
        first, *rest = self.metrics
        if self.judged.outcomes and self.options.metrics is None:
            name = main_name(self.judged.deciding.rule.metric)
            if ruled := [m for m in rest if m.name == name and not m.of_pairs]:
                return ruled
        return [first, *(metric for metric in rest if metric.name in self.also_tell)]

    def _on_topic(self, topic: Topic) -> str:
        if self.options.population:
            return population.exact_verdict(topic)
        if len(self.data["models"]) == 1:
            return verdicts.on_one_model(topic)
        return verdicts.on_several_models(topic, self.settings["baseline"])

    def _dissent(self, first: Topic, told: Sequence[Metric]) -> Iterator[str]:
        """Where the model that leads on the verdict's metric is shown to be worse."""
        ranked, codes = first.ranked(), dict(self.notes)
        if len(ranked) < 2 or ranked[0].label is not None or "different_tasks" in codes:
            return
        leader = ranked[0].model
        if any(each.outcome == "equal" for each in first.against(leader)):
            return
        # Accuracy is no argument against a model where a note warns that it misleads.
        misleading = ["accuracy"] * ("rare_positives" in codes)
        others = (m.name for m in self.metrics if m not in told and m.name not in misleading)
        worse = [
            topic.name
            for topic in map(self.topics.__getitem__, others)
            if any(each.outcome == "worse" and each.label is None for each in topic.against(leader))
        ]
        if worse:
            yield f"But {leader} is beaten on {joined(worse)}."
