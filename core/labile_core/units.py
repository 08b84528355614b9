"""Simulated time, in whole milliseconds, and the numbers and durations that people type."""

import math
import numbers
import re
from datetime import timedelta

from labile_core.errors import LabileError, quote, unknown

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
YEAR = 365 * DAY
LONGEST_RUN = 100 * YEAR
NEVER = 2**62

Duration = str | timedelta

UNITS = {
    spelling: size
    for size, spellings in {
        1: "ms msec millisecond milliseconds",
        SECOND: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        7 * DAY: "w wk week weeks",
        30 * DAY: "mo month months",
        YEAR: "y yr year years",
    }.items()
    for spelling in spellings.split()
}

_HUGE = 1e30  # Beyond every limit, and short of where a conversion overflows.
_DIGITS = r"(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:e[+-]?\d+)?"
_AMOUNT = re.compile(rf"\s*({_DIGITS})\s*([a-z]+)\s*")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def number(value: object, what: str, low: float, high: float) -> float:
    """Read a finite number, or its text, that must lie in [low, high]."""
    if isinstance(value, str):
        result = _read_digits(value, what)
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        result = math.inf if isinstance(value, int) and abs(value) > _HUGE else float(value)
    else:
        result = math.nan
    if not low <= result <= high:
        shown = value if isinstance(value, numbers.Real) and abs(result) < _HUGE else quote(value)
        raise LabileError(f"{what} must be a number from {low:.10g} to {high:.10g}, not {shown}.")
    return result + 0.0  # No negative zero.


def whole_number(value: object, what: str, low: int, high: int) -> int:
    """Read a number that must be whole and lie in [low, high]."""
    result = number(value, what, low, high)
    if not result.is_integer():
        raise LabileError(f"{what} must be a whole number, not {result:g}.")
    return int(result)


def seed(value: object) -> int:
    """Check a seed."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) >> 64:
        raise LabileError(f"The seed must be a whole number from 0 up, not {quote(value)}.")
    return int(value)


def _read_digits(text: str, what: str) -> float:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if _GROUPED.fullmatch(text):
        raise LabileError(
            f"{what} {text!r} is ambiguous: write {text.replace(',', '')} "
            f"or {text.replace(',', '.')}."
        )
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def duration(value: object, what: str, *, signed: bool = False) -> int:
    """Read a timedelta, or text such as `6h`, `1,5 hours` or `1h 30min`, as milliseconds."""
    if isinstance(value, timedelta):
        total = value / timedelta(milliseconds=1)
    elif isinstance(value, str):
        total = _read_duration(value, what)
    else:
        raise _not_a_duration(value, what)
    if total < 0 and not signed:
        raise LabileError(f"{what} cannot be negative, but it is {quote(value)}.")
    if not abs(total) <= LONGEST_RUN:
        raise LabileError(f"{what} cannot exceed {LONGEST_RUN // YEAR} years: {quote(value)}.")
    return round(total)


def _read_duration(value: str, what: str) -> float:
    text = value.strip().casefold().replace("\N{MINUS SIGN}", "-")
    sign = -1 if text.startswith("-") else 1
    text = text.removeprefix("-" if sign < 0 else "+")
    if not 0 < len(text) <= 100 or _AMOUNT.sub("", text):
        raise _not_a_duration(value, what)
    total = 0.0
    for amount, unit in _AMOUNT.findall(text):
        if unit not in UNITS:
            raise unknown("unit of time", unit, ["ms", "s", "min", "hours", "days", "weeks"])
        total += _read_digits(amount, what) * UNITS[unit]
    return sign * total


def _not_a_duration(value: object, what: str) -> LabileError:
    return LabileError(
        f"{what} must be a number with a unit, such as '30s', '10min', '6h' or '7d', "
        f"not {quote(value)}."
    )


def time_of_day(value: object) -> int:
    """Read `HH:MM` as milliseconds after midnight."""
    match = re.fullmatch(r"\s*([01]?\d|2[0-3]):([0-5]\d)\s*", str(value))
    if not match:
        raise LabileError(f"The start must be a time of day such as '09:00', not {quote(value)}.")
    return int(match[1]) * HOUR + int(match[2]) * MINUTE


def write_duration(ms: int) -> str:
    """Write a duration exactly, in the largest unit that divides it."""
    for unit in ("d", "h", "min", "s"):
        if ms and ms % UNITS[unit] == 0:
            return f"{ms // UNITS[unit]}{unit}"
    return f"{ms}ms"


def say_duration(ms: float) -> str:
    """Round a duration for a sentence: `4 h 40 min`, `2 d 3 h`."""
    if abs(ms) < SECOND:
        return f"{ms:.0f} ms" if ms else "0 min"
    if ms < 0:
        return "-" + say_duration(-ms)
    if ms < MINUTE:
        return f"{ms / SECOND:.3g} s"
    large, small = ("d", "h") if ms >= 2 * DAY else ("h", "min")
    many, few = divmod(int(ms / UNITS[small] + 0.5), UNITS[large] // UNITS[small])
    return " ".join(f"{count} {unit}" for count, unit in ((many, large), (few, small)) if count)


def say_ago(ms: float) -> str:
    """Say how long ago something was."""
    return "just now" if ms < SECOND else f"{say_duration(ms)} ago"


def say_clock(ms_since_first_midnight: int) -> str:
    """Name a moment as the subject's clock shows it: `Day 2, 10:20`."""
    day, rest = divmod(ms_since_first_midnight, DAY)
    return f"Day {day + 1}, {say_time_of_day(rest)}"


def say_time_of_day(ms_since_midnight: int) -> str:
    return f"{ms_since_midnight // HOUR:02}:{ms_since_midnight % HOUR // MINUTE:02}"
