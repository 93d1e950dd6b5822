"""A series in each row."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ushapelet.dataset import Dataset
from ushapelet.io.tables import names
from ushapelet.io.tables.cells import Kind, kind_of
from ushapelet.io.tables.dates import to_clock, to_dates
from ushapelet.io.tables.layouts.account import (
    Account,
    shared_unit,
    start_column,
    with_shared_stamps,
)
from ushapelet.io.tables.table import Table
from ushapelet.io.tables.timeline import Timeline
from ushapelet.io.tables.times import Times, row_times
from ushapelet.io.tables.words import label_array
from ushapelet.timebase import unit_seconds


def from_rows(account: Account) -> Dataset:
    table, roles = account.table, account.roles
    account.how.append("in rows")
    account.say("ids", roles.id)
    account.say("labels", roles.label)
    line = _header_timeline(account)
    others = [] if account.options.value_columns else roles.numeric()
    facts = start_column(line, table.rows)
    facts |= account.covariates({column: table.numbers(column).copy() for column in others})
    ids = None
    if roles.id is not None:
        ids = [name or f"row {row}" for row, name in enumerate(table.texts(roles.id), 1)]
    if roles.time and isinstance(days := account.times().values, pd.DatetimeIndex):
        clock = line.start[0] if line and isinstance(line.start, np.ndarray) else 0
        facts["start"] = days + pd.Timedelta(seconds=clock)
        ids = ids or list(days.astype(str))

    matrix = table.matrix(roles.values if line else _in_numbered_order(table, roles.values))
    if line is not None and line.positions is not None:
        matrix = line.place(list(matrix), by_column=True).T
    skipped = _columns_to_skip(table, matrix)
    data = Dataset.from_series(
        table.grid if skipped and table.grid is not None else matrix,
        ids=ids,
        labels=None if roles.label is None else label_array(table.texts(roles.label)),
        units=[shared_unit(account.channels(roles.values[:100])[1])],
        time=line.time if line else None,
        columns=facts,
    )
    data = replace(
        data, starts=data.starts + skipped, lengths=np.maximum(data.lengths - skipped, 0)
    )
    return with_shared_stamps(data, line)


def _in_numbered_order(table: Table, columns: list[int]) -> list[int]:
    """Sorting names as text leaves t1, t10, t2: the numbers say what the order is."""
    header = [table.header[column] for column in columns]
    if not names.are_sample_numbers(header):
        return columns
    stem = header[0].rstrip("0123456789")
    digits = [name.removeprefix(stem) for name in header]
    if stem.endswith("-") or not all(one.isdecimal() and len(one) < 10 for one in digits):
        return columns
    numbers = np.array(list(map(int, digits)))
    order = np.argsort(numbers)
    return [columns[i] for i in order] if (np.diff(numbers[order]) == 1).all() else columns


def _columns_to_skip(table: Table, matrix: np.ndarray) -> int:
    """A mapped file stays on disk: its series start after the label in each row."""
    grid = table.grid
    if not isinstance(grid, np.memmap) or not grid.flags.c_contiguous:
        return 0
    ends_together = np.shares_memory(matrix[0, -1:], grid[0, -1:])
    return grid.shape[1] - matrix.shape[1] if ends_together else 0


def _header_timeline(account: Account) -> Timeline | None:
    """The times of the samples, where the header gives them."""
    header = [account.table.header[column] for column in account.roles.values]
    if names.are_months(header):
        return Timeline(np.array([12]), np.zeros(1, dtype=int), unit_seconds("month"))
    if not names.are_times(header):
        return None
    account.how.append("time from the header")
    if kind_of(header[0]) is Kind.DATE:
        dates, _ = to_dates(pa.array(header), account.options.day_first, _in_header)
        return account.arrange(Times(dates))
    clock = Table([""], len(header), {0: to_clock(pa.array(header), _in_header)})
    return account.arrange(row_times(clock, (0,), account.options))


def _in_header(position: int) -> str:
    return "the header"
