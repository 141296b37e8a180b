"""Which learning algorithm is better on this task?"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from surescore.data.dataset import Dataset
from surescore.errors import InputError
from surescore.inputs import InputOptions, read_dataset, read_models
from surescore.inputs.options import checked_choice
from surescore.inputs.request import given
from surescore.messages import listing, option
from surescore.pipeline import checks
from surescore.pipeline.combination_check import check_combination, idle_notes
from surescore.pipeline.combinations import NUMBERS, OWN_SPLITS
from surescore.pipeline.estimation.folds import Splitting, check_method_suits_folds
from surescore.pipeline.metric_choice import built_in_among, check_metric_names, names_numbers
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.gate import check_rules_apply
from surescore.pipeline.run import assess
from surescore.progress import with_progress
from surescore.results import Report

if TYPE_CHECKING:
    from surescore.api.cross_validate.fitting import Answers, Fold

_OWN_COLUMNS = ("row", "repeat", "fold", "y_true", "groups", "sample_weight")


def cross_validate(
    estimators: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    repeats: int = 5,
    groups: Any = None,
    n_jobs: int | None = None,
    params: Mapping[str, Any] | None = None,
    baseline: str | None = None,
    target: str | None = None,
    pos_label: Any = None,
    labels: Any = None,
    sample_weight: Any = None,
    metrics: Any = None,
    threshold: float | str | None = None,
    require: str | Sequence[str] | None = None,
    level: float = 0.95,
    method: str = "auto",
    random_state: int = 0,
) -> Report:
    """Which learning algorithm is better on this task?

    Every estimator is fitted on the same folds. Estimates are means over the folds, with Nadeau
    and Bengio's corrected variance. The report's `predictions` is a dict of columns: `row`,
    `repeat`, `fold`, `y_true`, each model's labels under its name, and its scores under
    `<name>_score` or `<name>_score_<class>`. A model with both probabilities and a decision
    function has the latter under `<name>_margin`, and is ranked by it as in scikit-learn. Fold
    values are those of `cross_val_score`, but that in top-k accuracy tied classes share the credit.
    The other arguments are those of `compare`.

    Args:
        estimators: A scikit-learn estimator or pipeline, a list of them, or a dict by name.
        X: The features.
        y: The true labels or numbers.
        cv: The number of shuffled folds, stratified for classes; or a splitter, or (train, test)
            pairs.
        repeats: How often to shuffle and split again, if `cv` is a number.
        groups: Rows with the same value stay in one fold.
        n_jobs: How many fits to run at once; -1 for one on each core.
        params: Passed to each `fit`. A value with an entry for each row is cut to the fold.
        target: "classes" or "numbers". By default numbers for regressors, or a metric of numbers.
        sample_weight: Sampling weights for judging. To fit with weights, give them in `params`.
        random_state: Seeds the folds, and every estimator whose own is None.
    """
    if find_spec("sklearn") is None:
        raise InputError("cross_validate needs scikit-learn. Install it: pip install scikit-learn")
    from sklearn.utils import indexable
    from sklearn.utils.parallel import Parallel, delayed  # these carry its configuration along

    from surescore.api.cross_validate import fitting

    options = Options.checked(
        "cross_validate",
        level=level,
        method=method,
        random_state=random_state,
        require=require,
        metrics=metrics,
        threshold=threshold,
        baseline=baseline,
    )
    random_state = options.random_state
    named = {name: fitting.seeded(each, random_state) for name, each in _named(estimators).items()}
    # All that can be refused is, before the first fit.
    check_rules_apply(options.rules, len(named), checks.baseline_index(baseline, list(named)))
    check_method_suits_folds(options.method)
    check_metric_names(metrics, [rule.metric for rule in options.rules])
    of_classes = given(pos_label=pos_label, labels=labels, threshold=threshold)
    regressors = {name: fitting.is_regressor(each) for name, each in named.items()}
    if is_numeric := _is_numeric(target, options, {} if labels is not None else regressors):
        check_combination({NUMBERS, *of_classes})
    kind: dict[str, Any] = {"target": "numbers" if is_numeric else target, "may_be_numbers": False}
    shared: dict[str, Any] = {"pos_label": pos_label, "labels": labels, **kind}
    whole = read_dataset(InputOptions(y, y, groups=groups, sample_weight=sample_weight, **shared))
    if whole.target not in ("classes", "numbers") or whole.one_hot:
        raise InputError(
            "cross_validate takes one label a row. For several, save out-of-fold predictions and "
            "pass them to compare with their fold."
        )
    y = np.asarray(y).ravel()
    folds = fitting.make_folds(cv, repeats, X, y, groups, random_state, not is_numeric)

    [features] = indexable(X)
    jobs = [
        (name, each, features, y, fold, params or {})
        for name, each in named.items()
        for fold in folds
    ]
    fits = Parallel(n_jobs, return_as="generator")(
        delayed(fitting.fit_and_answer)(*job) for job in jobs
    )
    answers = list(with_progress(fits, len(jobs), "Fitting"))
    by_model = {name: answers[at * len(folds) :][: len(folds)] for at, name in enumerate(named)}

    columns = _row_columns(folds, y, groups, sample_weight)
    roles: dict[str, Any] = {name: name for name in columns if name != "row"}
    for name, own in by_model.items():
        columns[name] = np.concatenate([each.predicted for each in own])
    scores, margins = ({}, {}) if is_numeric else _add_scores(columns, by_model, y, whole)

    def read(y_score: dict[str, Any], probable: Collection[str] = ()) -> Dataset:
        dataset = read_models(
            InputOptions(
                y_pred={name: name for name in named if threshold is None or name not in scores}
                or None,
                y_score=y_score or None,
                data=columns,
                pos_label=pos_label,
                labels=whole.classes if len(whole.classes) > 2 else labels,
                **kind,
                **roles,
            )
        )
        # A decision function may lie within [0, 1] by chance.
        models = tuple(
            each if each.name in probable else replace(each, scale="raw", unsummed=None)
            for each in dataset.models
        )
        codes = {note.code for note in dataset.notes}
        notes = (*(note for note in whole.notes if note.code not in codes), *dataset.notes)
        return replace(
            dataset, models=models, column_names={}, notes=notes, is_ordered=whole.is_ordered
        )

    dataset = read(
        scores, [n for n, own in by_model.items() if all(a.probabilities is not None for a in own)]
    )
    tested, trained = len(columns["row"]), sum(len(fold.train) for fold in folds)
    share = min(tested / folds[-1].repeat / len(y), 1.0)
    splitting = Splitting(tested / trained, share, read(scores | margins) if margins else None)
    draft = assess(dataset, options, splitting)
    draft.predictions = columns
    differs = {"method": options.method != "auto", "baseline": baseline is not None}
    differs |= {"repeats": repeats != 5, OWN_SPLITS: not isinstance(cv, Real)}
    draft.findings.notes += idle_notes({name for name in differs if differs[name]}, draft)
    return draft.report()


def _is_numeric(target: Any, options: Options, regressors: Mapping[str, bool]) -> bool:
    if target is not None:
        return checked_choice("target", target, ("classes", "numbers")) == "numbers"
    asked = built_in_among(options.metrics, [rule.metric for rule in options.rules])
    if (named := names_numbers(asked)) is not None:
        return named
    if len(set(regressors.values())) > 1:
        raise InputError(
            f"Only {listing([name for name in regressors if regressors[name]])} of the estimators "
            f"is a regressor. Say how to judge them all: {option('target', 'numbers')} or "
            f"{option('target', 'classes')}."
        )
    return any(regressors.values())


def _named(estimators: Any) -> dict[str, Any]:
    if isinstance(estimators, Mapping):
        pairs = [(str(name), each) for name, each in estimators.items()]
    else:
        several = estimators if isinstance(estimators, list | tuple) else [estimators]
        pairs = [
            each if isinstance(each, tuple) else (type(each).__name__, each) for each in several
        ]
    names = [name for name, _ in pairs]
    if not names or len(set(names)) < len(names) or set(names) & set(_OWN_COLUMNS):
        raise InputError(
            f"The estimators need distinct names, other than {listing(_OWN_COLUMNS)}, and have "
            f"{listing(names) or 'none'}. Pass a dict of name to estimator."
        )
    for name, each in pairs:
        if isinstance(each, type) or not all(
            hasattr(each, needed) for needed in ("fit", "get_params")
        ):
            raise InputError(f"{name!r} is not a scikit-learn estimator. Pass one such as SVC().")
    return dict(pairs)


def _row_columns(folds: list["Fold"], y: Any, groups: Any, sample_weight: Any) -> dict[str, Any]:
    row, sizes = np.concatenate([fold.test for fold in folds]), [len(fold.test) for fold in folds]
    shared = given(y_true=y, groups=groups, sample_weight=sample_weight)
    return {
        "row": row,
        "repeat": np.repeat([fold.repeat for fold in folds], sizes),
        "fold": np.repeat([fold.number for fold in folds], sizes),
        **{name: np.asarray(each).ravel()[row] for name, each in shared.items()},
    }


def _add_scores(
    columns: dict[str, Any], by_model: dict[str, list["Answers"]], y: Any, whole: Dataset
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Add each model's scores to the columns. Return them, and any margins that it has besides."""
    spelt, classes = np.unique(y), whole.classes
    # Scores of two classes are read for the positive one, so without one only labels are.
    if len(spelt) != len(classes) or (len(classes) == 2 and whole.positive is None):
        return {}, {}
    order = read_dataset(InputOptions(spelt, spelt, labels=classes)).rows.truth.argsort()

    def added(title: str, by_fold: list[Any]) -> Any:
        matrix = np.concatenate(by_fold)[:, order]
        if len(classes) == 2:
            columns[title] = matrix[:, whole.positive]
            return columns[title]
        columns.update({f"{title}_{label}": matrix[:, at] for at, label in enumerate(classes)})
        return matrix

    scores, margins = {}, {}
    for name, answers in by_model.items():
        # A search may choose another kind of model in each fold.
        kinds = [[one for one in each[1:] if one is not None] for each in answers]
        if all(kinds):
            scores[name] = added(f"{name}_score", [own[0] for own in kinds])
            if max(map(len, kinds)) > 1:
                margins[name] = added(f"{name}_margin", [own[-1] for own in kinds])
    return scores, margins
