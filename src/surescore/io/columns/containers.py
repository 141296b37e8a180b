"""Lists, arrays and the series of any frame library, as label or number columns."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surescore.aliases import Floats
from surescore.errors import InputError
from surescore.io.columns.cells import is_decimal, plain_label
from surescore.io.columns.coding import Coded, code_array, code_objects
from surescore.io.columns.column import FLOATS, LabelColumn, NumberColumn, Origin
from surescore.io.columns.float_labels import FloatLabels, hardly_repeat, is_long_floats
from surescore.io.columns.keyed import first_filled, is_keyed, keyed_column
from surescore.io.columns.nested_cells import coded_as_json, nested_cells
from surescore.io.columns.series import fit_for_numpy, library_of, own_coding
from surescore.io.text.number_text import parse_numbers
from surescore.messages import listing, option

MAX_SPARSE_CELLS = 200_000_000


def flattening() -> str:
    """The advice for masks, and for anything else with many labels an item."""
    return (
        "For masks or sequences, flatten them to one row a pixel or token, and give each row's "
        f"image or sequence as {option('groups')}."
    )


def holds_lists(title: str) -> InputError:
    return InputError(
        f"{title} holds lists or other containers, but needs one label a row. Pass class "
        f"probabilities as {option('y_score')}. {flattening()}"
    )


def label_column(source: Any, origin: Origin, *, nested: bool = False) -> LabelColumn:
    """One label a row, from any container. If `nested`, cells may be lists, sets or dicts."""
    if type(source) is np.ndarray and source.ndim == 1 and source.dtype.kind in "iub":
        return LabelColumn(origin, *code_array(source))
    _refuse_spark(source, origin.title)  # First, as its columns answer to any attribute.
    _note_origin(source, origin)
    if is_long_floats(source) and hardly_repeat(floats := number_column(source, origin).values):
        return FloatLabels(origin, floats)
    try:
        return _plain_labels(source, origin)
    except InputError:
        if not (nested and (cells := nested_cells(source))):
            raise
    origin.typing, origin.levels = "nested", ()
    return LabelColumn(origin, *coded_as_json(cells, origin.title))


def _plain_labels(source: Any, origin: Origin) -> LabelColumn:
    try:
        codes, values = own_coding(source, origin) or _code(source, origin)
    except TypeError:  # an unhashable cell
        raise holds_lists(origin.title) from None
    if not isinstance(values, range):
        if origin.typing == "plain" and any(map(is_decimal, values[:2])):
            origin.typing = "untyped"  # those that no float holds become text
        values = [plain_label(value, origin.title) for value in values]
    if origin.levels:
        origin.levels = [plain_label(level, origin.title) for level in origin.levels]
    return LabelColumn(origin, codes, values)


def number_column(source: Any, origin: Origin) -> NumberColumn:
    """One number, or one list of numbers, a row, from any container."""
    if type(source) is np.ndarray and source.ndim == 1 and source.dtype in FLOATS:
        return NumberColumn(origin, source)
    _note_origin(source, origin)
    if isinstance(source, list) and any(map(is_keyed, source[:1])):
        return keyed_column(source, origin)
    array = number_array(source, origin.title)
    if array.dtype == object and array.ndim == 1 and is_keyed(first_filled(array)):
        return keyed_column(array.tolist(), origin)
    if array.dtype == object and array.ndim == 1 and any(map(is_sequence, array[:100])):
        array = _stacked(array, origin)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim > 2 or 0 in array.shape[1:]:
        mend = flattening()
        if isinstance(source, list) and array.shape[2:] == (2,):
            mend = f"For a list of two columns a label, stack the second of each. {mend}"
        raise InputError(
            f"{origin.title} has shape {array.shape}: give a column or a matrix. {mend}"
        )
    values: Floats
    if array.dtype.kind in "fiub":
        values = array.astype(_float_type(array.dtype), copy=False)
    elif array.ndim == 2:
        values = np.column_stack([_parsed(column, origin) for column in array.T])
    else:
        values = _parsed(array, origin)
    return NumberColumn(origin, values, headers_of(source) if values.ndim == 2 else ())


def number_array(source: Any, title: str) -> NDArray[Any]:
    """As `as_array`, but masked numbers become NaN, not objects."""
    if isinstance(source, np.ma.MaskedArray) and source.dtype.kind in "fiub" and source.mask.any():
        source = with_nan(source)
    return as_array(source, title)


def _float_type(dtype: np.dtype[Any]) -> str:
    """Narrow floats stay narrow: widened, a score of 0.7 would fall under the threshold 0.7."""
    return "f4" if dtype.kind == "f" and dtype.itemsize <= 4 else "f8"


def with_nan(numbers: NDArray[Any]) -> Floats:
    """Numbers as floats, with NaN for those that are masked."""
    return np.ma.filled(numbers.astype(_float_type(numbers.dtype)), np.nan)


def headers_of(source: Any) -> list[str]:
    """A frame's column names, unless they are only its library's default numbering."""
    names = list(getattr(source, "column_names", None) or getattr(source, "columns", ()))
    numbered = range(len(names))
    if names in (list(numbered), [f"column_{number}" for number in numbered]):
        return []
    return [str(name) for name in names]


def as_array(source: Any, title: str) -> NDArray[Any]:
    """A NumPy array of at least one dimension, in which nothing has been turned into text."""
    if isinstance(source, np.ma.MaskedArray):
        if source.dtype.kind in "Mm" and source.ndim:
            return np.where(np.ma.getmaskarray(source), np.array("NaT", source.dtype), source.data)
        if np.ma.is_masked(source) and source.ndim:
            return np.where(np.ma.getmaskarray(source), np.array(None), source.data.astype(object))
        source = source.data
    if is_sparse(source):
        return _dense(source, title)
    _refuse_spark(source, title)
    if isinstance(source, Iterator):
        source = list(source)
    if hasattr(source, "detach"):  # a tensor that records gradients refuses to convert
        source = source.detach()
    source = fit_for_numpy(source)
    try:
        array = np.asarray(source)
        if isinstance(source, Sequence) and array.dtype.kind in "US":
            array = np.array(source, object)
    except Exception as error:  # each library has its own way to refuse
        if not isinstance(source, Sequence):
            raise InputError(f"{title} cannot be read as an array: {error}") from error
        array = np.fromiter(source, object, len(source))
    if array.ndim == 0:
        mend = "Give a list or an array with one value a row."
        if isinstance(source, str):
            mend = f"To use it as a column's name, also pass {option('data')}."
        kind = f"a {type(source).__name__}"
        what = kind if isinstance(source, Mapping | Set) else listing([source])
        raise InputError(f"{title} is {what}, not a column. {mend}")
    return array


def is_sparse(source: Any) -> bool:
    return library_of(source) == "scipy" and hasattr(source, "toarray")


def _dense(matrix: Any, title: str) -> NDArray[Any]:
    if math.prod(matrix.shape) > MAX_SPARSE_CELLS:
        raise InputError(
            f"{title} has shape {matrix.shape}, and the limit for a sparse matrix is "
            f"{MAX_SPARSE_CELLS:,} cells, zeros included. For sets, give each row's labels as "
            "a list: matrix.tolil().rows."
        )
    return np.asarray(matrix.toarray())


def _refuse_spark(source: Any, title: str) -> None:
    kind = type(source).__name__
    if library_of(source) == "pyspark" and kind in ("DataFrame", "Column", "Series"):
        raise InputError(
            f"{title} is a Spark {kind}. Pass the Spark frame as {option('data')}, and name its "
            "columns."
        )


def _note_origin(source: Any, origin: Origin) -> None:
    if library_of(index := getattr(source, "index", None)) == "pandas":
        origin.index = index
    if origin.name is None and isinstance(name := getattr(source, "name", None), str):
        origin.name = name or None


def _code(source: Any, origin: Origin) -> Coded:
    if isinstance(source, list | tuple) and not (source and is_sequence(source[0])):
        return code_objects(source)
    array = as_array(source, origin.title)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim > 2:
        raise InputError(
            f"{origin.title} has shape {array.shape}, but needs one label a row. {flattening()}"
        )
    if array.ndim > 1:
        raise InputError(
            f"{origin.title} has shape {array.shape}, but needs one label a row. Pass class "
            f"probabilities as {option('y_score')}; turn one-hot rows into labels with argmax."
        )
    return code_array(array)


def is_sequence(cell: Any) -> bool:
    return isinstance(cell, list | tuple) or bool(getattr(cell, "ndim", 0))


def _stacked(cells: NDArray[Any], origin: Origin) -> NDArray[Any]:
    """A matrix from a column whose cells are lists."""
    width = len(first := next(filter(is_sequence, cells)))
    gap = np.full(width, np.nan, _float_type(np.asarray(first[:1]).dtype))
    rows = []
    for row, cell in enumerate(cells):
        if not is_sequence(cell) and plain_label(cell, origin.title) is None:
            cell = gap
        if not is_sequence(cell) or len(cell) != width:
            raise InputError(
                f"{origin.title} holds {listing([cell])} at {origin.place(row)}, where the first "
                f"list has {width} numbers. Give every row the same length."
            )
        if np.ma.is_masked(cell):  # stacking drops masks
            cell = with_nan(cell) if cell.dtype.kind in "fiub" else cell.tolist()
        rows.append(cell)
    return as_array(rows, origin.title)


def _parsed(cells: NDArray[Any], origin: Origin) -> Floats:
    """Numbers from objects or text."""
    if cells.dtype.kind in "Mm":
        raise InputError(f"{origin.title} holds dates or durations. Convert them to numbers.")
    if (texts := number_texts(cells, origin)) is None:
        is_narrow = np.float32 in map(type, cells[:100]) and not any(
            isinstance(cell, float) and cell == cell for cell in cells
        )
        return cells.astype("f4" if is_narrow else "f8")
    return parse_numbers(origin, *code_objects(texts))


def number_texts(cells: NDArray[Any], origin: Origin) -> list[str | None] | None:
    """The cells as text to be parsed; None if they are all floats already."""
    items = cells.tolist()
    if set(map(type, items)) <= {float, np.float32, bool, type(None)}:
        return None
    return [None if (v := plain_label(item, origin.title)) is None else str(v) for item in items]
