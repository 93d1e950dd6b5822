"""Find the columns that give each row's time."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd

from ushapelet.io.tables import names
from ushapelet.io.tables.roles import guesses
from ushapelet.io.tables.roles.assignment import SHORTEST_SERIES, Roles
from ushapelet.io.tables.table import Table
from ushapelet.io.tables.times import CALENDAR_PARTS, CLOCK_PARTS

_SAMPLE_ROWS = 1000
_DAYS = re.compile(r"-?\d{1,5} days?")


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
        if (
            header[column].lower() in ("year", "date")
            and (parts := with_finer_parts(roles, column))[1:]
        ):
            return parts
    found = [i for i in sorted([*numeric, *roles.text()]) if names.names_time(header[i])]
    found = found or [i for i in numeric if names.may_name_time(header[i]) and _ticks(roles, i)]
    if not found and 0 in numeric and header[0] and _starts_with_time(roles):
        return (0,)
    return tuple(found[:1])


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
    """A year with its month and day, or a date with its time of day."""
    table = roles.table
    called = {" ".join(names.words(table.header[i])): i for i in roles.numeric()}
    name = " ".join(names.words(table.header[column]))
    if name == "year":
        parts = [column]
        days = [i for i in called.values() if names.names_day_of_year(table.header[i])]
        days += [i for key, i in called.items() if key == "day" and table.numbers(i).max() > 31]
        if days and not {"month", "day"} <= called.keys():
            return (
                column,
                days[0],
                *(called[p] for p in takewhile(called.__contains__, CLOCK_PARTS)),
            )
        while len(parts) < len(CALENDAR_PARTS) and CALENDAR_PARTS[len(parts)] in called:
            parts.append(called[CALENDAR_PARTS[len(parts)]])
        return tuple(parts)
    cells = table[column]
    is_day = (
        cells[:_SAMPLE_ROWS].is_normalized
        if isinstance(cells, pd.DatetimeIndex)
        else name == "date"
    )
    finer = [other for other in roles.free(pd.TimedeltaIndex) if other != column]
    finer.sort(key=lambda other: abs(other - column - 0.25))
    finer += [called["hour"]] if "hour" in called else []
    return (column, *finer[:1]) if is_day else (column,)


def _ticks(roles: Roles, column: int) -> bool:
    """Whether a column with a vague name, such as "t" or "day", behaves as time does."""
    name, numbers = roles.table.header[column], roles.table.numbers(column)
    if len(roles.numeric()) < 2:
        return False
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
