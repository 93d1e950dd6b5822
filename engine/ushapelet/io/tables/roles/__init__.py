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
from ushapelet.io.tables.roles.rows import find_row_roles
from ushapelet.io.tables.roles.time import find_time, read_whole_days, with_finer_parts
from ushapelet.io.tables.roles.worded import read_plainly_worded_values, read_worded_values
from ushapelet.io.tables.table import Table, find_name

__all__ = ["Roles", "find_roles"]


def find_roles(table: Table, options: ReadOptions, stem: str) -> Roles:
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
    roles.layout = roles.layout or _layout(roles, keys)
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
    return named and guesses.has_few_values(cells)


def _is_counter(roles: Roles, column: int) -> bool:
    table = roles.table
    name, cells = table.header[column], table[column]
    at_side = column < 3 or column == table.width - 1
    if not (roles.named and at_side and isinstance(cells, np.ndarray)) or len(roles.numeric()) == 1:
        return False
    if names.names_counter(name):
        # "N" and "Index" may be measurements.
        sure = len(name) != 1 and name.lower() not in ("index", "no")
        distinct = guesses.runs_one_way(cells) or (
            len(name) > 1 and guesses.is_counter(np.sort(cells))
        )
        return guesses.is_whole(cells) and ((sure and (bool(name) or column == 0)) or distinct)
    return column == 0 and table.rows > 5 and guesses.is_counter(cells)


def _layout(roles: Roles, keys: Keys) -> str:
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
        if keys.candidates():
            return "long"
        return "rows" if counts_samples and described and not few else "columns"
    if few and not counts_samples and (roles.named or len(header) == 1) and keys.candidates():
        return "long"
    if len(header) == 1 or roles.options.as_channels:
        return "columns"
    if counts_samples:
        # x1, x2, x3 over thousands of rows are three signals.
        signals = few and table.rows > 10 * SHORTEST_SERIES and not header[0].isdigit()
        return "columns" if signals and not described else "rows"
    has_ids = any(names.names_id(table.header[column]) for column in roles.text())
    many = len(header) >= (2 * SHORTEST_SERIES if table.rows > 100 else 4)
    in_rows = not roles.named or roles.id is not None or table.width > table.rows
    return "rows" if in_rows or (described and many) or (has_ids and not few) else "columns"
