"""The series of pandas, Polars and Arrow, in their own encodings.

No library is imported to recognise its objects: whoever holds one has imported it already.
"""

import sys
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surescore.io.columns.coding import Coded, code_array, code_objects
from surescore.io.columns.column import Origin


def library_of(source: Any) -> str:
    return type(source).__module__.partition(".")[0]


def plain_array(source: Any) -> NDArray[Any] | None:
    """A column of numbers or of dates without a time zone, if NumPy holds it exactly."""
    library = library_of(source)
    if library == "polars":
        dtype = source.dtype
        is_plain = dtype.is_numeric() or (
            dtype.is_temporal() and not getattr(dtype, "time_zone", 0)
        )
        is_plain = is_plain and not _is_128_bits(source) and not source.null_count()
    elif library == "pyarrow":
        is_plain = sys.modules["pyarrow"].types.is_primitive(source.type)
        is_plain = is_plain and not source.null_count and not getattr(source.type, "tz", None)
    else:
        is_plain = isinstance(source, np.ndarray) and not np.ma.is_masked(source)
    if not is_plain:
        return None
    array = np.asarray(source)
    return array if array.ndim == 1 and array.dtype.kind in "iufM" else None


def _is_128_bits(series: Any) -> bool:
    """Polars cannot hand such integers to NumPy."""
    return str(getattr(series, "dtype", "")).endswith("Int128")


def _arrow_decoded(array: Any) -> Any:
    """An Arrow array without its run-end encoding, and with `bool8` as booleans."""
    type_ = getattr(array, "type", None)
    if hasattr(type_, "run_end_type"):
        return _arrow_decoded(import_module("pyarrow.compute").run_end_decode(array))
    if getattr(type_, "extension_name", "") == "arrow.bool8":
        return array.cast("int8").cast("bool")
    return array


def own_coding(source: Any, origin: Origin) -> Coded | None:
    """The frame library's dictionary encoding, which beats making a Python object a row."""
    library = library_of(source)
    if library == "pandas" and hasattr(type(source), "factorize"):
        return _pandas_coding(source, origin)
    if library == "polars" and hasattr(source, "dtype"):
        return _polars_coding(source, origin)
    if library == "pyarrow" and hasattr(source, "dictionary_encode"):
        return _arrow_coding(source, origin)
    return None


def _pandas_coding(series: Any, origin: Origin) -> Coded | None:
    if isinstance(series.dtype, np.dtype):
        return None
    array = getattr(series, "array", series)
    if hasattr(series.dtype, "pyarrow_dtype"):
        return _arrow_coding(array.__arrow_array__(), origin)
    if hasattr(array, "categories"):
        codes, values = array.codes, array.categories.tolist()
        origin.typing, origin.levels = "category", values if array.ordered else ()
    else:
        codes, distinct = array.factorize()
        values = distinct.tolist()
    shifted = codes.astype(np.uint8 if len(values) < 255 else np.intp)
    shifted += 1  # missing is -1
    return shifted, [None, *values]


def _polars_coding(series: Any, origin: Origin) -> Coded | None:
    polars = sys.modules["polars"]
    if getattr(series.dtype, "time_zone", None):  # NumPy would get UTC, not the local date
        series = series.dt.to_string()
    if series.dtype == polars.Enum:
        values = origin.levels = series.dtype.categories.to_list()
    elif series.dtype in (polars.String, polars.Categorical):
        values = series.unique().drop_nulls().cast(polars.String).to_list()
    else:  # with nulls NumPy would get floats, which cannot hold every integer
        return code_objects(series.to_list()) if series.null_count() else None
    origin.typing = "plain" if series.dtype == polars.String else "category"
    codes = series.cast(polars.Enum(values)).to_physical()
    if series.null_count():
        codes = codes.cast(polars.Int64).fill_null(len(values))
    return codes.to_numpy(), [*values, None]


def _arrow_coding(array: Any, origin: Origin) -> Coded:
    array, types = _arrow_decoded(array), sys.modules["pyarrow"].types
    if types.is_nested(array.type):
        raise TypeError
    if types.is_primitive(array.type) and not (array.null_count or getattr(array.type, "tz", 0)):
        return code_array(np.asarray(array))
    try:
        coded = array.dictionary_encode()
    except NotImplementedError:  # such as UUIDs and narrow decimals
        return code_objects(array.to_pylist())
    coded = coded.combine_chunks() if hasattr(coded, "chunks") else coded
    values = coded.dictionary.to_pylist()
    if types.is_dictionary(array.type):
        origin.typing, origin.levels = "category", values if array.type.ordered else ()
    return coded.indices.cast("int64").fill_null(len(values)).to_numpy(), [*values, None]


def fit_for_numpy(source: Any) -> Any:
    """The source, without any encoding that NumPy would refuse or misread."""
    library = library_of(source)
    if library == "polars" and _is_128_bits(source):
        return np.array(source.to_list(), object)
    if library == "polars" and "Struct(" in str(getattr(source, "dtype", "")):
        return np.fromiter(source.to_list(), object)  # NumPy would get the fields without names
    return _arrow_decoded(source) if library == "pyarrow" else source
