"""The spellings of a metric's name."""

import re
from collections.abc import Sequence
from functools import lru_cache

SYNONYMS = {"sensitivity": "recall", "tpr": "recall", "ppv": "precision", "auc": "roc_auc"}
SYNONYMS |= {"mean_absolute_error": "mae", "mean_squared_error": "mse", "r2_score": "r2"}
SYNONYMS |= {"root_mean_squared_error": "rmse"}
AVERAGES = ("macro", "micro", "weighted", "samples")

OF_SLICES = ("gap", "ratio", "trend", "new_slice")
DERIVED = (*OF_SLICES, "best")
"""What can be asked of any metric, as in `gap(fpr)`."""

_CALL = re.compile(r"\s*(\w+)\s*\((.*)\)\s*", re.DOTALL)
_FLOOR = re.compile(r"([^<>=]+)(>=|<=) *((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) *(%?)", re.ASCII)
_TOP = re.compile(r"top[ _]?(\d{1,20}\.?\d{0,20}|\.\d{1,20}) ?(%?)", re.ASCII)
_LONGEST_FLOOR = 200


def split_average(name: str) -> tuple[str, str | None]:
    """`("f1", "macro")` for `f1_macro`, `("f1", None)` for `f1`."""
    stem, _, suffix = name.rpartition("_")
    return (stem, suffix) if stem and suffix in AVERAGES else (name, None)


def split_derived(typed: str, kinds: Sequence[str] = DERIVED) -> tuple[str | None, str]:
    """`("gap", "fpr")` for `gap(fpr)`, `(None, "fpr")` for `fpr`."""
    call = _CALL.fullmatch(typed) if "(" in typed else None
    return (
        (call[1].lower(), call[2].strip()) if call and call[1].lower() in kinds else (None, typed)
    )


def split_constraint(typed: str) -> tuple[str, str, float] | None:
    """`("precision", ">=", 0.5)` for `PPV >= 50%`; None if it is no floor."""
    if len(typed := typed.strip()) > _LONGEST_FLOOR or not (floor := _FLOOR.fullmatch(typed)):
        return None
    return main_name(floor[1]), floor[2], round(float(floor[3]) / (100 if floor[4] else 1), 15)


def split_top(typed: str) -> tuple[float, bool] | None:
    """`(10.0, True)` for `top10%`, `(500.0, False)` for `top500`; None if it is neither."""
    return (float(top[1]), bool(top[2])) if (top := _TOP.fullmatch(typed.strip())) else None


@lru_cache(maxsize=1024)
def main_name(typed: str) -> str:
    """The name that results are stored under: `recall_macro` for `Sensitivity_macro`."""
    kind, inner = split_derived(typed)
    if kind:
        return f"{kind}({main_name(inner)})"
    stem, average = split_average(typed.strip().lower())
    target, at, condition = stem.partition("@")
    if at:
        floor = split_constraint(condition)
        if top := split_top(condition):
            condition = f"top{top[0]:.12f}".rstrip("0").rstrip(".") + "%" * top[1]
        target = main_name(f"{target.strip()}_{average}" if average else target)
        return f"{target}@{floor[0]}{floor[1]}{floor[2]:.15g}" if floor else f"{target}@{condition}"
    if re.fullmatch(r"f(\d+\.?\d*|\.\d+)", stem):
        whole, _, fraction = stem[1:].partition(".")
        stem = f"f{whole.lstrip('0') or 0}.{fraction}".rstrip("0").rstrip(".")
    stem = "roc_auc_ovo" if stem == "auc_ovo" else SYNONYMS.get(stem, stem)
    return f"{stem}_{average}" if average else stem


def model_named(typed: object, models: Sequence[str | None]) -> str | None:
    """The model of this name. One named by its folder also answers to a path: `a/answers`."""
    if (name := str(typed)) in models:
        return name
    path = "/" + name.replace("\\", "/") + "/"
    for whole in path[: path.rindex("/", 0, -1) + 1], path:
        if len(found := [each for each in models if f"/{each}/" in whole]) == 1:
            return found[0]
    return None
