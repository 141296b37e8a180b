"""The spellings of a metric's name."""

import re
from functools import lru_cache

SYNONYMS = {"sensitivity": "recall", "tpr": "recall", "ppv": "precision", "auc": "roc_auc"}
AVERAGES = ("macro", "micro", "weighted")


def split_average(name: str) -> tuple[str, str | None]:
    """`("f1", "macro")` for `f1_macro`, `("f1", None)` for `f1`."""
    stem, _, suffix = name.rpartition("_")
    return (stem, suffix) if stem and suffix in AVERAGES else (name, None)


@lru_cache(maxsize=1024)
def main_name(typed: str) -> str:
    """The name that results are stored under: `recall_macro` for `Sensitivity_macro`."""
    stem, average = split_average(typed.strip().lower())
    if re.fullmatch(r"f(\d+\.?\d*|\.\d+)", stem):
        whole, _, fraction = stem[1:].partition(".")
        stem = f"f{whole.lstrip('0') or 0}.{fraction}".rstrip("0").rstrip(".")
    stem = "roc_auc_ovo" if stem == "auc_ovo" else SYNONYMS.get(stem, stem)
    return f"{stem}_{average}" if average else stem
