"""Find the columns that give each row's time."""

import re
from itertools import product

import numpy as np
import pandas as pd

from ushapelet.io.tables import names
from ushapelet.io.tables.roles import guesses
from ushapelet.io.tables.roles.assignment import SHORTEST_SERIES, Roles
from ushapelet.io.tables.table import Table
from ushapelet.timebase import unit_seconds

_SAMPLE_ROWS = 1000
_DAYS = re.compile(r"-?\d{1,5} days?")
# The parts of a time that may follow each part, the likeliest first.
_FINER = {
    "year": ("month", "day of year", "day", "week", "quarter"),
    "month": ("day",),
    "day of year": ("hour",),
    "day": ("hour",),
    "hour": ("minute",),
    "minute": ("second",),
    "second": ("ms",),
}
_HIGHEST = {"quarter": 4, "month": 12, "week": 53, "day": 31, "hour": 24, "minute": 60}
_HIGHEST |= {"second": 61, "ms": 1000}


def find_time(roles: Roles) -> tuple[int, ...]:
    table, header, numeric = roles.table, roles.table.header, roles.numeric()
    if dates := roles.free(pd.DatetimeIndex):
        # A date of birth or of export stays the same from row to row.
        best = max(dates, key=lambda column: min(3, len(set(table[column][:_SAMPLE_ROWS]))))
        return with_finer_parts(roles, best)
    if clocks := roles.free(pd.TimedeltaIndex):
        days = [column for column in numeric if header[column].lower() == "date"]
        return with_finer_parts(roles, (days or clocks)[0])
    if table.width == 1 or roles.layout == "rows":
        return ()
    if not roles.named:
        return (0,) if 0 in numeric and _starts_with_time(roles) else ()
    if names.are_sample_numbers([header[column] for column in numeric][1:-1]):
        numeric = [column for column in numeric if not re.search(r"\d", header[column])]
    for column in numeric:
        coarse = names.calendar_part(header[column]) == "year" or header[column].lower() == "date"
        if coarse and (parts := with_finer_parts(roles, column))[1:]:
            return parts
    found = [i for i in sorted([*numeric, *roles.text()]) if names.names_time(header[i])]
    found = found or [i for i in numeric if names.may_name_time(header[i]) and _ticks(roles, i)]
    if not found and 0 in numeric and header[0] and _starts_with_time(roles):
        return (0,)
    return with_finer_parts(roles, found[0]) if found else ()


def read_whole_days(table: Table) -> None:
    """pandas writes elapsed times as "0 days", "1 days" where all are whole days."""
    for column, cells in table.columns.items():
        name = table.header[column]
        if not isinstance(cells, pd.Categorical) or not len(cells.categories):
            continue
        index = column == 0 and not name and len(cells.categories) == table.rows
        if (index or names.may_name_time(name)) and all(map(_DAYS.fullmatch, cells.categories)):
            days = [float(text.split()[0]) for text in cells.categories]
            table.columns[column] = pd.to_timedelta(np.array([*days, np.nan])[cells.codes], "D")


def with_finer_parts(roles: Roles, column: int) -> tuple[int, ...]:
    """A year with its month and day, a date with its time of day, an hour with its minute."""
    table = roles.table
    cells, name = table[column], table.header[column]
    part = names.calendar_part(name) if isinstance(cells, np.ndarray) else "second"
    if isinstance(cells, pd.DatetimeIndex):
        part = "day" if cells[:_SAMPLE_ROWS].is_normalized else "second"
    elif isinstance(cells, np.ndarray) and names.words(name) == ["date"]:
        part = "day"
    if part == "month":  # without a year, its days make no date
        return (column,)
    parts = [column]
    while finer := _next_part(roles, parts, part):
        part = finer[0]
        parts.append(finer[1])
    return tuple(parts)


def _next_part(roles: Roles, parts: list[int], last: str | None) -> tuple[str, int] | None:
    table, header = roles.table, roles.table.header
    free = [column for column in roles.free() if column not in parts]
    if len(free) < 2 and not roles.values:  # in "year, doy", the day is what was measured
        return None
    clocks = [column for column in free if table.holds(column, pd.TimedeltaIndex)]
    if clocks and last in ("day", "day of year"):
        clock = min(clocks, key=lambda column: abs(column - parts[-1] - 0.25))
        if not header[clock] or names.may_name_time(header[clock]) or _repeat(table, parts):
            return "second", clock
    for part, column in product(_FINER.get(last or "", ()), free):
        if names.calendar_part(header[column], shorthand=column == parts[-1] + 1) != part:
            continue
        if part == "month":
            _number_months(table, column)
        if not table.holds(column, np.ndarray):
            continue
        highest = np.fmax.reduce(table.numbers(column))
        within = highest <= _HIGHEST.get(part, 366)
        if not names.calendar_part(header[column]):
            fits = within and (last, part) != ("year", "day") and _repeat(table, parts)
        elif part == "day":
            fits = last == "month" or highest > 31
        else:
            fits = within or part in ("month", "day of year")  # a wrong date is pointed out
        if fits:
            return part, column
    return None


def _repeat(table: Table, columns: list[int]) -> bool:
    """Whether many rows share their times, so that a finer part is wanted."""
    times = pd.DataFrame({column: table[column][:_SAMPLE_ROWS] for column in columns})
    return bool(times.duplicated().mean() > 0.4)


def _number_months(table: Table, column: int) -> None:
    cells = table[column]
    if isinstance(cells, pd.Categorical):
        months = list(map(names.month_number, cells.categories))
        if all(months):
            table.columns[column] = np.array([*months, None], float)[cells.codes]


def _ticks(roles: Roles, column: int) -> bool:
    """Whether a column with a vague name, such as "t" or "day", behaves as time does."""
    name, numbers = roles.table.header[column], roles.table.numbers(column)
    unit = roles.table.units.get(column) or names.split_unit(name)[1]
    if len(roles.numeric()) < 2 or (unit and not unit_seconds(unit)):
        return False
    if names.words(name) in (["t"], ["ts"]) and name[0] == "T":  # it may be a temperature
        return guesses.is_evenly_spaced(pd.unique(numbers))
    leads = column <= 2 or name == "t"
    steps = np.diff(numbers[:_SAMPLE_ROWS])
    if steps.any() and ((steps >= 0).all() or (steps <= 0).all()):
        return leads or guesses.is_evenly_spaced(pd.unique(numbers))
    if leads and guesses.runs_one_way(numbers):
        return True
    # In shuffled rows of several series, the times recur about equally often.
    counts = pd.Series(numbers).value_counts().sort_index()
    recur = name == "t" or counts.median() >= 0.9 * counts.max()
    return leads and recur and guesses.is_evenly_spaced(counts.index.to_numpy())


def _starts_with_time(roles: Roles) -> bool:
    """Whether the first column, whatever its name, runs as time does."""
    table = roles.table
    if table.rows < 6 or not table.holds(1, np.ndarray):
        return False
    first, second = table.numbers(0), table.numbers(1)
    if not guesses.is_evenly_spaced(first):
        tall = table.rows >= 50 and table.width < SHORTEST_SERIES and not roles.named
        return tall and bool((np.diff(first) > 0).all()) and not guesses.runs_one_way(second)
    if np.allclose(np.diff(first[:6]), np.diff(second[:6])):
        return False
    if roles.named:
        return not guesses.is_counter(first) and not names.are_sample_numbers(table.header[1:])
    tall = table.rows > 4 * table.width and table.width <= 2 * SHORTEST_SERIES
    return tall or roles.layout == "columns" or not guesses.is_whole(first)
