"""The role of each column, as far as it is known."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ushapelet.io.options import ReadOptions
from ushapelet.io.tables.header import examined_columns
from ushapelet.io.tables.table import Table

SHORTEST_SERIES = 8


@dataclass
class Roles:
    """Columns by position.

    time      one column, or a date and a time, or year, month, day and so on
    sub_ids   tell apart the series of one id, as a trial does those of a subject
    restarts  where nothing names the series: whether each row begins another
    counters  number the rows
    unused    hold text, or numbers that are not signal
    """

    table: Table
    options: ReadOptions
    layout: str = ""
    time: tuple[int, ...] = ()
    id: int | None = None
    sub_ids: list[int] = field(default_factory=list)
    restarts: np.ndarray | None = None
    label: int | None = None
    kind: int | None = None
    values: list[int] = field(default_factory=list)
    counters: list[int] = field(default_factory=list)
    unused: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def named(self) -> bool:
        return any(self.table.header)

    def rest(self) -> list[int]:
        """Every column without a role."""
        taken = self._taken()
        return [column for column in range(self.table.width) if column not in taken]

    def free(self, kind: type | None = None) -> list[int]:
        """The columns without a role that could be given one."""
        taken = self._taken()
        free = [column for column in examined_columns(self.table.width) if column not in taken]
        return [column for column in free if kind is None or self.table.holds(column, kind)]

    def numeric(self) -> list[int]:
        return self.free(np.ndarray)

    def text(self) -> list[int]:
        return self.free(pd.Categorical)

    def _taken(self) -> set[int | None]:
        single = (self.id, self.label, self.kind)
        return {*self.time, *self.sub_ids, *self.counters, *self.values, *self.unused, *single}
