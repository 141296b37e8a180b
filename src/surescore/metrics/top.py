"""Label metrics in the top of the list, such as precision@top500 and lift@top10%."""

from functools import partial
from math import inf

from surescore.errors import InputError
from surescore.metrics import labels
from surescore.metrics.metric import Metric, TwoClassMetric
from surescore.names import split_top
from surescore.statistics.scores.top import Top, metric_in_top, threshold_of_top
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries

_MOST_ROWS, _LEAST_PERCENT = 2**53, 1e-9


def top_of(name: str) -> Top | None:
    """The top that a metric's name speaks of, if any."""
    condition = name.partition("@")[2]
    if not condition.startswith("top") or set(condition) & set("<>="):
        return None
    size, is_share = split_top(condition) or (0, False)
    if not (
        _LEAST_PERCENT <= size <= 100 if is_share else 1 <= size <= _MOST_ROWS and size % 1 == 0
    ):
        raise InputError(
            f"{name[:80]!r} names no top of the list. Give a whole number of rows, as in "
            "precision@top500, or a percentage up to 100, as in recall@top1%."
        )
    return Top(size / 100 if is_share else size, is_share)


def in_top(name: str, target: Metric | None, top: Top) -> Metric:
    """`target` is None for the threshold itself."""
    if target and (target.needs != "labels" or not target.better or target.setting):
        raise InputError(
            f"There is no {name}. The top of the list takes a metric of predicted labels, such as "
            "precision, recall or lift."
        )

    def formula(summaries: Summaries) -> Statistic:
        assert target is not None
        share, bounds = top.share(summaries), target.bounds
        if target.name == "lift" and share > 0:  # It is recall over the share.
            bounds = (0.0, 1 / share)
        return metric_in_top(summaries, share, target, bounds)

    rows = f"{top} of rows" if top.is_share else f"{top} rows"
    too_few = "" if top.is_share else f"there are fewer than {rows}, or "
    return TwoClassMetric(
        name=name,
        doc=f"{target.name if target else 'The last score reached'} when the top {rows} by score "
        "are flagged.\n\nAny label metric works before the @, and any number of rows or percentage "
        "after top. Rows tied at the cut share it. Under weights a row counts as its weight. The "
        "interval allows for the cut being found on the same rows.",
        formula=formula if target else partial(threshold_of_top, top=top),
        needs="scores",
        size_biased=True,
        chance_text="as many rows, picked at random",
        better=target.better if target else None,
        bounds=target.bounds if target else (-inf, inf),
        averages=("macro", "weighted") if target else (),
        has_interval=target is not None,
        undefined=f"{too_few}the class {{label}} has no rows or all, or the metric is undefined "
        "at that cut",
    )


precision_in_top = in_top("precision@top10%", labels.precision, Top(0.1, True))
