"""A model with several training runs is one `Model` that holds them. Each is a `Model` too."""

from dataclasses import replace

from surescore.data.dataset import Dataset, Model


def each_run(dataset: Dataset) -> Dataset:
    """With every run as a model of its own."""
    if not dataset.has_runs:
        return dataset
    return replace(dataset, models=tuple(run for model in dataset.models for run in model.runs))


def by_recipe(dataset: Dataset) -> Dataset:
    """The reverse. Each recipe's own answers are those of its first run."""
    if dataset.has_runs or dataset.models[0].recipe is None:
        return dataset
    runs: dict[str, list[Model]] = {}
    for model in dataset.models:
        runs.setdefault(str(model.recipe), []).append(model)
    for own in runs.values():
        own.sort(key=lambda run: run.name)  # The order of the rows must change nothing.
    recipes = (replace(own[0], name=name, runs=tuple(own)) for name, own in runs.items())
    return replace(dataset, models=tuple(recipes))
