"""What the user states and the rows cannot show: the scores' direction and the classes' shares."""

from dataclasses import replace

from surescore.data.dataset import Dataset, Model
from surescore.errors import InputError
from surescore.messages import listing, option
from surescore.pipeline.options import Options


def with_premises(dataset: Dataset, options: Options) -> Dataset:
    if options.low_is_positive:
        if dataset.target not in ("classes", "sets"):
            raise InputError(
                f"{option('low_is_positive')} is for scores that rank rows by class, and the truth "
                f"is {dataset.target}. Leave it out."
            )
        dataset = replace(dataset, models=tuple(map(_negated, dataset.models)))
    if options.prevalence is not None:
        _check_two_classes(dataset)
        dataset = replace(dataset, prevalence=options.prevalence)
    return replace(dataset, is_population=True) if options.population else dataset


def _negated(model: Model) -> Model:
    """Scores within 0 to 1 may be p-values or another class's risk, so none is a probability."""
    if model.scores is None:
        return model
    return replace(model, scores=0 - model.scores, scale="raw", unsummed=None, negated=True)


def _check_two_classes(dataset: Dataset) -> None:
    lead, truth = f"{option('prevalence')} is the share of the positive class", dataset.rows.truth
    if dataset.target != "classes":
        raise InputError(f"{lead} among two, and the truth is {dataset.target}. Leave it out.")
    if len(dataset.classes) != 2:
        raise InputError(
            f"{lead} among two, and the classes are {listing(dataset.classes)}. Merge them into "
            f"two, or set their shares with {option('sample_weight')}."
        )
    if dataset.positive is None:
        raise InputError(
            f"{lead}: which of {listing(dataset.classes)} is that? Add {option('pos_label')}."
        )
    if (only := truth.min()) == truth.max():
        raise InputError(
            f"{lead}, but every row is {listing([dataset.classes[only]])}. It needs rows of both."
        )
