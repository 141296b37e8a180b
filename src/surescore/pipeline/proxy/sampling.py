"""Whether the labelled rows could be a random sample, as every estimate takes them to be."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.special import betainc

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Dataset, Rows
from surescore.messages import Note, listing
from surescore.render.digits import percent
from surescore.results.records import slice_text
from surescore.summaries.sums import dot, sum_by

PLAINLY = 0.001
"""The most often that a random sample gets the note."""

_FEW_KINDS = 16
"""Up to so many, a pass over the codes for each is quicker than one `bincount`."""

_ROWS_FOR_QUARTILES = 2000


def sampling_notes(dataset: Dataset) -> list[Note]:
    """Each kind of row should hold its share of the labels: a binomial test, with Bonferroni's."""
    assert dataset.labelled is not None
    count, at = dataset.rows.count, dataset.labelled.nonzero()[0]
    kinds: list[str] = []
    sizes = []
    for names, codes in _kinds_of_row(dataset):
        kinds += names
        own = sum_by(codes[at], None if count is None else count[at], len(names))
        sizes.append([own, _rows_of_each(codes, count, len(names))])
    shares = np.hstack([np.array(each) / np.sum(each, axis=1, keepdims=True) for each in sizes])
    labels = sizes[0][0].sum() / _design_effect(dataset.rows, dataset.labelled)
    hits, misses = labels * shares[0], labels * (1 - shares[0])
    at_least = np.where(hits > 0, betainc(hits, misses + 1, shares[1]), 1.0)
    at_most = np.where(misses > 0, betainc(misses, hits + 1, 1 - shares[1]), 1.0)
    p_values = 2 * np.minimum(at_least, at_most)
    if p_values[worst := int(p_values.argmin())] * len(kinds) >= PLAINLY:
        return []
    seen, due = (percent(100 * each) for each in shares[:, worst].tolist())
    text = (
        f"The labelled rows are not a random sample: {seen} of them are rows {kinds[worst]}, "
        f"against {due} of all. The results may be biased, and the intervals do not allow "
        "for that. Draw the rows to label at random."
    )
    return [Note("labels_not_random", text)]


def _rows_of_each(codes: Ints, count: Floats | None, size: int) -> Floats:
    if count is None and size <= _FEW_KINDS:
        others = [np.count_nonzero(codes == code) for code in range(1, size)]
        return np.array([len(codes) - sum(others), *others], np.float64)
    return sum_by(codes, count, size)


def _kinds_of_row(dataset: Dataset) -> Iterator[tuple[list[str], Ints]]:
    """What one might have picked rows by: each way to sort them, and its kinds in words."""
    rows, classes = dataset.rows, [listing([each]) for each in dataset.classes]
    if rows.proxy is not None:
        yield [f"that the proxy calls {each}" for each in classes], rows.proxy
    for model in dataset.models:
        name = "the model" if len(dataset.models) == 1 else model.name
        if model.proxy is not None:
            yield _by_size(model.proxy, "the proxy" + f" of {name}" * (len(dataset.models) > 1))
            continue
        if model.predicted is not None:
            yield [f"that {name} calls {each}" for each in [*classes, "no class"]], model.predicted
            sides = [f"on which {name} and the proxy {verb}" for verb in ("agree", "differ")]
            yield sides, (model.predicted != rows.proxy).view(np.uint8)
        if model.scores is not None:
            scores = model.scores if model.scores.ndim == 1 else model.scores.max(axis=1)
            yield _by_size(scores, f"{name}'s score")
    for slicing in dataset.slicings:
        names = [f"with {slice_text(slicing.slice(code))}" for code in range(len(slicing.values))]
        yield names, slicing.codes


def _by_size(numbers: Floats, what: str) -> tuple[list[str], Ints]:
    some = np.sort(numbers[:: len(numbers) // _ROWS_FOR_QUARTILES + 1])
    edges = np.unique(some[np.arange(1, 4) * len(some) // 4])
    if edges[-1] == some[-1] and len(below := some[some < edges[-1]]):
        edges = np.union1d(edges[:-1], below[-1:])  # Or a pass rate of 80% would have one kind.
    codes = np.add.reduce([(numbers > edge).view(np.uint8) for edge in edges], dtype=np.uint8)
    ends = [f"{edge:.3g}" for edge in edges.tolist()]
    spans = [f"over {low} up to {high}" for low, high in pairwise(ends)]
    spans = [f"at most {ends[0]}", *spans, f"over {ends[-1]}"]
    return [f"where {what} is {span}" for span in spans], codes


def _design_effect(rows: Rows, labelled: Bools) -> float:
    """The most that labelling whole groups adds to a share's variance. 1 for scattered labels."""
    if rows.group is None:
        return 1.0
    sizes = sum_by(rows.group, rows.count, 0)
    own = sum_by(
        rows.group[labelled], None if rows.count is None else rows.count[labelled], len(sizes)
    )
    share = own.sum() / sizes.sum()
    excess = own - share * sizes
    return max(dot(excess, excess) / float(own.sum() * (1 - share)), 1.0)
