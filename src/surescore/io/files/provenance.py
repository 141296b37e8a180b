"""The columns `_file` and `_folder`, which say where each row of a table of files came from."""

import os
from collections.abc import Callable, Sequence

import numpy as np

from surescore.engines.partitioned import map_partitions, part_numbers, persist
from surescore.io.columns.coding import code_objects
from surescore.io.columns.column import Column, LabelColumn, Origin
from surescore.io.folders import file_stem
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels, part_sizes, stand_in

PROVENANCE: dict[str, Callable[[str], str]] = {
    "_file": file_stem,
    "_folder": lambda path: os.path.basename(os.path.dirname(os.path.abspath(path))),
}


def provenance_column(name: str, files: Sequence[tuple[str, int]], beside: Column) -> LabelColumn:
    """For these paths, each with its count of rows; in parts if the column `beside` it is."""
    origin = Origin(f"column {name!r}", name, beside.origin.place, typing="category")
    codes, values = code_objects([PROVENANCE[name](path) for path, _ in files])
    sizes = [rows for _, rows in files]
    if isinstance(parts := stand_in(beside), np.ndarray):
        return LabelColumn(origin, codes.repeat(sizes), values)
    ends, edges = np.cumsum(sizes), np.cumsum([0, *part_sizes(beside)])

    def of_part(part: int) -> LabelChunk:
        file = ends.searchsorted(np.arange(edges[part], edges[part + 1]), "right")
        return LabelChunk.coded(codes[file], values)

    chunks = persist(map_partitions(of_part, part_numbers(parts)))
    return PartitionedLabels.profiled(origin, chunks, len(beside))
