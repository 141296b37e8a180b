"""The points of each kind of curve, for one class against the rest."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from surescore.inference.distributions import Interval, ratio_limits
from surescore.metrics import labels
from surescore.metrics.of_counts import ClassMetric
from surescore.pipeline.curves.bands import Bands, Points
from surescore.statistics.counts.formulas import Share, shape_of
from surescore.statistics.scores.top import reach_of_cut
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.curve_counts import CurveCounts
from surescore.summaries.sums import Tally, sum_by

_RISKS = np.arange(1, 100) / 100
_SHARES = np.append(np.arange(1, 10) / 1000, np.arange(101) / 100)
_RIGHT, _POSITIVE, _FLAGGED = np.array([[1.0, 0, 0, 1], [1, 1, 0, 0], [1, 0, 1, 0]])


class Tracer:
    def __init__(self, summaries: Summaries, level: float, most: int, known_shares: bool) -> None:
        model, self._design, positive = summaries.model, summaries.design, summaries.positive
        assert positive is not None
        self._bands, self._known = Bands(summaries, level, known_shares), known_shares
        self._shares = _SHARES if most >= 200 else _SHARES[9::5]
        self._strata = self._design.against_rest(np.array([positive]))
        self._prevalence = float(self._design.shares[positive])
        self._own = np.array([] if model.threshold is None else [model.threshold])
        self._risks = np.array([])
        if model.scale != "raw" and summaries.rows.shares is None:
            risks = _RISKS if most >= 200 else _RISKS[4::5]
            self._risks = np.union1d(risks, self._own[(self._own > 0) & (self._own < 1)])
        also = np.append(self._own, self._risks)
        self._counts = CurveCounts(summaries, most, also)

    def curves(self, f_score: ClassMetric) -> Iterator[tuple[str, Points]]:
        counts = self._counts
        thresholds, kept = counts.thresholds.astype(np.float64), counts.is_observed.copy()
        observed = kept.nonzero()[0]
        own = counts.place(self._own)
        kept[own] = True
        shown = thresholds.copy()
        shown[own] = self._own
        tp, fn, fp, tn = counts.cells.rows[kept].astype(np.int64).T
        every: Points = {"threshold": shown[kept], "tp": tp, "fp": fp, "fn": fn, "tn": tn}
        for metric in labels.precision, labels.recall, labels.specificity, f_score:
            share = shape_of(metric.formula)
            assert isinstance(share, Share)
            every |= self._banded(metric.name, Share(share.hits[:4], share.misses[:4]), kept)
        every |= self._banded("accuracy", Share(_RIGHT, 1 - _RIGHT), kept)
        if self._known:
            every |= self._by_bayes_rule(every)

        at = {name: column[counts.is_observed[kept]] for name, column in every.items()}
        at["threshold"] = thresholds[observed]
        fpr = 1 - at["specificity"]
        if 0 < self._prevalence < 1:
            roc = {"threshold": at["threshold"], "fpr": fpr, "tpr": at["recall"]}
            roc |= {"tpr_low": at["recall_low"], "tpr_high": at["recall_high"]}
            roc |= {"fpr_low": 1 - at["specificity_high"], "fpr_high": 1 - at["specificity_low"]}
            yield "roc", roc | {"chance": fpr}
            names = ("threshold", "recall", "precision", "precision_low", "precision_high")
            chance = np.full(len(fpr) - 1, self._prevalence)
            yield "pr", {name: at[name][1:] for name in names} | {"chance": chance}
        yield "threshold", every
        if len(self._risks):
            yield "calibration", self._reliability()
            yield "decision", self._net_benefit()
        if 0 < self._prevalence < 1:
            yield "gain", self._gain()

    def _by_bayes_rule(self, at: Points) -> Points:
        """Precision's band from recall's and specificity's, as its interval is."""
        found = Interval(at["recall_low"], at["recall_high"], "")
        false = Interval(1 - at["specificity_high"], 1 - at["specificity_low"], "")
        ratios = ratio_limits(at["recall"], found, 1 - at["specificity"], false, 0.0)[:2]
        low, high = 1 / (1 + (1 / self._prevalence - 1) / np.array(ratios)) + 0 * at["precision"]
        return {"precision_low": low, "precision_high": high}

    def _gain(self) -> Points:
        """Recall by the share flagged. Its band is for that share, as recall@top10%'s is."""
        counts, design = self._counts, self._design
        seen = counts.is_observed.nonzero()[0]
        hits, flagged = counts.cells.weight[seen, 0], counts.cells.weight[seen] @ _FLAGGED
        wanted = flagged.searchsorted(self._shares * flagged[-1] * (1 - 1e-9))
        at = seen[np.unique(wanted)]
        cells, products = counts.cells.at(at), counts.group_products
        share, recall = cells.weight @ _FLAGGED / flagged[-1], cells.weight[:, 0] / hits[-1]
        ends = (share + np.outer([-1, 1], reach_of_cut(share, design))).clip(0, 1) * flagged[-1]
        nearby = np.diff(np.interp(ends, flagged, hits), axis=0) / np.diff(ends, axis=0)
        held = _POSITIVE * (_FLAGGED - recall[:, None])
        influence = (held + nearby.T * (share[:, None] - _FLAGGED)) / hits[-1]
        spread = self._bands.spread(influence, cells, None if products is None else products[at])
        changes = influence.reshape(-1, 2, 2) * self._strata.typical_weight[..., None]
        low, high, _ = self._bands.limits(
            recall, (0.0, 1.0), spread, changes.min(2), changes.max(2)
        )
        is_sure = (share == 0) | (share == 1)
        return {
            "threshold": counts.thresholds[at].astype(np.float64),
            "selection_rate": share,
            "recall": recall,
            "recall_low": np.where(is_sure, recall, low),
            "recall_high": np.where(is_sure, recall, high),
            "lift": recall / share,
            "chance": share,
        }

    def _banded(self, name: str, share: Share, kept: Any) -> Points:
        products = self._counts.group_products
        cells = self._counts.cells.at(kept)
        return self._bands.of_share(
            name, share, cells, None if products is None else products[kept]
        )

    def _reliability(self) -> Points:
        """The blocks of an isotonic fit of the outcome to the risk."""
        from scipy.optimize import isotonic_regression

        bins, risk_sums = self._counts.bins
        weight = bins.weight.sum(axis=1)
        filled = weight.nonzero()[0][::-1]
        fit = isotonic_regression(bins.weight[filled, 0] / weight[filled], weights=weight[filled])
        block, size = np.zeros(len(weight), np.intp), len(fit.weights)
        block[filled] = np.arange(size).repeat(np.diff(fit.blocks))
        cells = Tally(
            *(np.column_stack([sum_by(block, side, size) for side in each.T]) for each in bins)
        )
        band = self._bands.of_share(
            "observed", Share(*np.eye(2)), cells, self._counts.block_products(block)
        )
        return {
            "predicted": (sum_by(block, risk_sums, size) / fit.weights).clip(0, 1),
            **band,
            "rows": cells.rows.sum(axis=1).astype(np.int64),
        }

    def _net_benefit(self) -> Points:
        at, odds = self._counts.place(self._risks), self._risks / (1 - self._risks)
        cells, products = self._counts.cells.at(at), self._counts.group_products
        total = self._design.total
        gains = np.column_stack([np.ones(len(at)), 0 * odds, -odds, 0 * odds])
        value = (gains * cells.weight).sum(axis=1) / total
        influence = (gains - value[:, None]) / total
        spread = self._bands.spread(influence, cells, None if products is None else products[at])
        share = self._strata.typical_weight / (total + self._strata.typical_weight)
        fall, rise = ((gains[:, cell] - value[:, None]) * share for cell in ([1, 2], [0, 3]))
        low, high, _ = self._bands.limits(value, (-odds, 1.0), spread, fall, rise)
        return {
            "threshold": self._risks,
            "net_benefit": value,
            "net_benefit_low": low,
            "net_benefit_high": high,
            "treat_all": self._prevalence - (1 - self._prevalence) * odds,
            "treat_none": 0 * odds,
        }
