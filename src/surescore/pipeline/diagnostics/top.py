"""A note on what a number of top rows means under weights."""

from collections.abc import Iterator

from surescore.messages import Note, option
from surescore.metrics.top import top_of
from surescore.pipeline.diagnostics.context import DiagnosticContext


def top_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    if context.dataset.weight_unit is None:
        return
    tops = [top for each in context.metrics if (top := top_of(each.name)) and not top.is_share]
    if tops:
        total = context.summaries[0].design.total * context.dataset.weight_unit
        yield Note(
            "top_of_weight",
            f"A row counts as its weight, so the top {tops[0]} are {tops[0].size / total:.2%} of "
            f"the total weight, {total:,.{0 if total >= 100 else 2}f}. If "
            f"{option('sample_weight')} is not how many cases a row stands for, ask for a share, "
            "such as top1%.",
        )
