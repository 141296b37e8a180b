"""Views of a Dataset that tests compare with plain lists."""

import re

import pytest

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
