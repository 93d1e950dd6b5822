"""The time of each row, from the one or several columns that give it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ushapelet.errors import InputError
from ushapelet.io.options import ReadOptions
from ushapelet.io.tables import names
from ushapelet.io.tables.cells import Kind, kind_of
from ushapelet.io.tables.table import Table
from ushapelet.timebase import unit_seconds

_DAY = 86_400
# Unix times from 1980 to 2100, and spreadsheet day numbers from 1927 to 2119.
_UNIX = (3.2e8, 4.1e9)
_SERIAL = (10_000, 80_000)
_INTERVALS = (1, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600)
_SERIAL_OF_1970 = 25_569
_DIGIT_DATES = [("%Y%m%d%H%M%S"[: 2 * parts], 100 ** (parts - 1)) for parts in range(2, 7)]


@dataclass(frozen=True)
class Times:
    """Timestamps, or numbers of which each is `seconds` long (None where the unit is unknown)."""

    values: pd.DatetimeIndex | np.ndarray
    seconds: float | None = None
    unit: str | None = None


def row_times(
    table: Table, columns: tuple[int, ...], options: ReadOptions, runs: np.ndarray | None = None
) -> Times:
    """`runs` number the sets of rows that each follow one clock, such as those of a series."""
    first, name = table[columns[0]], table.header[columns[0]]
    if isinstance(first, pd.Categorical) and kind_of(str(first[0])) is Kind.TEXT:
        raise InputError(
            f"The time column {table.title(columns[0])} holds text that is not a date. Write it "
            'like 2024-01-31 14:30, or set "time_column" to "none".'
        )
    parts: dict[str, Any] = {
        names.calendar_part(table.header[i], shorthand=True) or "": table[i] for i in columns[1:]
    }
    if isinstance(first, pd.TimedeltaIndex):
        return Times(
            _past_midnight(first.total_seconds().to_numpy() + _seconds(parts, table.rows), runs),
            1.0,
        )
    if isinstance(first, pd.DatetimeIndex):
        times = Times(first)
    elif parts and names.calendar_part(name) == "year":
        times = Times(_dates(table, table.numbers(columns[0]), parts))
    else:
        stated = names.time_unit(table.units.get(columns[0], "")) or names.time_unit(name)
        stated = stated or ("day" if names.calendar_part(name) == "day of year" else None)
        times = _from_numbers(table.numbers(columns[0]), name, options.time_unit, stated)
    if not parts:
        return times
    if isinstance(times.values, pd.DatetimeIndex):
        return Times(
            times.values + np.round(_seconds(parts, table.rows) * 1e6).astype("timedelta64[us]")
        )
    return Times(times.values * (times.seconds or _DAY) + _seconds(parts, table.rows), 1.0)


def _seconds(parts: dict[str, Any], rows: int) -> np.ndarray:
    """The sum of the parts that lie within a day."""
    total = np.zeros(rows)
    for part, cells in parts.items():
        if isinstance(cells, pd.TimedeltaIndex):
            total += cells.total_seconds().to_numpy()
        elif part in ("hour", "minute", "second", "ms"):
            total += cells * unit_seconds(part)
    return total


def _dates(table: Table, years: np.ndarray, parts: dict[str, Any]) -> pd.DatetimeIndex:
    """From a month and day, a quarter, an ISO week or a day of the year."""
    months = parts.get("month", 3 * parts.get("quarter", 1) - 2)
    days = parts.get("day", 1) if "month" in parts else 4 if "week" in parts else 1
    named = pd.DataFrame({"year": years, "month": months, "day": days})
    dates = pd.DatetimeIndex(pd.to_datetime(named, errors="coerce"))
    if "week" in parts:  # the first holds 4 January
        dates += pd.to_timedelta(7 * (parts["week"] - 1) - dates.day_of_week, unit="D")
    elif "month" not in parts and "quarter" not in parts:
        days = parts["day of year" if "day of year" in parts else "day"]
        valid = (days >= 1) & (days < 366 + dates.is_leap_year)
        dates += pd.to_timedelta(np.where(valid, days - 1, np.nan), unit="D").round("ms")
    if dates.hasnans:
        raise InputError(
            f"In {table.place(int(dates.isna().argmax()))}, the year, month and day make no "
            "date. Correct the row."
        )
    return dates


def _past_midnight(seconds: np.ndarray, runs: np.ndarray | None) -> np.ndarray:
    """Times of day, counted on where the clock passes midnight between two rows of a run."""
    runs = np.zeros(len(seconds), np.int8) if runs is None else runs
    steps = pd.Series(seconds).groupby(runs).diff()
    known = steps.dropna()
    if known.empty or np.nanmax(seconds) > _DAY:
        return seconds
    if max((known >= 0).mean(), (known <= 0).mean()) < 0.75:
        return seconds
    way = 1 if (known > 0).sum() >= (known < 0).sum() else -1
    days = way * (way * steps < -_DAY / 2).groupby(runs).cumsum()
    return seconds + _DAY * (days - days.groupby(runs).transform("min")).to_numpy()


def _from_numbers(numbers: np.ndarray, name: str, given: str | None, stated: str | None) -> Times:
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if np.isinf([low, high]).any():
        raise InputError("The time column holds an infinite value. Correct it.")
    whole = not (np.nan_to_num(numbers[:10_000]) % 1).any()
    unit = given or stated
    seconds = unit_seconds(unit) if unit else None
    dated = any(word in ("date", "datum", "datetime", "fecha") for word in names.words(name))
    if whole and low >= 1000 and high <= 2200 and (dated or seconds == unit_seconds("year")):
        stamps = _from_digits(numbers, "%Y")
        if stamps is not None:
            return Times(stamps)
    # 202012 followed by 202101 is no count of elapsed time.
    monthly = seconds == unit_seconds("month") or names.names_month(name)
    monthly = monthly or (not unit and 89 in np.diff(np.unique(numbers[:10_000])))
    if whole and not given and (monthly or names.may_name_time(name)):
        for form, scale in _DIGIT_DATES:
            fits = low >= 1800 * scale and high < 2101 * scale and (dated or monthly or scale > 1e2)
            if fits and (stamps := _from_digits(numbers, form)) is not None:
                return Times(stamps)
    for scale in [seconds] if seconds else [1, 1e-3, 1e-6, 1e-9]:
        if scale <= 1 and _UNIX[0] < low * scale and high * scale < _UNIX[1]:
            return Times(_from_unix(numbers * (scale * 1e6)).tz_localize("UTC"))
    if not unit and _SERIAL[0] < low and high < _SERIAL[1] and (dated or _steps_in_days(numbers)):
        # A day number holds its time to about a microsecond, so whole milliseconds were meant.
        return Times(_from_unix(np.round((numbers - _SERIAL_OF_1970) * _DAY * 1e3) * 1e3))
    if not unit and not whole and (names.names_time(name) or name.lower() == "t"):
        return Times(numbers, 1.0, "s")
    return Times(numbers, seconds, unit)


def _steps_in_days(numbers: np.ndarray) -> bool:
    """Whether the usual step, such as 0.0416667, is a logger's interval as a share of a day."""
    steps = np.diff(np.unique(numbers[:10_000]))
    return len(steps) > 0 and bool(np.isclose(np.median(steps) * _DAY, _INTERVALS, 1e-3).any())


def _from_digits(numbers: np.ndarray, form: str) -> pd.DatetimeIndex | None:
    codes, distinct = pd.factorize(numbers)
    stamps = pd.to_datetime(distinct.astype(np.int64).astype(str), format=form, errors="coerce")
    return None if stamps.hasnans else stamps.take(codes, fill_value=pd.NaT)


def _from_unix(microseconds: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.round(microseconds).astype("datetime64[us]"))
