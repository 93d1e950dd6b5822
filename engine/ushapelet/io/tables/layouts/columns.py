"""A series in each column, or a channel of one recording in each."""

from dataclasses import replace

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.io.tables.layouts.account import (
    Account,
    shared_unit,
    start_column,
    with_shared_stamps,
)
from ushapelet.io.tables.timeline import Timeline


def from_columns(account: Account, as_channels: bool) -> Dataset:
    table, roles = account.table, account.roles
    values = account.value_columns()
    lone = len(values) == 1
    if lone:
        account.how.append("in one column")
    else:
        account.how.append("one channel per column" if as_channels else "in columns")
        account.choices["as_channels"] = [False, True]
        account.resolved["as_channels"] = as_channels
    line = Timeline(np.array([table.rows]), np.zeros(1, dtype=int))
    if roles.time:
        line = account.arrange(account.times())
    channels, units = account.channels(values)
    titles = [table.names[column] for column in values]
    if table.grid is not None and line.positions is None:
        matrix = table.matrix(values)
    else:
        matrix = line.place([table.numbers(i) for i in values], by_column=not as_channels)

    owners = np.zeros(table.rows, dtype=np.int8)
    if as_channels or lone:
        named = all(table.header[column] for column in values)
        data = Dataset.from_series(
            [matrix],
            ids=titles if named and not as_channels else [account.stem],
            channels=channels if named else None,
            units=units,
            time=line.time,
            columns=start_column(line, 1),
        )
        return account.with_row_labels(with_shared_stamps(data, line), line, owners)

    facts = start_column(line, len(values)) | ({"unit": units} if len(set(units)) > 1 else {})
    data = Dataset.from_series(
        matrix.T, ids=titles, units=[shared_unit(units)], time=line.time, columns=facts
    )
    marked = account.with_row_labels(data.take([0]), line, owners)
    if roles.label is not None and marked.events is None:
        account.how[-1] = f"{table.title(roles.label)}, which never changes, not used"
    return replace(with_shared_stamps(data, line), events=marked.take([0] * len(data)).events)
