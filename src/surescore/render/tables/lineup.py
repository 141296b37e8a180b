"""The order in which a report's models and measures are shown."""

from functools import cached_property

from surescore.render.contents import Contents, Measure


class Lineup(Contents):
    """The contents, with the models in one order for every table."""

    @cached_property
    def measures(self) -> list[Measure]:
        """Those of the whole, not of one class."""
        return [each for each, found in self.estimates.items() if found and each.label is None]

    @cached_property
    def order(self) -> list[str]:
        """Of two, the one that is subtracted comes first. Of more, the best on the first metric."""
        if len(self.models) == 2:
            subtracted = next((pairs[0].versus for pairs in self.differences.values()), None)
            return sorted(self.models, key=lambda model: model != subtracted)
        return self.ranked(self.measures[0]) if self.measures else self.models

    @cached_property
    def anchor(self) -> str | None:
        """The model that the others are set against: the baseline, or else the first."""
        return self.reference(self.order) if self.models else None

    @property
    def candidates_first(self) -> list[str]:
        """Of two, the one that is on trial comes first."""
        return self.order[::-1] if len(self.order) == 2 else self.order

    def foremost(self, most: int) -> list[str]:
        """The first models, with the baseline among them."""
        first = self.order[:most]
        return first if self.anchor is None or self.anchor in first else [*first[:-1], self.anchor]

    def full_title(self, measure: Measure) -> str:
        """As `title`, but never shortened: a table's cell can wrap."""
        typed: str = (self.report.settings.get("shown") or {}).get(measure.metric, measure.metric)
        named = self.name(measure.metric)
        of_class = "" if measure.label is None else f" of {measure.label}"
        return (named if named.startswith(typed) else typed) + of_class
