"""Build the series of a table: from its rows, from its columns, or from its long form."""

from ushapelet.errors import InputError
from ushapelet.io.options import ReadOptions
from ushapelet.io.reading import Reading
from ushapelet.io.tables.layouts.account import ALL_MISSING, Account
from ushapelet.io.tables.layouts.columns import from_columns
from ushapelet.io.tables.layouts.long import from_long
from ushapelet.io.tables.layouts.rows import from_rows
from ushapelet.io.tables.roles import find_roles
from ushapelet.io.tables.table import Table


def read_series(table: Table, options: ReadOptions, stem: str, one_series: bool = False) -> Reading:
    """`one_series` makes columns the channels of one recording, unless the options say not.

    The table is used up: columns are dropped from it as soon as they are done with.
    """
    account = Account(find_roles(table, options, stem, one_series), stem)
    if account.roles.layout == "columns":
        together = one_series if options.as_channels is None else options.as_channels
        data = from_columns(account, together)
    else:
        data = (from_rows if account.roles.layout == "rows" else from_long)(account)
    if not data.lengths.any():
        raise InputError(ALL_MISSING)
    return account.reading(data)
