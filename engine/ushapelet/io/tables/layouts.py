"""Build the series of a table: from its rows, from its columns, or from its long form."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.labels import label_array
from ushapelet.io.options import LAYOUTS, NONE, TIME_UNITS, ReadOptions
from ushapelet.io.problems import listed, quoted
from ushapelet.io.reading import Reading
from ushapelet.io.tables import names
from ushapelet.io.tables.cells import Kind, kind_of
from ushapelet.io.tables.dates import to_clock, to_dates
from ushapelet.io.tables.header import examined_columns
from ushapelet.io.tables.roles import find_roles
from ushapelet.io.tables.table import Table
from ushapelet.io.tables.timeline import Timeline, arrange, in_row_order
from ushapelet.io.tables.times import Times, row_times

_MOST_LISTED_COLUMNS = 500


def read_series(table: Table, options: ReadOptions, stem: str, one_series: bool = False) -> Reading:
    """`one_series` makes columns the channels of one recording, unless the options say not."""
    return _Builder(table, options, stem, one_series).build()


class _Builder:
    def __init__(self, table: Table, options: ReadOptions, stem: str, one_series: bool) -> None:
        self.table = table
        self.options = options
        self.stem = stem
        self.as_channels = one_series if options.as_channels is None else options.as_channels
        self.roles = find_roles(table, options, stem)
        self.how: list[str] = []
        self.notes = [*table.notes, *self.roles.notes]
        self.resolved: dict[str, Any] = {"layout": self.roles.layout, **table.resolved}
        self.choices: dict[str, list[Any]] = {"layout": list(LAYOUTS)}

    def build(self) -> Reading:
        table, roles = self.table, self.roles
        data = {"rows": self._rows, "columns": self._columns, "long": self._long}[roles.layout]()
        if not data.lengths.any():
            raise InputError("Every value is missing. Check that it is the right file.")
        offered = (
            range(table.width)
            if table.width <= _MOST_LISTED_COLUMNS
            else examined_columns(table.width)
        )
        columns = [table.names[column] for column in offered]
        found = {"id": roles.id, "label": roles.label, "time": next(iter(roles.time), None)}
        found |= {"kind": roles.kind} if roles.layout == "long" else {}
        if roles.layout == "columns":
            del found["id"]
        for role, column in found.items():
            self.choices[f"{role}_column"] = [NONE, *columns]
            self.resolved[f"{role}_column"] = None if column is None else table.names[column]
        if roles.layout != "rows" and table.width <= _MOST_LISTED_COLUMNS:
            self.choices["value_columns"] = [
                n for i, n in enumerate(columns) if table.holds(i, np.ndarray)
            ]
        if unused := [table.names[i] for i in roles.unused if self._has_content(i)]:
            self.how.append(f"{listed(unused, 3)} not used")
        resolved = {name: value for name, value in self.resolved.items() if value is not None}
        return Reading(
            data,
            (*self.how, *table.how),
            tuple(self.notes),
            table.preview,
            ReadOptions.from_mapping(resolved | self.options.to_dict()),
            self.choices | table.choices,
        )

    def _has_content(self, column: int) -> bool:
        return not pd.isna(self.table[column]).all()

    def _say(self, what: str, column: int | None) -> None:
        if column is not None:
            self.how.append(f"{what} from {self.table.title(column)}")

    def _name_and_unit(self, column: int) -> tuple[str, str]:
        name, unit = names.split_unit(self.table.names[column])
        return name, self.table.units.get(column) or unit

    def _value_columns(self) -> list[int]:
        """The columns of values, without those that hold none."""
        table, values = self.table, self.roles.values
        empty = [i for i in values if np.isnan(table.numbers(i)[0]) and not self._has_content(i)]
        if named := [table.names[i] for i in empty if table.header[i]]:
            self.notes.append(f"Left out for holding no values: {listed(named)}.")
        if len(empty) == len(values):
            raise InputError("Every value is missing. Check that it is the right file.")
        return sorted(set(values) - set(empty), key=values.index) if empty else values

    def _texts(self, column: int) -> np.ndarray:
        codes, distinct = self.table.groups(column)
        return np.array([*distinct, None], dtype=object)[codes]

    def _times(self) -> Times:
        table, columns = self.table, self.roles.time
        times = row_times(table, columns, self.options)
        missing = pd.isna(times.values)
        if missing.any():
            raise InputError(
                f"In {table.place(int(missing.argmax()))}, {table.title(columns[0])} gives no "
                'time. Fill it in, delete the row, or set "time_column" to "none".'
            )
        unit = f", in {times.unit}" if times.unit else ""
        self.how.append(f"time from {' and '.join(map(table.title, columns))}{unit}")
        if isinstance(times.values, pd.DatetimeIndex):
            self.choices["timezone"] = []
        elif table.holds(columns[0], np.ndarray):
            self.choices["time_unit"] = list(dict.fromkeys([*TIME_UNITS, times.unit or "s"]))
            self.resolved["time_unit"] = times.unit
        return times

    def _arrange(self, times: Times, series: np.ndarray | None = None) -> Timeline:
        line = arrange(times, series, self.options.timezone)
        self.notes += line.notes
        return line

    def _rows(self) -> Dataset:
        table, roles = self.table, self.roles
        self.how.append("in rows")
        self._say("ids", roles.id)
        self._say("labels", roles.label)
        matrix = table.matrix(roles.values)
        facts: dict[str, Any] = {}
        line = self._header_timeline()
        if line is not None:
            matrix = line.place(matrix.T).T
            facts = _start_column(line, table.rows)
        ids = None if roles.id is None else self._texts(roles.id)
        if roles.time:
            times = self._times()
            if isinstance(times.values, pd.DatetimeIndex):
                clock = line.start[0] if line and isinstance(line.start, np.ndarray) else 0
                facts["start"] = times.values + pd.Timedelta(seconds=clock)
                ids = times.values.astype(str) if ids is None else ids
        taken = {*roles.values, *roles.time, *roles.counters, roles.id, roles.label}
        if not self.options.value_columns:
            for column in set(examined_columns(table.width)) - taken - set(roles.unused):
                name = table.names[column]
                facts[
                    f"{name} (column)"
                    if name in ("start", "source", "offset", "id", "label")
                    else name
                ] = table[column]
                self.how.append(f"{quoted(name)} describes each series")
        if ids is not None:
            ids = [f"row {row}" if name is None else name for row, name in enumerate(ids, 1)]
        described = {
            "ids": ids,
            "labels": None if roles.label is None else label_array(self._texts(roles.label)),
            "units": [_shared({self._name_and_unit(i)[1] for i in roles.values[:100]})],
            "time": line.time if line else None,
            "columns": facts,
        }
        if (
            isinstance(matrix, np.memmap)
            and table.grid is not None
            and table.grid.flags.c_contiguous
        ):
            # The series point past the label column of a mapped file, which stays on disk.
            data = Dataset.from_series(table.grid, **described)
            lengths = np.clip(data.lengths - roles.values[0], 0, len(roles.values))
            if np.shares_memory(matrix[:1], table.grid[:1]) and roles.values[-1] == table.width - 1:
                return replace(data, starts=data.starts + roles.values[0], lengths=lengths)
        data = Dataset.from_series(matrix, **described)
        if line is not None and line.stamps is not None:
            return replace(data, stamps=np.tile(line.stamps, table.rows))
        return data

    def _header_timeline(self) -> Timeline | None:
        """The times of the samples, where the header gives them."""
        header = [self.table.header[column] for column in self.roles.values]
        if not names.are_times(header):
            return None
        cells = pa.array(header)
        self.how.append("time from the header")
        if kind_of(header[0]) is Kind.DATE:
            return self._arrange(
                Times(to_dates(cells, self.options.day_first, lambda _: "the header")[0])
            )
        clock = Table([""], len(header), {0: to_clock(cells, lambda _: "the header")})
        return self._arrange(row_times(clock, (0,), self.options))

    def _columns(self) -> Dataset:
        table, roles = self.table, self.roles
        values = self._value_columns()
        several = len(values) > 1
        together = self.as_channels or not several
        self.how.append(
            "in one column"
            if not several
            else "one channel per column"
            if together
            else "in columns"
        )
        if several:
            self.choices["as_channels"] = [False, True]
            self.resolved["as_channels"] = together
        plain = Timeline(np.array([table.rows]), np.zeros(1, dtype=int))
        line = self._arrange(self._times()) if roles.time else plain
        matrix = line.place(table.matrix(values))
        channels, units = zip(*map(self._name_and_unit, values), strict=True)
        if together:
            named = all(table.header[column] for column in values)
            lone_name = named and not several and not self.as_channels
            data = Dataset.from_series(
                matrix[np.newaxis] if not roles.time else [matrix],
                ids=[table.names[values[0]] if lone_name else self.stem],
                channels=_distinct(channels, [table.names[i] for i in values]) if named else None,
                units=units,
                time=line.time,
                columns=_start_column(line, 1),
            )
        else:
            facts = _start_column(line, len(values)) | (
                {"unit": units} if len(set(units)) > 1 else {}
            )
            data = Dataset.from_series(
                matrix.T,
                ids=[table.names[column] for column in values],
                units=[_shared(set(units))],
                time=line.time,
                columns=facts,
            )
        stamps = None if line.stamps is None else np.tile(line.stamps, len(data))
        data = replace(data, stamps=stamps)
        if roles.label is None:
            return data
        marks = self._with_row_labels(data.take([0]), line, np.zeros(table.rows, dtype=np.int8))
        if len(data) == 1:
            return marks
        if marks.events is None:
            self.how[-1] = f"{table.title(roles.label)}, which never changes, not used"
            return data
        return replace(data, events=marks.take([0] * len(data)).events)

    def _with_row_labels(self, data: Dataset, line: Timeline, series: np.ndarray) -> Dataset:
        """A label for each series or, where it changes within one, an event at each change."""
        assert self.roles.label is not None
        codes, distinct = self.table.groups(self.roles.label)
        symbols = np.array([*distinct, None], dtype=object)
        known = codes >= 0
        each = np.full(len(data), -1)
        each[series[known]] = codes[known]
        if (each[series[known]] == codes[known]).all() and (known.mean() > 0.5 or len(data) > 1):
            self._say("labels", self.roles.label)
            table = data.table.copy()
            table.insert(1, "label", label_array(symbols[each]))
            return replace(data, table=table)
        self._say("annotations", self.roles.label)
        placed = np.nan_to_num(line.place(codes.astype(float)), nan=-2).astype(int)
        rows = np.flatnonzero(placed > -2)
        owners = np.searchsorted(data.starts, rows, side="right") - 1
        changed = (np.diff(placed[rows], prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
        changed &= placed[rows] >= 0
        rows, owners = rows[changed], owners[changed]
        events = {
            "series": owners,
            "sample": rows - data.starts[owners],
            "symbol": symbols[placed[rows]],
        }
        return replace(data, events=pd.DataFrame(events))

    def _codes(self, column: int | None) -> tuple[np.ndarray, list[str]]:
        if column is None:
            return np.zeros(self.table.rows, dtype=np.int8), [self.stem]
        codes, distinct = self.table.groups(column)
        if codes.min() < 0:
            raise InputError(
                f"In {self.table.place(int(codes.argmin()))}, {self.table.title(column)} is "
                "empty, so the row belongs nowhere. Fill it in, or delete the row."
            )
        return codes, distinct

    def _long(self) -> Dataset:
        table, roles = self.table, self.roles
        self.how.append("in long form")
        self._say("ids", roles.id)
        self._say("channels", roles.kind)
        values = self._value_columns()
        series, ids = self._codes(roles.id)
        times = self._times() if roles.time else None
        matrix = table.matrix(values)
        channels, units = map(list, zip(*map(self._name_and_unit, values), strict=True))
        channels = _distinct(channels, [table.names[column] for column in values])
        owners, moments = series, None
        if roles.kind is not None:
            kinds, kind_names = self._codes(roles.kind)
            moments, rows = _moments(series, kinds, times)
            limits.require_at_most(
                len(rows) * len(kind_names) * len(values), limits.MAX_TABLE_CELLS, "cells"
            )
            spread = np.full((len(rows), len(kind_names), len(values)), np.nan)
            spread[moments, kinds] = matrix
            matrix, owners = spread.reshape(len(rows), -1), series[rows]
            times = times and replace(times, values=times.values[rows])
            channels = [f"{k} {c}" if len(values) > 1 else k for k in kind_names for c in channels]
            units = units * len(kind_names)
        line = self._arrange(times, owners) if times else in_row_order(owners)
        whole = Dataset.from_series(
            [line.place(matrix)], ids=[self.stem], channels=channels, units=units
        )
        data = replace(
            whole,
            starts=np.cumsum(line.lengths) - line.lengths,
            lengths=line.lengths.astype(np.int64),
            table=pd.DataFrame({"id": ids, **_start_column(line, len(ids))}),
            time=line.time,
            stamps=line.stamps,
        )
        if roles.label is None or roles.label == roles.id:
            return data
        if moments is not None:
            line = replace(
                line, positions=moments if line.positions is None else line.positions[moments]
            )
        return self._with_row_labels(data, line, series)


def _moments(
    series: np.ndarray, kinds: np.ndarray, times: Times | None
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of different kinds at one time share a moment: each row's moment, and a row of each."""
    keys = pd.DataFrame({"series": series, "time": 0 if times is None else times.values})
    keys["repeat"] = (
        keys.assign(kind=kinds).groupby(["series", "time", "kind"], sort=False).cumcount()
    )
    moments = keys.groupby(["series", "time", "repeat"], sort=False).ngroup().to_numpy()
    rows = np.empty(moments.max() + 1, dtype=np.int64)
    rows[moments] = np.arange(len(moments))
    return moments, rows


def _start_column(line: Timeline, count: int) -> dict[str, Any]:
    return {} if line.start is None else {"start": line.start.repeat(count // len(line.start))}


def _shared(units: set[str]) -> str:
    return units.pop() if len(units) == 1 else ""


def _distinct(short: Any, full: list[str]) -> list[str]:
    return list(short) if len(set(short)) == len(full) else full
