"""A pair's result must not depend on the models that it is tested beside."""

import numpy as np
import pytest
from scipy import stats

import surescore as ss
from surescore.pipeline.estimation import many_pairs

pytestmark = pytest.mark.filterwarnings("ignore:.*undefined")

ROWS = 120
RANDOM = np.random.default_rng(0)
TWO, THREE = RANDOM.integers(0, 2, ROWS), RANDOM.integers(0, 3, ROWS)
NUMBERS = RANDOM.normal(size=ROWS)
DESIGN = {"sample_weight": RANDOM.uniform(0.2, 3, ROWS), "groups": RANDOM.integers(0, 30, ROWS)}


def with_twin(models, odd_one):
    return dict(zip("abcde", [*models, models[1], odd_one], strict=True))


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


RISKS = [1 / (1 + np.exp(1 - skill * TWO - RANDOM.normal(size=ROWS))) for skill in range(3)]
SHARES = [softmax(skill * np.eye(3)[THREE] + RANDOM.normal(size=(ROWS, 3))) for skill in range(4)]
ERRORS = RANDOM.normal(size=(3, ROWS))
JOBS = {
    "two classes": {
        "y_true": TWO,
        "y_score": with_twin(RISKS, np.full(ROWS, 0.2)),
        "metrics": [
            "roc_auc",
            "average_precision",
            "log_loss",
            "accuracy",
            "precision",
            "mcc",
            "ks",
        ],
    },
    "three classes": {
        "y_true": THREE,
        "y_score": with_twin(SHARES[:3], SHARES[3]),
        "metrics": ["recall", "roc_auc", "f1_macro", "top2_accuracy"],
    },
    "numbers": {  # The last model's errors are as large as the first's, but not the same.
        "y_true": NUMBERS,
        "y_pred": with_twin(NUMBERS + ERRORS, NUMBERS + ERRORS[0, ::-1]),
    },
}


def together_and_apart(monkeypatch, **arguments):
    names, differences = [], many_pairs.differences

    def counted(*given):
        names.append(given[0].name)
        return differences(*given)

    monkeypatch.setattr(many_pairs, "differences", counted)
    monkeypatch.setattr(many_pairs, "_ROOM", 7 * 30)  # With groups, a full block and one over.
    monkeypatch.setattr(many_pairs, "_FEWEST", 1)
    together = ss.compare(**arguments)
    assert set(names) == {each.metric for each in together.entries if each.versus}
    monkeypatch.setattr(many_pairs, "_FEWEST", np.inf)
    return together, ss.compare(**arguments)


def assert_same(first, second):
    assert (first.verdict, first.notes) == (second.verdict, second.notes)
    for one, other in zip(first.to_dict()["estimates"], second.to_dict()["estimates"], strict=True):
        assert one == {
            k: pytest.approx(v, rel=1e-8) if type(v) is float else v for k, v in other.items()
        }
    for one, other in zip(first.tests, second.tests, strict=True):
        assert one == tuple(
            pytest.approx(v, rel=1e-8, nan_ok=True) if type(v) is float else v for v in other
        )


@pytest.mark.parametrize("method", ["auto", "classic"])
@pytest.mark.parametrize("design", [{}, DESIGN], ids=["plain", "weights and groups"])
@pytest.mark.parametrize("job", JOBS)
def test_pairs_tested_together_equal_each_tested_alone(job, design, method, monkeypatch):
    options = {"method": method, "curves": False}
    assert_same(*together_and_apart(monkeypatch, **JOBS[job], **design, **options))


def test_mcnemars_test_of_many_pairs_counts_rows_by_their_counts(monkeypatch):
    labels = with_twin([each > 0.5 for each in RISKS], TWO)
    options = {"method": "classic", "metrics": ["accuracy", "recall"], "counts": THREE + 1}
    together, apart = together_and_apart(monkeypatch, y_true=TWO, y_pred=labels, **options)
    assert {"mcnemar_exact", "cochran_q"} <= {test.name for test in together.tests}
    assert_same(together, apart)


@pytest.mark.parametrize("gap", [1e-2, 1e-4, 1e-7])
def test_near_twins_keep_their_digits(gap):
    models = {name: NUMBERS + ERRORS[0] + gap * RANDOM.normal(size=ROWS) for name in "abcd"}
    found = ss.compare(NUMBERS, models, metrics="mse", method="classic")
    expected = stats.ttest_rel(*((models[name] - NUMBERS) ** 2 for name in "db")).pvalue
    assert found.get("mse", "d", versus="b").p_value == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("option", [{"baseline": "c"}, {"anytime": True}, {"threshold": "f1"}])
def test_so_they_do_where_an_option_changes_the_pairs_or_their_results(option, monkeypatch):
    models = with_twin(RISKS, RISKS[0] ** 2)
    arguments = {"y_true": TWO, "y_score": models, "metrics": "recall", "curves": False}
    assert_same(*together_and_apart(monkeypatch, **arguments, **option))


@pytest.mark.parametrize("method", ["auto", "classic"])
def test_a_tie_in_rmse_has_width_though_one_model_errs_evenly(method, monkeypatch):
    truth = THREE.astype(float)
    uneven = truth + 2 * (np.arange(ROWS) % 4 == 0)
    models = {"over": truth + 1, "uneven": uneven, "under": truth - 1, "noisy": truth + ERRORS[0]}
    options = {"metrics": "rmse", "method": method}
    together, apart = together_and_apart(monkeypatch, y_true=truth, y_pred=models, **options)
    tie = together.get("rmse", "under", versus="uneven")
    assert tie.low < tie == 0 < tie.high
    assert_same(together, apart)
