"""The readers, called as a verb is, and views of a Dataset to compare with plain lists."""

import re

import pytest

from surescore import inputs
from surescore.errors import InputError


def truth(dataset):
    return [dataset.classes[code] for code in dataset.rows.truth]


def predicted(dataset, model=0):
    """The predicted classes, None being an answer outside them."""
    return [(*dataset.classes, None)[code] for code in dataset.models[model].predicted]


def scores(dataset, model=0):
    return dataset.models[model].scores.tolist()


def notes(dataset):
    return dict(dataset.notes)


def refused(*fragments):
    """Expect an InputError whose message holds these fragments, in order."""
    return pytest.raises(InputError, match="(?s)" + ".*".join(map(re.escape, fragments)))


def read_dataset(*columns, workspace=None, **options):
    return inputs.read_dataset(inputs.InputOptions(*columns, **options), workspace)


def read_models(*columns, workspace=None, **options):
    return inputs.read_models(inputs.InputOptions(*columns, **options), workspace)


def read_grades(values, workspace=None, **options):
    return inputs.read_grades(inputs.InputOptions(values=values, **options), workspace)
