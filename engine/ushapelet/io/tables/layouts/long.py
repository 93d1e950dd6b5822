"""Long form: a row for each sample, with the id of its series."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.tables.layouts.account import Account, start_column
from ushapelet.io.tables.timeline import in_row_order
from ushapelet.io.tables.times import Times

_FIRST_ROWS = 1 << 14


def from_long(account: Account) -> Dataset:
    table, roles = account.table, account.roles
    account.how.append("in long form")
    account.say("ids", roles.id, *roles.sub_ids)
    account.say("channels", roles.kind)
    series, ids = _series(account)
    values = account.value_columns()
    facts = _facts(account, values, series, len(ids))
    values = [column for column in values if column not in facts]
    columns = [table.numbers(column) for column in values]
    channels, units = account.channels(values)

    owners, moments = series, None
    if roles.kind is None:
        times = account.times(series) if roles.time else None
    else:
        kinds, kind_names = _codes(account, roles.kind)
        runs = series.astype(np.int64) * len(kind_names) + kinds
        times = account.times(runs) if roles.time else None
        del runs
        moments, rows = _moments(series, kinds, times)
        cells = len(rows) * len(kind_names) * len(values)
        limits.require_at_most(cells, limits.MAX_TABLE_CELLS, "cells")
        spread = np.full((len(kind_names), len(values), len(rows)), np.nan)
        for position, column in enumerate(columns):
            spread[kinds, position, moments] = column
        columns, owners = list(spread.reshape(-1, len(rows))), series[rows]
        times = times and replace(times, values=times.values[rows])
        channels = [f"{k} {c}" if len(values) > 1 else k for k in kind_names for c in channels]
        units = units * len(kind_names)
    line = account.arrange(times, owners) if times else in_row_order(owners)
    del times

    whole = Dataset.from_series(
        [line.place(columns)], ids=[account.stem], channels=channels, units=units, time=line.time
    )
    data = replace(
        whole,
        starts=np.cumsum(line.lengths) - line.lengths,
        lengths=line.lengths.astype(np.int64),
        table=pd.DataFrame(
            {"id": ids, **start_column(line, len(ids)), **account.covariates(facts)}
        ),
        stamps=line.stamps,
    )
    if moments is not None:
        line = replace(
            line, positions=moments if line.positions is None else line.positions[moments]
        )
    return data if roles.label == roles.id else account.with_row_labels(data, line, series)


def _series(account: Account) -> tuple[np.ndarray, list[str]]:
    """Each row's series, and the series' ids."""
    roles = account.roles
    if roles.restarts is not None:
        account.how.append("a new series wherever the time starts again")
        return np.cumsum(roles.restarts), [str(n + 1) for n in range(roles.restarts.sum() + 1)]
    if roles.id is None:
        return np.zeros(account.table.rows, dtype=np.int8), [account.stem]
    codes, ids = _codes(account, roles.id)
    for column in roles.sub_ids:
        finer, parts = _codes(account, column)
        codes, pairs = pd.factorize(codes.astype(np.int64) * len(parts) + finer)
        ids = [f"{ids[pair // len(parts)]}/{parts[pair % len(parts)]}" for pair in pairs]
    return codes, ids


def _facts(
    account: Account, values: list[int], series: np.ndarray, count: int
) -> dict[int, np.ndarray]:
    """The columns, such as an age, that differ between series but never within one."""
    facts = {}
    for column in values if len(values) > 1 and not account.options.value_columns else ():
        cells, each = account.table.numbers(column), np.full(count, np.nan)
        for rows in slice(_FIRST_ROWS), slice(None):
            each[series[rows]] = cells[rows]
            if not np.array_equal(each[series[rows]], cells[rows], equal_nan=True):
                break
        else:
            if len(np.unique(each)) > 1:
                facts[column] = each
    return facts if len(facts) < len(values) else {}


def _codes(account: Account, column: int) -> tuple[np.ndarray, list[str]]:
    table = account.table
    codes, distinct = table.groups(column)
    if codes.min() < 0:
        raise InputError(
            f"In {table.place(int(codes.argmin()))}, {table.title(column)} is empty, so the row "
            "belongs nowhere. Fill it in, or delete the row."
        )
    return codes, distinct


def _moments(
    series: np.ndarray, kinds: np.ndarray, times: Times | None
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of different kinds at one time share a moment: each row's moment, and a row of each."""
    ticks, distinct = pd.factorize(np.zeros(len(series)) if times is None else times.values)
    moments, _ = pd.factorize(series.astype(np.int64) * len(distinct) + ticks)
    cells = moments * (int(kinds.max()) + 1) + kinds
    if pd.Index(cells).has_duplicates:
        repeats = pd.Series(cells).groupby(cells).cumcount().to_numpy()
        moments, _ = pd.factorize(moments * (repeats.max() + 1) + repeats)
    rows = np.empty(moments.max() + 1, dtype=np.int64)
    rows[moments] = np.arange(len(moments))
    return moments, rows
