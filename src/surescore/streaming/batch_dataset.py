"""From the rows that batches left to a checked `Dataset`, by the path that all input takes."""

import re
from dataclasses import replace

import numpy as np

from surescore.aliases import Floats, Label
from surescore.data.dataset import Dataset, Scale
from surescore.errors import InputError
from surescore.inputs.dataset import assemble
from surescore.inputs.design.costs import request_costs
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.options import InputOptions
from surescore.inputs.request import Request
from surescore.inputs.targets.multi_label import request_multi_label
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin
from surescore.messages import Note, counted, option
from surescore.streaming.batches import Batches
from surescore.summaries.merged import Arrays

_PLACE_OF_A_LINE = re.compile(r"(in [\d,]+ rows, first )?at row [\d,]+ \(counting from 0\)")


class _MergedLabels(LabelColumn):
    """The commonest spelling, and the notes on the others, go by rows and not by lines."""

    __slots__ = ("counts",)
    counts: Floats

    def tally(self) -> dict[Label | None, int]:
        rows = np.bincount(self.codes, self.counts, len(self.values))
        return dict(zip(self.values, map(int, rows.tolist()), strict=True))


def dataset_of(
    held: Batches, table: Arrays, options: InputOptions, summed: Scale | None = None
) -> Dataset:
    """A row for each entry of the table, which has the codes of `held`.

    `summed` is the scale of scores of which the table holds only sums.
    """
    request = Request(options, {"y_true": None}, {}, [])
    if options.cost is not None:
        request_costs(request, options.cost)
        if len(request.fixed_costs) < 2:
            raise InputError(f"Batches have no column of costs: each {option('cost')} is a number.")
    if held.multi_label:
        request_multi_label(request)
    if held.are_numbers:
        request.target, request.options = "numbers", replace(options, target="numbers")
    try:
        dataset = assemble(_gathered(held, table, summed), request)
    except InputError as error:
        if not held.merged:
            raise
        raise InputError(_PLACE_OF_A_LINE.sub("in some batch", str(error))) from None
    return replace(dataset, dropped=held.dropped)


def _gathered(held: Batches, table: Arrays, summed: Scale | None) -> Gathered:
    labels: dict[str, LabelColumn] = {}
    amounts: dict[str, NumberColumn] = {}
    if "heaviest" in table:
        table = table | {"sample_weight": table["heaviest"]}
    for key, (width, headers) in held.shapes.items():
        origin = Origin(option(key), held.names.get(key), held.place)
        if key == "y_score" and summed:
            amounts[key] = NumberColumn(origin, np.empty((0, width) if width else 0), headers)
        if (values := table.get(key)) is None:
            continue
        if key in held.spellings and held.merged:
            labels[key] = column = _MergedLabels(origin, values, list(held.spellings[key]))
            column.counts = table["count"]
        elif key in held.spellings:
            labels[key] = LabelColumn(origin, values, list(held.spellings[key]))
        else:
            if key in ("y_true", "y_pred") and held.are_numbers:
                values = values.astype(np.float64, copy=False)
            elif key in ("y_true", "y_pred"):
                values = np.unpackbits(values, axis=1, count=width).astype(np.float32)
            amounts[key] = NumberColumn(origin, values, headers)
    if held.merged:
        amounts["counts"] = NumberColumn(Origin("counts"), table["count"])
    predicted, scores = labels.pop("y_pred", None), amounts.pop("y_score", None)
    name = held.names.get("y_score" if predicted is None else "y_pred", "model")
    answers = Answers(name, predicted, scores, amounts.pop("y_pred", None), summed)
    return Gathered(labels, amounts, [answers], _dropped_notes(held))


def _dropped_notes(held: Batches) -> list[Note]:
    if not held.dropped:
        return []
    each = ", ".join(f"{rows:,} in {title}" for title, rows in held.gaps.items() if rows)
    text = f"Dropped {counted(held.dropped, 'row')} with a missing value: {each}."
    return [Note("dropped", text)]
