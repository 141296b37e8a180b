"""Whatever the arguments: scikit-learn's value inside its interval, or a refusal if it refuses."""

import warnings

import numpy as np
import pytest
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from support.versions import followed_scikit_learn

import surescore.sklearn
from surescore import Estimate, InputError

pytestmark = followed_scikit_learn

NAMES = [
    [0, 1, 2, 3, 4, 5],
    [1, 0, 5, 3, 4, 2],
    [-1, 1, 7, 300, -(10**12), 0],
    [2.0, 1.0, 3.0, 0.0, -4.0, 9.0],
    ["a", "A", " a", "", "1", "1.0"],
    ["yes", "no", "NA", "None", "b", "é"],
]
AVERAGES = [None, "micro", "macro", "weighted", "samples"]

# Hypothesis is slow to draw whole arrays, so it draws the seed from which each case is made.
many = settings(max_examples=3 * settings().max_examples // 2)
seeds = st.integers(0, 2**32)


class Case:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.rows = self.pick([1, 2, 3, 5, 8, 8, 20, 20, 60])
        self.width = self.pick([2, 2, 3, 3, 4, 5])
        self.names = self.pick(NAMES)
        self.classes = self.names[: self.width]

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def column(self, classes=None):
        classes = classes or self.classes
        shares = self.random.dirichlet(np.full(len(classes), self.pick([0.3, 5])))
        return self.random.choice(classes, self.rows, p=shares)

    def matrix(self):
        shares = self.random.choice([0, 0.3, 0.5, 0.5, 0.5, 0.7, 1], self.width)
        return (self.random.random((self.rows, self.width)) < shares).astype(
            self.pick([int, bool, float])
        )

    def answers(self, several=0.25):
        if self.random.random() < several:
            self.names = list(range(self.width))
            return self.matrix(), self.matrix()
        true = self.column()
        guessed = self.column(self.names[: self.width + self.pick([0, 0, 1])])
        return true, np.where(self.random.random(self.rows) < self.pick([0, 0.6]), true, guessed)

    def labels(self):
        some = self.random.choice(self.names, self.random.integers(1, len(self.names) + 1))
        return self.pick([None, None, list(dict.fromkeys(some.tolist())), some[:3]])

    def weights(self):
        # Sums of these are exact, so scikit-learn's subtractions find its zeros.
        uneven = self.random.integers(1, 64, self.rows) / 8
        return self.pick(
            [None, None, np.full(self.rows, 3), uneven, uneven * (uneven > 3), uneven.astype(int)]
        )

    def scores(self, *shape):
        plain = self.random.random((self.rows, *shape))
        return self.pick([plain, plain.round(1), plain.round(), (4 * plain - 2).round(), -plain])

    def probabilities(self):
        tied = self.random.integers(0, 3, (self.rows, self.width)) + np.eye(self.width)[0]
        masses = self.pick([tied, self.random.random(tied.shape) ** self.pick([1, 30])])
        return masses / masses.sum(axis=1, keepdims=True)

    def ordered_labels(self):
        return self.pick([None, sorted(self.classes), sorted(self.classes), self.classes])

    def check(self, name, *columns, tolerance=1e-9, **options):
        options["sample_weight"] = self.weights()
        if options.get("max_fpr") and options["sample_weight"] is not None:
            # Its partial area trips over a class of no weight, where its whole one is NaN.
            options["sample_weight"] = options["sample_weight"] + 1
        ours, theirs = getattr(surescore.sklearn, name), getattr(sklearn.metrics, name)
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                expected = theirs(*columns, **options)
            except ZeroDivisionError:  # It means 0 / 0, which its macro average gives as NaN.
                expected = np.nan
                warnings.warn("undefined", stacklevel=1)
            except (ValueError, TypeError, NotImplementedError):
                expected = None
            weights = options["sample_weight"]
            if expected is None or not (weights is None or weights.any()):
                with pytest.raises(InputError):
                    ours(*columns, **options)
                return
            they_warned = bool(warned)
            warned.clear()
            found = ours(*columns, **options, groups=self.groups(options))
        assert {each.category for each in warned} <= {surescore.SurescoreWarning}
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)
        estimates = [found] if isinstance(found, Estimate) else found.estimates
        np.testing.assert_array_equal(estimates, np.ravel(found))
        unasked = options.get("zero_division", "warn") == "warn"
        they_warned |= options.get("beta") in (0, np.inf)  # There it forgets to.
        assert they_warned or not warned or (unasked and any(each.reason for each in estimates))
        for each in estimates:
            assert each.reason if np.isnan(each) else each.low <= each <= each.high
            assert each.low != each.high

    def groups(self, options):
        """Only if all rows count, as those that do might be left in one group."""
        all_count = options["sample_weight"] is None and options.get("labels") is None
        return self.pick([None, np.arange(self.rows) % 3 if all_count else None])


@pytest.mark.parametrize("name", ["precision_score", "recall_score", "f1_score", "fbeta_score"])
@many
@given(seeds)
def test_precision_recall_and_f_scores(name, seed):
    case = Case(seed)
    columns, average = case.answers(), case.pick([*AVERAGES, "macro", "weighted", "binary"])
    if columns[0].ndim == 1 and average == "samples":
        average = case.pick(["binary", "binary", average])
    options = {"beta": case.pick([0, 1e-9, 0.5, 1 / 3, 2, 1e9, np.inf])} if "beta" in name else {}
    if average == "binary":
        options["pos_label"] = case.pick([1, *case.classes])
    zero_division = case.pick(["warn", 0, 1.0, np.nan])
    case.check(
        name,
        *columns,
        labels=case.labels(),
        average=average,
        zero_division=zero_division,
        **options,
    )


@given(seeds)
def test_accuracy_and_its_relatives(seed):
    case = Case(seed)
    columns = case.answers(several=0.15)
    case.check("accuracy_score", *columns, normalize=case.pick([True, False]))
    case.check("balanced_accuracy_score", *columns, adjusted=case.pick([True, False]))
    case.check("matthews_corrcoef", *columns)


@many
@given(seeds)
def test_kappa(seed):
    case = Case(seed)
    case.check(
        "cohen_kappa_score",
        *case.answers(several=0.05),
        labels=case.labels(),
        weights=case.pick([None, "linear", "quadratic"]),
        replace_undefined_by=case.pick([np.nan, 0.0, -1]),
    )


@given(seeds)
def test_areas_of_two_classes(seed):
    case = Case(seed)
    true = case.column(case.classes[:2])
    columns = true, case.scores(*case.pick([(), (), (), (1,), (len(set(true)),)]))
    average = case.pick(AVERAGES)
    case.check("roc_auc_score", *columns, average=average, max_fpr=case.pick([None, 1, 0.1, 1 / 3]))
    pos_label = case.pick([1, *case.classes[:2]])
    case.check("average_precision_score", *columns, average=average, pos_label=pos_label)


@many
@given(seeds)
def test_areas_of_several_classes(seed):
    case = Case(seed)
    true = case.column()
    scores = case.pick([case.probabilities()] * 9 + [case.scores(case.width)])
    case.check(
        "roc_auc_score",
        true,
        scores[:, 1] if case.width == 2 else scores,
        average=case.pick([*AVERAGES, "macro", "weighted", "weighted"]),
        multi_class=case.pick(["ovr", "ovo"] * 5 + ["raise"]),
        labels=case.ordered_labels(),
    )
    scores = case.scores(len(set(true)))
    case.check("average_precision_score", true, scores, average=case.pick(AVERAGES))


@given(seeds)
def test_areas_of_several_labels(seed):
    case = Case(seed)
    case.rows = min(case.rows, 8)
    columns, average = (case.matrix(), case.scores(case.width)), case.pick(AVERAGES)
    case.check("average_precision_score", *columns, average=average)
    if case.pick([True, False]):
        columns[0][:, 0] = columns[0][:, 1] == 0
    case.check("roc_auc_score", *columns, average=average, max_fpr=case.pick([None, 0.4]))


@many
@given(seeds)
def test_top_k_accuracy(seed):
    case = Case(seed)
    case.check(
        "top_k_accuracy_score",
        case.column(),
        case.scores(*case.pick([(), (), (1,), (2,)]) if case.width == 2 else [case.width]),
        k=case.pick([1, 1, 2, 3, 10**10]),
        normalize=case.pick([True, False]),
        labels=case.ordered_labels(),
    )


@many
@given(seeds)
def test_losses(seed):
    case = Case(seed)
    one_hot = np.eye(case.width)[case.random.integers(case.width, size=case.rows)]
    true = case.pick([case.column()] * 4 + [one_hot, case.matrix()])
    matrix = case.pick([case.probabilities()] * 3 + [case.scores(case.width)])
    kind = case.pick([np.float64, np.float64, np.float32])
    columns = true, case.pick([matrix, matrix[:, 1] if case.width == 2 else matrix]).astype(kind)
    options = {"tolerance": 1e-9 if kind is np.float64 else 1e-5}
    options["labels"] = (
        case.ordered_labels() if true.ndim == 1 else case.pick([None] * 5 + [[0, 1]])
    )
    case.check("log_loss", *columns, normalize=case.pick([True, False]), **options)
    case.check(
        "brier_score_loss",
        *columns,
        pos_label=case.pick([None, *case.classes]),
        scale_by_half=case.pick(["auto", True, False]),
        **options,
    )


@pytest.mark.parametrize("kind", [int, str])
def test_more_classes_than_fit_a_byte(kind):
    case = Case(0)
    case.rows, case.weights = 3000, lambda: None
    true, guessed = (case.column(list(range(300))).astype(kind) for _ in range(2))
    columns, labels = (true, np.where(np.arange(3000) % 2, true, guessed)), np.unique(true)[-260:]
    for average in None, "micro", "weighted":
        case.check("precision_score", *columns, labels=labels, average=average)
    case.check("cohen_kappa_score", *columns, labels=labels, weights="quadratic")
