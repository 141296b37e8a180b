"""The two views of a dataset whose truth is known on a few rows, and has a proxy on all."""

from surescore.data.columns import changed
from surescore.data.dataset import Dataset
from surescore.data.take import take


def labelled_rows(dataset: Dataset) -> Dataset:
    """The rows whose truth is known: all, if there is no proxy."""
    if dataset.labelled is None:
        return dataset
    return take(changed(dataset, labelled=None), dataset.labelled.nonzero()[0])


def by_proxy(dataset: Dataset) -> Dataset:
    """With the proxy in place of the truth, or of the grades."""
    if dataset.rows.proxy is not None:
        return changed(dataset, rows=changed(dataset.rows, truth=dataset.rows.proxy))
    models = [changed(each, scores=each.proxy, bounds=each.proxy_bounds) for each in dataset.models]
    return changed(dataset, models=tuple(models))
