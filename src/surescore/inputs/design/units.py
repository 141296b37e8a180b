"""Which unused columns may say that rows belong together, as a patient's or a question's do."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np

from surescore.io.tables import Loaded, Table, name_key
from surescore.messages import Note, counted, option

_UNITS = (
    "patient|subject|participant|person|individual|user|customer|client|member|student|speaker|"
    "author|household|account|session|conversation|document|doc|mrn|pid|uid|uuid|usubjid"
)
_ITEMS = "question|qid|query|prompt|problem|item|image|video|recording|dialog|dialogue"
_ENDS = "(id|idx|index|hash|no|nr|num|number|key|code|name|text|path)?"
_UNIT_NAME = re.compile(rf"({_UNITS}){_ENDS}|id")
_ITEM_NAME = re.compile(rf"({_ITEMS}){_ENDS}|.*(idx|hash|uuid|guid)")
_ENDS_IN_ID = re.compile(r".*([\s_.-](id|Id|ID)|[a-z](Id|ID))")
_NOT_A_UNIT = re.compile("class|label|categor|model|run|fold|split|site|type|pred|target|visit")
_NOT_AN_ITEM = re.compile(
    "answer|choice|gold|output|respon|batch|epoch|step|seed|date|time|hour|day|week|month|year|"
    "score|rank|count|(?<![a-z])age"
)

_MOST_COLUMNS, _MOST_ROWS = 8, 1000
_FEWEST_UNITS = 10


def id_like(table: Table, used: Collection[str]) -> list[str]:
    """A few columns, the likeliest first: by their names, or by how their first values repeat."""
    named, others = [], []
    for name in dict.fromkeys(table.columns):
        if name in used:
            continue
        is_excluded = _NOT_A_UNIT.search(name.lower())
        if _UNIT_NAME.fullmatch(_key(name)) or (_ENDS_IN_ID.fullmatch(name) and not is_excluded):
            named.append(name)
        elif name and not (is_excluded or _NOT_AN_ITEM.search(name.lower())):
            others.append(name)
    heads = table.heads(others[:_MOST_COLUMNS], _MOST_ROWS) if others and len(named) < 3 else {}
    named += [name for name, head in heads.items() if _repeats_like_units(head)]
    named += [name for name in others if _ITEM_NAME.fullmatch(_key(name))]
    return list(dict.fromkeys(named))[:3]


def _key(name: str) -> str:
    return name_key(name.rpartition(".")[2])


def _repeats_like_units(cells: Sequence[Any]) -> bool:
    """Many values, each in one stretch of rows or all equally often. A measurement does neither."""
    if (
        not cells
        or type(cells[0]) not in (int, str)
        or re.fullmatch(r"-?\d*[.,]\d+", str(cells[0]))
    ):
        return False
    if not set(map(type, cells)) <= {int, str}:  # An unused column may hold anything.
        cells = [*map(str, cells)]
    rows = Counter(cells)
    if not max(_FEWEST_UNITS, len(cells) ** 0.5) <= len(rows) <= 0.75 * len(cells):
        return False
    in_stretches = len(list(islice(groupby(cells), len(rows) + 1))) == len(rows)
    return in_stretches or max(rows.values()) - min(rows.values()) <= 1


def repeated_ids(loaded: Loaded) -> list[Note]:
    for name, sample in loaded.samples.items():
        distinct = int(np.count_nonzero(np.diff(np.sort(sample)))) + 1
        # Two values in many rows are a flag, not an id.
        if 1 < distinct < len(sample) and (distinct > 2 or len(sample) <= 20):
            text = (
                f"Column {name!r} repeats: {counted(distinct, 'value')} in "
                f"{counted(len(sample), 'row')} checked. If rows that share one are not "
                f"independent, the intervals are too narrow: add {option('groups', name)}."
            )
            return [Note("repeated_id", text)]
    return []
