"""scikit-learn's metrics, each with its confidence interval.

Change the import and keep the call: signatures, conventions and values are scikit-learn's. Each
function returns an `Estimate`, which is a float, or with `average=None` or
`multioutput="raw_values"` a float64 array that also has `.estimates`. Each takes two more
keywords:

- `groups`: rows with the same value are not independent, as those of one patient are not.
- `level`: the confidence level.

>>> from surescore.sklearn import f1_score
>>> f1 = f1_score([0, 0, 1, 1, 1], [0, 1, 1, 1, 0])
>>> print(f"{f1:.2f} ({f1.low:.2f}, {f1.high:.2f})")
0.67 (0.17, 0.95)
"""

from surescore.sklearn.agreement import (
    accuracy_score,
    balanced_accuracy_score,
    cohen_kappa_score,
    matthews_corrcoef,
)
from surescore.sklearn.array import EstimateArray
from surescore.sklearn.losses import brier_score_loss, log_loss
from surescore.sklearn.precision_recall import f1_score, fbeta_score, precision_score, recall_score
from surescore.sklearn.ranking import average_precision_score, roc_auc_score, top_k_accuracy_score
from surescore.sklearn.regression import (
    mean_absolute_error,
    mean_squared_error,
    r2_score,
    root_mean_squared_error,
)

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "cohen_kappa_score",
    "f1_score",
    "fbeta_score",
    "log_loss",
    "matthews_corrcoef",
    "mean_absolute_error",
    "mean_squared_error",
    "precision_score",
    "r2_score",
    "recall_score",
    "roc_auc_score",
    "root_mean_squared_error",
    "top_k_accuracy_score",
]

# Pickles, such as a scorer's, name this public path and not the files behind it.
for _public in EstimateArray, *map(globals().get, __all__):
    _public.__module__ = __name__
