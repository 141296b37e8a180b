"""Notes on metrics in the top of the list."""

from collections.abc import Iterator

from surescore.messages import Note, joined, option
from surescore.metrics import labels
from surescore.metrics.top import top_of
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.statistics.scores.top import Top, metric_in_top, reach_of_cut
from surescore.summaries.model import Summaries

_NEARLY_PERFECT = 0.95


def top_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    dataset = context.dataset
    tops = {each.name: top for each in context.metrics if (top := top_of(each.name))}
    counts = [top for top in tops.values() if not top.is_share]
    if counts and dataset.weight_unit is not None:
        total = context.summaries[0].design.total * dataset.weight_unit
        yield Note(
            "top_of_weight",
            f"A row counts as its weight, so the top {counts[0]} are {counts[0].size / total:.2%} "
            f"of the total weight, {total:,.{0 if total >= 100 else 2}f}. If "
            f"{option('sample_weight')} is not how many cases a row stands for, ask for a share, "
            "such as top1%.",
        )
    if not tops or dataset.positive is None or dataset.prevalence or dataset.is_population:
        return
    scored = context.summaries
    if names := [name for name in tops if any(_is_at_corner(s, tops[name]) for s in scored)]:
        yield Note(
            "top_at_corner",
            f"For {joined(names)}, the top holds the positives and little else, so the value turns "
            "on how many positives the sample happened to have. The truth may be better than the "
            "interval allows.",
        )


def _is_at_corner(summaries: Summaries, top: Top) -> bool:
    """Whether the cut is where a nearly perfect model's gain curve turns flat."""
    share, positives = top.share(summaries), summaries.design.shares[summaries.sides[0]]
    if not abs(share - positives) <= 2 * reach_of_cut(share, summaries.design):
        return False
    fuller = labels.recall if positives < share else labels.precision
    return bool(metric_in_top(summaries, share, fuller, fuller.bounds).value[0] >= _NEARLY_PERFECT)
