"""A pair's result must not depend on the models that it is tested beside."""

from itertools import combinations

import numpy as np
import pytest

import surescore as ss
from surescore.pipeline.estimation import many_pairs

ROWS = 120
METRICS = ["roc_auc", "average_precision", "log_loss", "accuracy", "precision", "mcc", "f1_macro"]


@pytest.mark.filterwarnings("ignore:.*undefined")
@pytest.mark.parametrize("design", [(), ("sample_weight",), ("sample_weight", "groups")])
def test_pairs_tested_together_equal_each_tested_alone(design, monkeypatch):
    monkeypatch.setattr(many_pairs, "_ROOM", 7 * ROWS)  # 15 pairs: two full blocks, and one over.
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, ROWS)
    scores = [1 / (1 + np.exp(1 - skill * truth - random.normal(size=ROWS))) for skill in range(4)]
    models = dict(zip("abcdef", [*scores, scores[1], np.full(ROWS, 0.2)], strict=True))
    given = {"sample_weight": random.uniform(0.2, 3, ROWS), "groups": random.integers(0, 30, ROWS)}
    options = {"metrics": METRICS, "curves": False, **{name: given[name] for name in design}}

    def differences(names):
        report = ss.compare(truth, y_score={name: models[name] for name in names}, **options)
        return {
            (metric, model, versus): [found, found.low, found.high, found.p_value or 0, found.n]
            for metric, model, found, versus, *_ in report.entries
            if versus
        }

    together = differences(models)
    assert len(together) == 15 * len(METRICS)
    for pair in combinations(models, 2):
        for key, alone in differences(pair).items():
            np.testing.assert_allclose(together[key], alone, rtol=1e-9, err_msg=str(key))
