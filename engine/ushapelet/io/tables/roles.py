"""Decide a table's layout, and which columns are time, id, label and values."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ushapelet.errors import InputError
from ushapelet.io.options import NONE, ReadOptions
from ushapelet.io.problems import listed
from ushapelet.io.reading import ChoiceNeeded
from ushapelet.io.tables import guesses, names
from ushapelet.io.tables.header import examined_columns
from ushapelet.io.tables.table import Table, find_name
from ushapelet.io.tables.times import CALENDAR_PARTS

_SAMPLE_ROWS = 50_000
_SHORTEST_SERIES = 8
_ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)")


@dataclass
class Roles:
    """Columns by position. `time` may be several: a date and a time, or year, month and day."""

    layout: str = ""
    time: tuple[int, ...] = ()
    id: int | None = None
    label: int | None = None
    kind: int | None = None
    values: list[int] = field(default_factory=list)
    counters: list[int] = field(default_factory=list)
    unused: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_roles(table: Table, options: ReadOptions, stem: str) -> Roles:
    return _Finder(table, options, stem).find()


class _Finder:
    """Each step fills the roles that the options and the earlier steps left open."""

    def __init__(self, table: Table, options: ReadOptions, stem: str) -> None:
        self.table = table
        self.options = options
        self.stem = stem
        self.named = any(table.header)
        self.roles = roles = Roles(options.layout or "")
        roles.values = [find_name(table.names, name) for name in options.value_columns or ()]
        roles.id = self._given(options.id_column)
        roles.label = self._given(options.label_column)
        roles.kind = self._given(options.kind_column)
        time = self._given(options.time_column)
        roles.time = () if time is None else self._with_finer_parts(time)

    def find(self) -> Roles:
        roles, options = self.roles, self.options
        if options.time_column is None:
            roles.time = self._time()
        if options.label_column is None:
            roles.label = next(filter(self._is_named_label, self._free()), None)
        roles.counters = [column for column in self._free()[:3] if self._is_counter(column)]
        roles.layout = roles.layout or self._layout()
        if roles.layout == "long":
            self._long_roles()
        elif roles.layout == "rows":
            self._row_roles()
        taken = self._taken()
        rest = [column for column in range(self.table.width) if column not in taken]
        roles.unused = [column for column in rest if not self._is_values(column)]
        roles.values = roles.values or sorted(set(rest) - set(roles.unused))
        if not roles.values:
            raise InputError(
                f"It has no column of values, only {listed(self.table.names)}. If it is a table "
                'of labels, give it together with the series; else set "separator" or '
                '"value_columns".'
            )
        return roles

    def _given(self, name: str | None) -> int | None:
        return None if name in (None, NONE) else find_name(self.table.names, str(name))

    def _taken(self) -> set[int | None]:
        roles = self.roles
        return {*roles.time, *roles.counters, *roles.values, roles.id, roles.label, roles.kind}

    def _free(self, kind: type | None = None) -> list[int]:
        taken = self._taken()
        free = [column for column in examined_columns(self.table.width) if column not in taken]
        return [column for column in free if kind is None or self.table.holds(column, kind)]

    def _is_values(self, column: int) -> bool:
        return self.table.holds(column, np.ndarray)

    def _is_named_label(self, column: int) -> bool:
        name, cells = self.table.header[column], self.table[column]
        if not isinstance(cells, np.ndarray):
            return isinstance(cells, pd.Categorical) and names.names_label(name)
        others = [self.table.header[other] for other in self._free(np.ndarray) if other != column]
        beside_samples = name.lower() == "y" and names.are_sample_numbers(others)
        return (names.names_label(name) or beside_samples) and guesses.has_few_values(cells)

    def _is_counter(self, column: int) -> bool:
        name, cells = self.table.header[column], self.table[column]
        if not self.named or not isinstance(cells, np.ndarray) or self.table.width == 1:
            return False
        if names.names_counter(name):
            sure = len(name) != 1 and "index" not in name.lower()
            return guesses.is_whole(cells) and (sure or guesses.runs_one_way(cells))
        return (
            column == 0
            and self.table.rows > 5
            and guesses.is_counter(cells)
            and (len(self._free(np.ndarray)) > 1)
        )

    def _time(self) -> tuple[int, ...]:
        table = self.table
        for kind in (pd.DatetimeIndex, pd.TimedeltaIndex):
            if found := self._free(kind):
                # A date of birth or of export stays the same from row to row.
                best = max(
                    found, key=lambda i: 2 * table[i][:1000].nunique() // min(table.rows, 1000)
                )
                days = [i for i in self._free(np.ndarray) if table.header[i].lower() == "date"]
                return self._with_finer_parts(
                    days[0] if days and kind is pd.TimedeltaIndex else best
                )
        if table.width == 1 or self.roles.layout == "rows":
            return ()
        numeric = self._free(np.ndarray)
        if not self.named:
            return (0,) if 0 in numeric and self._starts_with_time() else ()
        if names.are_sample_numbers([table.header[i] for i in numeric][1:-1]):
            numeric = [i for i in numeric if not re.search(r"\d", table.header[i])]
        for column in numeric:
            if len(parts := self._with_finer_parts(column)) > 1:
                return parts
        found = [i for i in self._free() if names.names_time(table.header[i])]
        found = [i for i in found if i in numeric or table.holds(i, pd.Categorical)]
        found += [i for i in numeric if names.may_name_time(table.header[i]) and self._ticks(i)]
        found += [i for i in numeric[:1] if i == 0 and table.header[0] and self._starts_with_time()]
        return tuple(found[:1])

    def _ticks(self, column: int) -> bool:
        """Whether a column with a vague name, such as "t" or "day", behaves as time does."""
        numbers = self.table.numbers(column)[:_SAMPLE_ROWS]
        if len(self._free(np.ndarray)) < 2:
            return False
        distinct = np.unique(numbers[~np.isnan(numbers)])
        steps = np.diff(numbers)
        one_way = (steps >= 0).all() or (steps <= 0).all()
        leads = (
            column <= 2 and len(self.table.header[column]) > 1 or self.table.header[column] == "t"
        )
        return len(distinct) > 1 and (
            (one_way and leads) or ((one_way or leads) and guesses.is_evenly_spaced(distinct))
        )

    def _starts_with_time(self) -> bool:
        table = self.table
        if table.rows < 6 or not self._is_values(1):
            return False
        first, second = table.numbers(0), table.numbers(1)
        if not guesses.is_evenly_spaced(first):
            steps = np.diff(first[:_SAMPLE_ROWS])
            tall = table.rows >= 50 and table.width < _SHORTEST_SERIES and not self.named
            return tall and bool((steps > 0).all()) and not guesses.runs_one_way(second)
        if np.allclose(np.diff(first[:6]), np.diff(second[:6])):
            return False
        tall = table.rows > 4 * table.width and table.width <= 2 * _SHORTEST_SERIES
        if self.named:
            return not guesses.is_counter(first) and not names.are_sample_numbers(table.header[1:])
        return tall or self.roles.layout == "columns" or not guesses.is_whole(first)

    def _with_finer_parts(self, column: int) -> tuple[int, ...]:
        table = self.table
        called = {" ".join(names.words(table.header[i])): i for i in self._free(np.ndarray)}
        name = " ".join(names.words(table.header[column]))
        if name == "year":
            parts = [column]
            while len(parts) < len(CALENDAR_PARTS) and CALENDAR_PARTS[len(parts)] in called:
                parts.append(called[CALENDAR_PARTS[len(parts)]])
            return tuple(parts)
        cells = table[column]
        if name == "date" or (isinstance(cells, pd.DatetimeIndex) and cells[:1000].is_normalized):
            finer = [i for i in self._free(pd.TimedeltaIndex) if i != column]
            finer += [called["hour"]] if "hour" in called else []
            return (column, *finer[:1])
        return (column,)

    def _layout(self) -> str:
        table, roles = self.table, self.roles
        numeric = [table.header[i] for i in roles.values or self._free(np.ndarray)]
        if self.options.as_channels and not self._keys():
            return "columns"
        if names.are_times(numeric):
            return "rows"
        counts_samples = names.are_sample_numbers(numeric)
        if roles.kind is not None or (roles.time and self._keys()):
            return "long"
        if roles.time:
            described = (
                roles.label is not None or roles.id is not None or self._free(pd.Categorical)
            )
            return (
                "rows"
                if counts_samples and described and len(numeric) >= _SHORTEST_SERIES
                else "columns"
            )
        if len(numeric) < _SHORTEST_SERIES and self._keys() and (self.named or len(numeric) == 1):
            if not counts_samples:
                return "long"
        if len(numeric) == 1:
            return "columns"
        if not self.named or counts_samples or roles.id is not None:
            return "rows"
        described = roles.label is not None or self._free(pd.Categorical)
        many = len(numeric) >= (2 * _SHORTEST_SERIES if table.rows > 100 else 4)
        return "rows" if table.width > table.rows or (described and many) else "columns"

    def _keys(self) -> list[int]:
        """The free columns that could tell the series of a long table apart, likeliest first."""
        table, roles = self.table, self.roles
        if roles.id is not None:
            return [roles.id] if self._repeats(roles.id) else []
        if self.options.id_column == NONE:
            return []
        text = [column for column in self._free(pd.Categorical) if self._repeats(column)]
        keys = [column for column in text if names.names_id(table.header[column])]
        keys.sort(key=lambda column: names.names_kind(table.header[column]))
        if not roles.time:
            return keys or (text if len(self._free(np.ndarray)) == 1 else [])
        if not self._clashes([]):
            # Series that follow each other in time are still series, if the name says so.
            return [key for key in keys if len(table.groups(key)[1]) > 1]
        whole = [i for i in self._free(np.ndarray) if guesses.is_whole(table.numbers(i)[:1000])]
        whole = whole[:3] if len(self._free(np.ndarray)) > 1 else []
        others = [*(i for i in text if i not in keys), *filter(self._repeats, whole)]
        others += [roles.label] if roles.label is not None and not keys else []
        kinds = [i for i in text if names.names_kind(table.header[i])]
        half = self._clashes([]) / 2
        return keys + [
            column
            for column in sorted(others, key=lambda column: column in kinds)
            if self._clashes([column]) < (half if column not in text else 2 * half)
            and (half > min(table.rows, _SAMPLE_ROWS) / 10 or column in text)
        ]

    def _repeats(self, column: int) -> bool:
        cells = self.table[column]
        distinct = len(cells.categories if isinstance(cells, pd.Categorical) else pd.unique(cells))
        return 0 < distinct <= self.table.rows / 2

    def _clashes(self, keys: list[int]) -> int:
        """How many of some rows repeat another's time and keys."""
        rows = self.table.rows
        chosen: slice | np.ndarray = slice(None)
        if rows > _SAMPLE_ROWS:
            spread = np.random.default_rng(0).integers(rows, size=_SAMPLE_ROWS // 2)
            chosen = np.union1d(np.arange(_SAMPLE_ROWS // 2), spread)
        cells = {i: self.table[i][chosen] for i in (*self.roles.time, *keys)}
        return int(pd.DataFrame(cells).duplicated().sum())

    def _long_roles(self) -> None:
        table, roles, options = self.table, self.roles, self.options
        if roles.id is None and options.id_column is None:
            keys = self._keys() or self._free(pd.Categorical)
            if not keys and roles.kind is None:
                raise ChoiceNeeded(
                    'The long layout needs a column that names the series. Set "id_column".',
                    "id_column",
                    table.names[:_SAMPLE_ROWS],
                )
            roles.id = keys[0] if keys else None
        ids = [] if roles.id is None else [roles.id]
        if not roles.time and options.time_column is None:
            roles.time = tuple(i for i in roles.counters if table.header[i] and self._repeats(i))[
                :1
            ]
        if roles.kind is None and options.kind_column is None:
            named = [i for i in self._free() if names.names_kind(table.header[i])]
            named = [
                i
                for i in named
                if not self._is_values(i) or guesses.has_few_values(table.numbers(i))
            ]
            if not roles.time:
                roles.kind = next((i for i in named if not self._is_values(i)), None)
            elif clashes := self._clashes(ids):
                others = [*named, *filter(self._repeats, self._free(pd.Categorical))]
                roles.kind = next(
                    (i for i in others if self._clashes([*ids, i]) < clashes / 4), None
                )

    def _row_roles(self) -> None:
        table, roles, options = self.table, self.roles, self.options
        text = self._free(pd.Categorical)
        if roles.id is None and options.id_column is None:
            named = [i for i in text if names.names_id(table.header[i])]
            distinct = [i for i in text if len(table.groups(i)[1]) == table.rows]
            roles.id = next(
                iter([i for i in named if i in distinct] + named + distinct + roles.counters), None
            )
        if roles.label is None and options.label_column is None:
            text = self._free(pd.Categorical)
            roles.label = next((i for i in text if len(table.groups(i)[1]) < table.rows), None)
        if roles.values:
            return
        if self.named:
            self._set_aside_odd_names()
            if not all(name.isdigit() or not name for name in table.header):
                return
        self._edge_roles()
        if (
            self._free(np.ndarray)
            and table.width < min(_SHORTEST_SERIES, table.rows / 4)
            and not options.layout
        ):
            roles.notes.append(
                "Each row was read as a series, and the rows are very short. If each column is a "
                'series, set "layout" to "columns".'
            )

    def _set_aside_odd_names(self) -> None:
        """In "age, t1, t2, t3...", only the numbered columns are samples."""
        table = self.table
        taken = self._taken()
        numeric = [i for i in range(table.width) if i not in taken and self._is_values(i)]
        shapes = [re.sub(r"[-\d.]+", "0", table.header[i]) for i in numeric]
        usual = shapes[len(shapes) // 2] if shapes else ""
        samples = [i for i, shape in zip(numeric, shapes, strict=True) if shape == usual]
        if (
            "0" in usual
            and len(samples) >= max(3, 0.6 * len(numeric))
            and len(samples) < len(numeric)
        ):
            self.roles.values = samples

    def _edge_roles(self) -> None:
        """Labels and ids among the numbers: first in a row, or last."""
        table, roles, options = self.table, self.roles, self.options
        for side in (1, 1, -1):
            numeric = self._free(np.ndarray)[::side]
            if len(numeric) < 3 or options.label_column == NONE or roles.values:
                return
            edge = numeric[0]
            role = guesses.edge_role(table.numbers(edge), table.matrix(numeric[1:12]))
            if (
                edge == 0
                and _ARCHIVE_NAME.fullmatch(self.stem)
                and guesses.is_whole(table.numbers(0))
            ):
                role = "label"
            if role == "id" and side == 1 and roles.id is None and options.id_column is None:
                roles.id = edge
            elif roles.label is not None:
                return
            elif role == "label" and (side == 1 or np.ptp(table.numbers(edge))):
                roles.label = edge
            elif role == "doubtful" and edge == 0:
                roles.notes.append(
                    "Column 1 holds a few whole numbers, like the columns after it, and was read "
                    'as signal. If it holds labels, set "label_column" to 1.'
                )
                return
