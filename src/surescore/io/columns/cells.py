"""One cell of any library's type, as a built-in value."""

import datetime
import enum
import math
import numbers
import uuid
from typing import Any

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.messages import listing


def plain_label(value: Any, title: str) -> Label | None:
    """A cell as a built-in value; None if it is missing."""
    if type(value) is str:
        return value if value.strip() else None
    if type(value) in (int, bool, float):
        return value if value == value else None
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, enum.Enum):
        return plain_label(value.value, title)
    if isinstance(value, bytes):
        return plain_label(value.decode(errors="backslashreplace"), title)
    if isinstance(value, str | datetime.date | datetime.time | datetime.timedelta | uuid.UUID):
        return plain_label(str(value), title)
    if isinstance(value, numbers.Integral):
        return int(value)
    if is_decimal(value):
        return _decimal_label(value)
    if isinstance(value, numbers.Real):
        return float(value) if value == value else None
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        return plain_label(value.item(), title)
    if type(value).__name__ in ("Interval", "Period"):
        return str(value)
    raise InputError(
        f"{title} holds {listing([value])}, of type {type(value).__name__}. "
        "Give one text, number or boolean a row."
    )


def is_decimal(value: Any) -> bool:
    return type(value).__name__ == "Decimal"


def _decimal_label(value: Any) -> Label | None:
    """Decimals that differ stay different: one that no float holds is an integer or its digits."""
    if value.is_nan():
        return None
    if math.isinf(number := float(value)):
        return number
    if value == int(value):
        return int(value)
    return number if type(value)(repr(number)) == value else f"{value:f}".rstrip("0")
