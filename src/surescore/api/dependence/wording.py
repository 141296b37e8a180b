"""The verdict and the notes of `dependence`."""

from collections.abc import Iterator, Mapping
from math import inf, isnan

from surescore.api.dependence.measures import is_sparse
from surescore.data.variables import Variable
from surescore.inference.dependence.correlation import standardised
from surescore.inference.dependence.neighbours import FEWEST_FOR_UPPER_LIMIT
from surescore.messages import Note, counted, joined, option
from surescore.pipeline.reporting.verdicts import p_text, with_interval
from surescore.results import Estimate

_HEAVY_KURTOSIS = 10


def verdict(
    x: Variable, y: Variable, found: Mapping[str, Estimate], p_value: float, is_curved: bool
) -> str:
    bits = found.get("mutual_info_corrected", found["mutual_info"])
    p = p_text(p_value, bits.level)
    defined = {name.title(): found[name] for name in ("pearson", "spearman")}
    defined = {name: each for name, each in defined.items() if not isnan(each)}
    shown = [name for name, each in defined.items() if not each.low <= 0 <= each.high]
    if not p_value < 1 - bits.level:
        text = f"Can't tell whether {y.name} depends on {x.name} ({p})."
        if shown:
            text += f" {shown[0]}'s correlation hints at a trend, but is one look among several."
        return text
    figures = [
        f"{name}'s correlation is {with_interval(defined[name])}"
        for name in (defined if is_curved or not shown else shown)
    ][:1]
    if not isnan(bits):
        figures.append(f"they share {with_interval(bits)} bits")
    lead = f"{y.name} depends on {x.name}{', but not linearly' * is_curved} ({p})"
    return f"{lead}: {', and '.join(figures)}." if figures else f"{lead}."


def notes(x: Variable, y: Variable, found: Mapping[str, Estimate]) -> Iterator[Note]:
    for reason in dict.fromkeys(each.reason for each in found.values() if each.reason):
        names = [name for name, each in found.items() if each.reason == reason]
        verb = "is" if len(names) == 1 else "are"
        yield Note("undefined", f"{joined(names)} {verb} undefined: {reason}.")
    if not isnan(found["pearson"]):
        yield from _on_correlation(x, y)
    if not isnan(found["mutual_info"]):
        yield from _on_information(x, y, found["mutual_info"])


def _on_correlation(x: Variable, y: Variable) -> Iterator[Note]:
    for each in x, y:
        if len(each.labels) == 2 and any(isinstance(label, str) for label in each.labels):
            low, high = each.labels
            yield Note("coded", f"The correlations count {high!r} above {low!r} in {each.name!r}.")
    if heavy := [repr(each.name) for each in (x, y) if _has_heavy_tails(each)]:
        yield Note(
            "heavy_tails",
            f"A few extreme values of {joined(heavy)} weigh heavily on pearson, and its interval "
            "may be too narrow. spearman and mutual_info use only the order.",
        )


def _has_heavy_tails(variable: Variable) -> bool:
    if variable.labels or variable.numbers is None:
        return False
    squares = standardised(variable.numbers[variable.codes]) ** 2
    return bool(squares @ squares > _HEAVY_KURTOSIS * len(squares))


def _on_information(x: Variable, y: Variable, bits: Estimate) -> Iterator[Note]:
    for axis, each in ("x", x), ("y", y):
        if each.numbers is not None and len(each.labels) > 2:
            yield Note(
                "few_values",
                f"{each.name!r} has {len(each.labels)} values, which mutual_info counts as "
                f"categories. {option(f'{axis}_kind', 'continuous')} changes that.",
            )
    if is_sparse(x, y):
        sizes = " by ".join(f"{len(each.labels):,}" for each in (x, y) if each.labels)
        yield Note(
            "sparse_table",
            f"{counted(bits.n, 'row')} are few for {sizes} categories, so mutual_info is rough "
            "and its interval was widened. Merge rare categories, or gather more rows.",
        )
    if bits.chance and bits.chance > max(bits / 10, 0.005):
        yield Note(
            "information_bias",
            f"Shuffled, these columns would still show {bits.chance:.2g} bits of mutual_info: "
            "that much is small-sample bias, not dependence.",
        )
    if bits.high == inf and bits.n < FEWEST_FOR_UPPER_LIMIT:
        yield Note(
            "unresolved",
            f"Under {FEWEST_FOR_UPPER_LIMIT} rows can miss a fine pattern, so mutual_info has no "
            "upper limit.",
        )
    elif bits.high == inf:
        yield Note(
            "unresolved",
            "The pattern is finer than these rows can resolve, so mutual_info is likely too low "
            "and has no upper limit. It is infinite if one column fixes the other exactly.",
        )
