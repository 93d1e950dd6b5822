"""The corrections that a user can make to how a file is read."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from numbers import Real
from typing import Any
from zoneinfo import ZoneInfo

from ushapelet.errors import InputError
from ushapelet.timebase import unit_seconds

NONE = "none"
LAYOUTS = ("rows", "columns", "long")
DECIMALS = (".", ",")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
TIME_UNITS = ("ms", "s", "min", "h", "day", "year")
COLUMN_OPTIONS = ("id_column", "label_column", "time_column", "kind_column")
_SWITCHES = ("as_channels", "header", "day_first")


@dataclass(frozen=True)
class ReadOptions:
    """Corrections, as plain data. None leaves the matter to the reader.

    A column is given by its name or its number from 1; "none" says that there is no such column.

    layout         "rows" (a series per row), "columns" (a series per column) or "long"
    as_channels    the columns are the channels of one recording
    header         the table's first row holds names
    skip_rows      lines to skip at the top of the file
    id_column      names each series
    label_column   holds each series' known class
    time_column    holds timestamps or elapsed time
    kind_column    names the channel of each row, in the long layout
    value_columns  the columns, or a recording's signals, to read
    sheet          a workbook's sheet
    variable       the array in an .npz or .mat file
    rate           samples per second, in place of what the file says
    time_unit      the unit of a numeric time column, such as "ms"
    timezone       the zone of timestamps that name none, such as "Europe/Amsterdam"
    day_first      01/02/2024 is 1 February
    separator      "comma", "semicolon", "tab", "bar" or "space"
    decimal        "." or ","
    encoding       a text encoding, such as "cp1251"
    missing        a value that stands for a missing sample, such as -9999
    labels         the path of a table of ids and labels
    """

    layout: str | None = None
    as_channels: bool | None = None
    header: bool | None = None
    skip_rows: int | None = None
    id_column: str | None = None
    label_column: str | None = None
    time_column: str | None = None
    kind_column: str | None = None
    value_columns: tuple[str, ...] | None = None
    sheet: str | None = None
    variable: str | None = None
    rate: float | None = None
    time_unit: str | None = None
    timezone: str | None = None
    day_first: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: float | None = None
    labels: str | None = None

    @classmethod
    def from_mapping(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """Checked options from keyword arguments or stored JSON."""
        known = [field.name for field in fields(cls)]
        for name in given:
            if name not in known:
                raise InputError(f'There is no option "{name}". Use one of: {", ".join(known)}.')
        return cls(**{k: _plain(k, v) for k, v in given.items() if v is not None})

    def to_dict(self) -> dict[str, Any]:
        """The options that are set, ready for JSON and for `read(source, **options)`."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return {k: list(v) if isinstance(v, tuple) else v for k, v in given.items()}


def _plain(name: str, value: Any) -> Any:
    def require(valid: object, expected: str) -> None:
        if not valid:
            raise InputError(f"The option {name} must be {expected}, not {value!r}.")

    if name in _SWITCHES:
        require(value in (True, False), "True or False")
        return bool(value)
    if name == "rate":
        require(isinstance(value, Real) and 0 < float(value) < math.inf, "a number above 0")
        return float(value)
    if name == "missing":
        require(isinstance(value, Real), "a number")
        return float(value)
    if name == "timezone":
        require(_succeeds(ZoneInfo, str(value)), 'a zone such as "Europe/Amsterdam" or "UTC"')
    if name == "encoding":
        require(_succeeds("a".encode, str(value)), 'an encoding such as "cp1251"')
    if name == "skip_rows":
        require(str(value).isdecimal(), "a whole number from 0")
        return int(value)
    if name == "value_columns":
        several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(str, value if several else [value])) or None
    if name in COLUMN_OPTIONS and value is False:
        return NONE
    if name == "separator":
        value = next((word for word, mark in SEPARATORS.items() if mark == value), value)
    if name == "time_unit":
        require(unit_seconds(str(value)), 'a unit such as "ms", "s" or "day"')
    allowed = {"layout": LAYOUTS, "decimal": DECIMALS, "separator": tuple(SEPARATORS)}.get(name)
    if allowed:
        require(value in allowed, " or ".join(f'"{one}"' for one in allowed))
    return str(value)


def _succeeds(look_up: Callable[[str], object], name: str) -> bool:
    try:
        look_up(name)
    except (LookupError, ValueError, OSError):
        return False
    return True
