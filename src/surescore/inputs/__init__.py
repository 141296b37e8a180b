"""Files, frames and arrays to checked columns. Bad input raises `InputError` and nothing else."""

from surescore.inputs.dataset import read_dataset, read_grades, read_models
from surescore.inputs.options import InputOptions
from surescore.inputs.results_table import read_results_table
from surescore.inputs.variables import read_variables

__all__ = [
    "InputOptions",
    "read_dataset",
    "read_grades",
    "read_models",
    "read_results_table",
    "read_variables",
]
