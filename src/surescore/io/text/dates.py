"""The month of a date, from text. Typed dates reach this as ISO text."""

import calendar
import re
from collections.abc import Iterable
from functools import lru_cache

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.io.columns.coding import code_objects
from surescore.io.columns.column import LabelColumn
from surescore.io.columns.rowwise import looked_up
from surescore.messages import listing

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_TIME = re.compile(r"(?:T|,? +)[0-9]{1,2}(?::[0-9]{2}|$(?<=T..)).*")
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[0-9]{4})"
_CLEAR = [
    re.compile(rf"{_YEAR}([-/.])(?P<month>[0-9]{{1,2}})\2{_DAY}"),
    re.compile(rf"(?:[a-z]+,? )?{_DAY}\.?[-/ ]?(?P<month>[a-z]+)\.?,?[-/ ]?{_YEAR}"),
    re.compile(rf"(?:[a-z]+,? )?(?P<month>[a-z]+)\.?[-/ ]{_DAY},?[-/ ]{_YEAR}"),
]
_EITHER_WAY = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4})")
_SHORT_YEAR = re.compile(r"[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}")
_BLANKS = {"na", "n/a", "nat", "nan", "null", "none"}
_MEND = "Write dates as 2026-03-31, or give them a date type."


def months_of(column: LabelColumn) -> LabelColumn | None:
    """The column with "2026-03" for each date; None unless most of them are dates."""
    if isinstance(column.values, range):
        return None
    sample = [column.values[code] for code in column.used[:: len(column.used) // 50 + 1]]
    if not has_dates(sample):
        return None
    days = [_day_part(text) if isinstance(text, str) else None for text in column.values]
    known = {day for code in column.used if (day := days[code]) is not None} - _BLANKS
    if 2 * sum(map(_looks_like_a_date, known)) < len(known):
        return None
    if short := sorted(filter(_SHORT_YEAR.fullmatch, known)):
        raise InputError(
            f"{column.origin.title} holds dates such as {listing(short[:2])}, in which the year "
            f"cannot be told from the day or the month. {_MEND}"
        )
    months: dict[str | None, Label | None] = dict.fromkeys(_BLANKS)
    months.update({day: month for day in known if (month := _clear_month(day))})
    months.update(_either_way_months(known, column.origin.title).items())
    # What is no date, such as "unknown", stays a slice of its own.
    table, values = code_objects(list(map(months.get, days, column.values)))
    return LabelColumn(column.origin, looked_up(table, column.codes), values)


def has_dates(values: Iterable[Label | None]) -> bool:
    return any(_looks_like_a_date(_day_part(text)) for text in values if isinstance(text, str))


def day_or_text(text: str) -> str:
    """All that `months_of` needs of a text."""
    return day if _looks_like_a_date(day := _day_part(text)) else text


def _day_part(text: str) -> str:
    if text[10:11] in ("T", " ") and text[4] == "-" == text[7]:  # the usual case, and quickly
        return text[:10]
    return _TIME.sub("", text.strip()).lower()


@lru_cache(4096)
def _looks_like_a_date(day: str) -> bool:
    return bool(_clear_month(day) or _EITHER_WAY.fullmatch(day) or _SHORT_YEAR.fullmatch(day))


def _month(year: int, month: int, day: int) -> str | None:
    exists = year > 0 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    return f"{year:04}-{month:02}" if exists else None


def _clear_month(day: str) -> str | None:
    for spelling in _CLEAR:
        if parts := spelling.fullmatch(day):
            month = parts["month"]
            number = int(month) if month.isdigit() else _MONTHS.get(month, 0)
            if found := _month(int(parts["year"]), number, int(parts["day"])):
                return found
    return None


def _either_way_months(days: Iterable[str], title: str) -> dict[str, str | None]:
    """Dates such as 03/04/2026. One order of day and month must fit them all, and only one."""
    day_first, month_first = {}, {}
    for day in sorted(days):
        if parts := _EITHER_WAY.fullmatch(day):
            first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
            readings = _month(year, second, first), _month(year, first, second)
            if any(readings):
                day_first[day], month_first[day] = readings
    fitting = [months for months in (day_first, month_first) if all(months.values())]
    if len(fitting) == 1 or day_first == month_first:
        return fitting[0]
    unclear = [day for day in day_first if day_first[day] != month_first[day]]
    problem = "may give the day or the month first"
    if not fitting:
        unclear = [min(day for day in one if not one[day]) for one in (month_first, day_first)]
        problem = "give the day first in some rows and the month first in others"
    raise InputError(
        f"{title} holds dates such as {listing(unclear[:2])}, which {problem}. {_MEND}"
    )
