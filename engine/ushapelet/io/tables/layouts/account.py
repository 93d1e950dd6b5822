"""What every layout needs from a table, and the account of how it was read."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ushapelet.dataset import DESCRIPTIVE_COLUMNS, Dataset
from ushapelet.errors import InputError
from ushapelet.io.options import LAYOUTS, NONE, TIME_UNITS, ReadOptions
from ushapelet.io.problems import listed
from ushapelet.io.reading import Reading
from ushapelet.io.tables import names
from ushapelet.io.tables.calendar import arrange
from ushapelet.io.tables.header import examined_columns
from ushapelet.io.tables.roles import Roles
from ushapelet.io.tables.timeline import Timeline
from ushapelet.io.tables.times import Times, row_times
from ushapelet.io.tables.words import label_array

ALL_MISSING = "Every value is missing. Check that it is the right file."
_MOST_LISTED_COLUMNS = 500


class Account:
    def __init__(self, roles: Roles, stem: str) -> None:
        self.roles = roles
        self.stem = stem
        self.table = table = roles.table
        self.options = roles.options
        self.how: list[str] = []
        self.notes = list(roles.notes)
        self.resolved: dict[str, Any] = {"layout": roles.layout, **table.resolved}
        self.choices: dict[str, list[Any]] = {"layout": list(LAYOUTS)}

        narrow = table.width <= _MOST_LISTED_COLUMNS
        offered = range(table.width) if narrow else examined_columns(table.width)
        found = {"label": roles.label, "time": next(iter(roles.time), None)}
        found = found if roles.layout == "columns" else {"id": roles.id, **found}
        found |= {"kind": roles.kind} if roles.layout == "long" else {}
        for role, column in found.items():
            self.choices[f"{role}_column"] = [NONE, *(table.names[i] for i in offered)]
            self.resolved[f"{role}_column"] = None if column is None else table.names[column]
        if roles.layout != "rows" and narrow:
            numeric = [column for column in offered if table.holds(column, np.ndarray)]
            self.choices["value_columns"] = [table.names[column] for column in numeric]

    def reading(self, data: Dataset) -> Reading:
        table = self.table
        unused = [table.names[i] for i in self.roles.unused if self._has_content(i)]
        return Reading(
            data,
            (*self.how, *([f"{listed(unused, 3)} not used"] if unused else []), *table.how),
            (*table.notes, *self.notes),
            table.preview,
            ReadOptions.from_mapping(self.resolved | self.options.to_dict()),
            self.choices | table.choices,
        )

    def say(self, what: str, *columns: int | None) -> None:
        if titles := [self.table.title(column) for column in columns if column is not None]:
            self.how.append(f"{what} from {' and '.join(titles)}")

    def channels(self, columns: list[int]) -> tuple[list[str], list[str]]:
        """The name and the unit of each column."""
        full = [self.table.names[column] for column in columns]
        short, units = zip(*map(names.split_unit, full), strict=True)
        stated = [self.table.units.get(i) or unit for i, unit in zip(columns, units, strict=True)]
        return list(short) if len(set(short)) == len(full) else full, stated

    def value_columns(self) -> list[int]:
        """The columns of values, without those that hold none."""
        table, values = self.table, self.roles.values
        empty = {i for i in values if np.isnan(table.numbers(i)[0]) and not self._has_content(i)}
        if len(empty) == len(values):
            raise InputError(ALL_MISSING)
        if named := [table.names[column] for column in sorted(empty) if table.header[column]]:
            self.notes.append(f"Left out for holding no values: {listed(named)}.")
        return [column for column in values if column not in empty]

    def covariates(self, facts: dict[int, np.ndarray]) -> dict[str, np.ndarray]:
        """By name, the columns that hold a number for each series."""
        titles = [self.table.names[column] for column in facts]
        if titles:
            self.how.append(f"{listed(titles, 3)} kept beside the series")
        titles = [
            f"{title} (column)" if title in DESCRIPTIVE_COLUMNS else title for title in titles
        ]
        return dict(zip(titles, facts.values(), strict=True))

    def times(self, runs: np.ndarray | None = None) -> Times:
        table, columns = self.table, self.roles.time
        times = row_times(table, columns, self.options, runs)
        missing = pd.isna(times.values)
        if missing.any():
            raise InputError(
                f"In {table.place(int(missing.argmax()))}, {table.title(columns[0])} gives no "
                'time. Fill it in, delete the row, or set "time_column" to "none".'
            )
        self.say("time", *columns)
        self.how[-1] += f", in {times.unit}" if times.unit else ""
        if isinstance(times.values, pd.DatetimeIndex):
            self.choices["timezone"] = []
        elif not table.holds(columns[0], pd.TimedeltaIndex):
            self.choices["time_unit"] = list(dict.fromkeys([*TIME_UNITS, times.unit or "s"]))
            self.resolved["time_unit"] = times.unit
        for column in set(columns) - {
            *self.roles.values,
            self.roles.label,
            self.roles.id,
            self.roles.kind,
        }:
            table.columns.pop(column, None)
        return times

    def arrange(self, times: Times, series: np.ndarray | None = None) -> Timeline:
        line = arrange(times, series, self.options.timezone)
        self.notes += line.notes
        return line

    def with_row_labels(self, data: Dataset, line: Timeline, series: np.ndarray) -> Dataset:
        """A label for each series or, where it changes within one, an event at each change."""
        if self.roles.label is None:
            return data
        codes, distinct = self.table.groups(self.roles.label)
        symbols = np.array([*distinct, None], dtype=object)
        known = codes >= 0
        each = np.full(len(data), -1)
        each[series[known]] = codes[known]
        if (each[series[known]] == codes[known]).all() and (known.mean() > 0.5 or len(data) > 1):
            self.say("labels", self.roles.label)
            table = data.table.copy()
            table.insert(1, "label", label_array(symbols[each]))
            return replace(data, table=table)
        self.say("annotations", self.roles.label)
        placed = line.place([codes])[:, 0]
        rows = np.flatnonzero(~np.isnan(placed))
        marks = placed[rows].astype(int)
        owners = np.searchsorted(data.starts, rows, side="right") - 1
        changes = (np.diff(marks, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
        changes &= marks >= 0
        events = {"series": owners, "sample": rows - data.starts[owners], "symbol": symbols[marks]}
        return replace(data, events=pd.DataFrame({k: v[changes] for k, v in events.items()}))

    def _has_content(self, column: int) -> bool:
        return not pd.isna(self.table[column]).all()


def start_column(line: Timeline | None, count: int) -> dict[str, Any]:
    if line is None or line.start is None:
        return {}
    return {"start": line.start.repeat(count // len(line.start))}


def with_shared_stamps(data: Dataset, line: Timeline | None) -> Dataset:
    """For series that all have the one timeline."""
    if line is None or line.stamps is None:
        return data
    return replace(data, stamps=np.tile(line.stamps, len(data)))


def shared_unit(units: list[str]) -> str:
    return units[0] if len(set(units)) == 1 else ""
