"""Notes on what limits the answer when rows come in groups."""

from collections.abc import Iterator

from surescore.messages import Note, counted
from surescore.pipeline.diagnostics.context import DiagnosticContext

_MOSTLY_BETWEEN = 2
"""From this design effect up, most of the variance lies between the groups."""

_FEW_CARRYING = 5
_CARRYING_BY_CHANCE = 1 / 6
"""Half the share of groups that would carry the variance if their effects were normal."""

_LARGE_SWING = 0.6
"""An interval that allows for a whole group in full has a swing of about 0.4 at most."""


def group_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    """They speak of the first metric, which the verdict rests on."""
    name, design = context.metrics[0].name, context.summaries[0].design
    found = context.findings.clustering.get(name)
    if not found or design.n_groups is None:
        return
    subject = name if len(context.summaries) == 1 else f"a difference in {name}"
    if (effect := min(each.design_effect for each in found)) >= _MOSTLY_BETWEEN:
        yield Note(
            "groups_limit",
            f"Rows of a group are alike: for {subject}, these {counted(design.n, 'row')} are worth "
            f"about {design.n / effect:,.0f} independent ones. More groups would narrow the "
            "interval; more rows in each would do little.",
        )
    carrying = min(each.carrying for each in found)
    if carrying < min(_FEW_CARRYING, _CARRYING_BY_CHANCE * design.n_groups):
        yield Note(
            "errors_in_few_groups",
            f"The doubt about {subject} comes from about {carrying:.0f} of the "
            f"{design.n_groups:,} groups. Where errors gather in so few, a worse group may have "
            "been missed: test more groups.",
        )
    elif max(each.swing for each in found) > _LARGE_SWING:
        yield Note(
            "unseen_group",
            f"One group unlike these {design.n_groups:,} could move {subject} further than the "
            "interval allows for. If such groups exist, the sample may have missed them: test "
            "more groups.",
        )
