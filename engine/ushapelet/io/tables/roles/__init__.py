"""Decide a table's layout, and which columns are time, id, label and values.

Each step fills the roles that the options and the earlier steps left open.
"""

import numpy as np
import pandas as pd

from ushapelet.errors import InputError
from ushapelet.io.options import NONE, ReadOptions
from ushapelet.io.problems import listed
from ushapelet.io.tables import names
from ushapelet.io.tables.roles import guesses
from ushapelet.io.tables.roles.assignment import SHORTEST_SERIES, Roles
from ushapelet.io.tables.roles.keys import Keys
from ushapelet.io.tables.roles.other_times import set_aside_other_times
from ushapelet.io.tables.roles.rows import ARCHIVE_NAME, find_row_roles
from ushapelet.io.tables.roles.time import find_time, read_whole_days, with_finer_parts
from ushapelet.io.tables.roles.worded import read_plainly_worded_values, read_worded_values
from ushapelet.io.tables.table import Table, find_name

__all__ = ["Roles", "find_roles"]


def find_roles(table: Table, options: ReadOptions, stem: str, one_series: bool) -> Roles:
    def given(name: str | None) -> int | None:
        return None if name is None or name == NONE else find_name(table.names, name)

    read_whole_days(table)
    roles = Roles(table, options, options.layout or "")
    roles.values = [find_name(table.names, name) for name in options.value_columns or ()]
    roles.id = given(options.id_column)
    roles.label = given(options.label_column)
    roles.kind = given(options.kind_column)
    if (time := given(options.time_column)) is not None:
        roles.time = with_finer_parts(roles, time)
    elif options.time_column is None:
        roles.time = find_time(roles)
    if options.label_column is None:
        roles.label = next((i for i in roles.free() if _is_named_label(roles, i)), None)
    roles.counters = [column for column in roles.free() if _is_counter(roles, column)]
    read_plainly_worded_values(roles)

    keys = Keys(roles)
    one_series = one_series and not ARCHIVE_NAME.fullmatch(stem)
    roles.layout = roles.layout or _layout(roles, keys, one_series)
    if roles.layout == "long":
        keys.assign()
    elif roles.layout == "rows":
        find_row_roles(roles, stem)
    read_worded_values(roles)
    if roles.layout != "rows" and roles.time:
        set_aside_other_times(roles)
    roles.unused += [column for column in roles.rest() if not table.holds(column, np.ndarray)]
    roles.values = roles.values or roles.rest()
    if not roles.values:
        raise InputError(
            f"It has no column of values, only {listed(table.names)}. If it is a table of labels, "
            'give it together with the series; else set "separator" or "value_columns".'
        )
    return roles


def _is_named_label(roles: Roles, column: int) -> bool:
    header, cells = roles.table.header, roles.table[column]
    named = names.names_label(header[column])
    if not isinstance(cells, np.ndarray):
        return named and isinstance(cells, pd.Categorical)
    if header[column].lower() == "y":
        named = names.are_sample_numbers([header[i] for i in roles.numeric() if i != column])
    elif roles.time and names.may_name_amount(header[column]):
        named = len(roles.numeric()) > 1 and not guesses.is_restless(cells)
    return named and guesses.has_few_values(cells)


def _is_counter(roles: Roles, column: int) -> bool:
    table = roles.table
    name, cells = table.header[column], table[column]
    at_side = column < 3 or column == table.width - 1
    if not (roles.named and at_side and isinstance(cells, np.ndarray)) or len(roles.numeric()) == 1:
        return False
    from_pandas = column == 0 and name in ("", "index")
    if from_pandas or (name and names.names_counter(name, surely=True)):
        return guesses.is_whole(cells)
    if names.names_counter(name):
        # Without times, "sample" names the rows, in any way that it likes.
        names_rows = not roles.time and names.words(name) == ["sample"]
        shuffled = len(name) > 1 and guesses.counts_evenly(cells)
        return guesses.is_whole(cells) and (guesses.steps_alike(cells) or shuffled or names_rows)
    return column == 0 and table.rows > 5 and guesses.is_counter(cells)


def _layout(roles: Roles, keys: Keys, one_series: bool) -> str:
    table = roles.table
    header = [table.header[column] for column in roles.values or roles.numeric()]
    described = roles.label is not None or roles.id is not None or bool(roles.text())
    counts_samples = names.are_sample_numbers(header)
    few = len(header) < SHORTEST_SERIES
    if names.are_months(header[:12]):
        roles.values = roles.values or roles.numeric()[:12]
    if names.are_times(header) or names.are_months(header[:12]):
        return "rows"
    if roles.kind is not None:
        return "long"
    if roles.time:
        if keys.candidates() or keys.restarts() is not None:
            return "long"
        return "rows" if counts_samples and described and not few else "columns"
    if few and not counts_samples and (roles.named or len(header) == 1) and keys.candidates():
        return "long"
    if len(header) == 1 or roles.options.as_channels:
        return "columns"
    if counts_samples or not roles.named:
        signals = not described and _are_signals(roles, len(header), one_series)
        return "columns" if signals else "rows"
    has_ids = any(names.names_id(table.header[column]) for column in roles.text())
    if roles.id is not None or table.width > table.rows or (has_ids and not few):
        return "rows"
    many = len(header) >= (2 * SHORTEST_SERIES if table.rows > 100 else 4)
    if not (described and many):
        return "columns"
    corner = table.matrix((roles.values or roles.numeric())[:16])
    return "columns" if guesses.runs_down(corner) else "rows"


def _are_signals(roles: Roles, count: int, one_series: bool) -> bool:
    """A few columns without names, or x1, x2 and x3, over very many rows."""
    table = roles.table
    if table.rows <= 10 * SHORTEST_SERIES or count >= SHORTEST_SERIES * (1 + one_series):
        return False
    numeric = roles.numeric()
    if numeric and np.isnan(table.numbers(numeric[-1])).mean() > 0.5:  # rows of unequal length
        return False
    if count < SHORTEST_SERIES or len(numeric) < 3:
        return True
    return guesses.edge_role(table.numbers(numeric[0]), table.matrix(numeric[1:])) != "label"
