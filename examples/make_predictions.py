"""Write out-of-fold predictions of three models on two real data sets. See README.md here.

Usage: python examples/make_predictions.py [FOLDER]
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Columns = dict[str, np.ndarray]

MODELS = {
    "naive_bayes": GaussianNB(),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "forest": RandomForestClassifier(random_state=0),
}
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def probabilities(features: np.ndarray, truth: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Each model's class probabilities, every row predicted by a fit that never saw it."""
    for name, model in MODELS.items():
        yield name, cross_val_predict(model, features, truth, cv=FOLDS, method="predict_proba")


def fold_numbers(truth: np.ndarray) -> np.ndarray:
    numbers = np.empty(len(truth), dtype=int)
    for number, (_, held_out) in enumerate(FOLDS.split(truth, truth), 1):
        numbers[held_out] = number
    return numbers


def breast_cancer() -> Columns:
    data = load_breast_cancer()
    malignant = list(data.target_names).index("malignant")
    columns = {"fold": fold_numbers(data.target), "diagnosis": data.target_names[data.target]}
    for name, predicted in probabilities(data.data, data.target):
        columns[name] = predicted[:, malignant]
    return columns


def digits() -> Columns:
    data = load_digits()
    columns = {"fold": fold_numbers(data.target), "digit": data.target}
    for name, predicted in probabilities(data.data, data.target):
        columns[name] = predicted.argmax(axis=1)
        columns |= {f"{name}_p_{digit}": predicted[:, digit] for digit in data.target_names}
    return columns


def write(path: Path, columns: Columns) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*(column.tolist() for column in columns.values()), strict=True))
    print(f"Wrote {path}")


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "predictions"
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / "breast_cancer.csv", breast_cancer())
    write(folder / "digits.csv", digits())
