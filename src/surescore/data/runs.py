"""Training runs are read as models of their own. A recipe is one `Model` that holds its runs."""

from dataclasses import replace

from surescore.data.dataset import Dataset, Model


def by_recipe(dataset: Dataset) -> Dataset:
    """Each recipe's own answers are those of its first run."""
    runs: dict[str, list[Model]] = {}
    for model in dataset.models:
        runs.setdefault(str(model.recipe), []).append(model)
    for own in runs.values():
        own.sort(key=lambda run: run.name)  # The order of the lines must change nothing.
    recipes = (replace(own[0], name=name, runs=tuple(own)) for name, own in runs.items())
    return replace(dataset, models=tuple(recipes))


def each_run(dataset: Dataset) -> Dataset:
    """The reverse."""
    runs = (run for model in dataset.models for run in model.runs or [model])
    return replace(dataset, models=tuple(runs))
