"""Keep further columns of time out of the signal."""

import re

import numpy as np
import pandas as pd

from ushapelet.io.problems import listed
from ushapelet.io.reading import ChoiceNeeded
from ushapelet.io.tables import names
from ushapelet.io.tables.roles import guesses
from ushapelet.io.tables.roles.assignment import Roles
from ushapelet.io.tables.table import Column, Table
from ushapelet.timebase import unit_seconds

_SAMPLE_ROWS = 2000


def set_aside_other_times(roles: Roles) -> None:
    table = roles.table
    twins = {time: [i for i in roles.free() if _is_twin(table, time, i)] for time in roles.time}
    roles.unused += sorted({column for found in twins.values() for column in found})
    roles.unused += [column for column in roles.numeric() if _restates_time(roles, column)]
    for time, found in twins.items():
        if found:
            _keep_own_values(roles, time, sorted([time, *found]))


def _stem(name: str) -> list[str]:
    """What "time", "time.1" and "Time B" share, or "t1" and "t2"."""
    parts = names.words(re.sub(r"\d+", " ", name))
    return [part for part in parts if names.names_time(part) or part == "t"]


def _ticks(cells: Column) -> np.ndarray:
    """The first times, as numbers."""
    head = cells[:_SAMPLE_ROWS]
    if isinstance(head, np.ndarray):
        return head
    return np.asarray((head - head.min()).total_seconds())


def _is_twin(table: Table, time: int, column: int) -> bool:
    """Whether a column is named and written as the time column is, and runs as time does."""
    stem, cells = _stem(table.header[time]), table[column]
    if not stem or stem != _stem(table.header[column]) or isinstance(cells, pd.Categorical):
        return False
    if not table.holds(time, type(cells)):
        return False
    if table.header[time] == table.header[column]:
        return True
    ticks = _ticks(cells)
    ticks = ticks[~np.isnan(ticks)]
    if stem == ["t"]:
        # Beside "t", "T" and "T1" are temperatures.
        same_case = table.header[time][0] == table.header[column][0]
        return same_case and guesses.is_evenly_spaced(ticks)
    return len(ticks) > 2 and bool((np.diff(ticks) > 0).all())


def _restates_time(roles: Roles, column: int) -> bool:
    table = roles.table
    name, time = table.header[column], table[roles.time[0]]
    dated = isinstance(time, pd.DatetimeIndex) or len(roles.time) > 1
    if dated and names.calendar_part(name):
        return guesses.is_whole(table.numbers(column)[:_SAMPLE_ROWS])
    unit = table.units.get(column) or names.split_unit(name)[1]
    if not names.may_name_time(name) or name == "T" or (unit and not unit_seconds(unit)):
        return False
    steps = np.diff(_ticks(table[column]))
    if len(steps) < 2 or isinstance(time, pd.Categorical):
        return False
    sure = names.names_time(name) or names.words(name) == ["epoch"]
    if (sure and (steps > 0).all()) or (steps.min() > 0 and steps.max() < 1.15 * steps.min()):
        return True
    usual = np.diff(_ticks(time))
    ratios = steps[usual != 0] / usual[usual != 0]
    middle = np.median(ratios) if len(ratios) else 0
    return bool(middle > 0 and (abs(ratios / middle - 1) < 0.05).mean() >= 0.8)


def _keep_own_values(roles: Roles, time: int, clocks: list[int]) -> None:
    """In "time, a, time, b", each column of values has the times that stand beside it."""
    table = roles.table
    numeric = [column for column in roles.rest() if table.holds(column, np.ndarray)]
    values = np.array(sorted([*roles.values, *numeric]))
    places = np.searchsorted(clocks, values)
    if set(places) == set(range(1, len(clocks) + 1)):
        places -= 1
    elif set(places) != set(range(len(clocks))):
        return
    same = [pd.Index(table[clock]).equals(pd.Index(table[time])) for clock in clocks]
    foreign = [int(value) for value, place in zip(values, places, strict=True) if not same[place]]
    if not foreign:
        return
    if roles.options.time_column is None and set(foreign) & set(roles.values or foreign):
        titles = [table.names[clock] for clock in clocks]
        raise ChoiceNeeded(
            f"The columns have times of their own, which differ: {listed(titles)}. Set "
            '"time_column" to one, to read the values beside it.',
            "time_column",
            titles,
        )
    if not roles.values:
        roles.unused += foreign
        roles.notes.append(
            f"Left out for having other times: {listed(table.names[i] for i in foreign)}."
        )
    _drop_padding(table, [time, *(roles.values or set(values.tolist()) - set(foreign))])


def _drop_padding(table: Table, columns: list[int]) -> None:
    """Drop the last rows, which only longer columns than these fill."""
    filled = np.flatnonzero(np.any([~pd.isna(table[column]) for column in columns], axis=0))
    if len(filled):
        table.rows = rows = int(filled[-1]) + 1
        table.columns = {column: cells[:rows] for column, cells in table.columns.items()}
        table.grid = None if table.grid is None else table.grid[:rows]
