"""A field for each correction that a reading allows."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import param

from ushapelet.io.options import COLUMN_OPTIONS, DECIMALS, LAYOUTS, NONE, SEPARATORS
from ushapelet_app.pages.data.controls import select_field, several_field, text_field
from ushapelet_app.work.sources import Request

USUAL = {
    "sheet": "Sheet",
    "variable": "Array",
    "layout": "Layout",
    "as_channels": "Columns are",
    "id_column": "Names from",
    "label_column": "Labels from",
    "time_column": "Time from",
    "kind_column": "Channels from",
    "rate": "Rate (Hz)",
    "day_first": "Dates",
    "time_unit": "Unit of time",
    "value_columns": "Signals to read",
}
_LABELS = USUAL | {
    "header": "First row",
    "skip_rows": "Lines to skip",
    "missing": "Code for a gap",
    "timezone": "Time zone",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
}
_WORDS: dict[str, dict[Any, str]] = {
    "layout": {"rows": "Series in rows", "columns": "In columns", "long": "Long form"},
    "as_channels": {False: "Separate series", True: "Channels"},
    "header": {True: "Names", False: "Values"},
    "day_first": {True: "Day first", False: "Month first"},
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
    "separator": {name: name.capitalize() for name in SEPARATORS},
    **{option: {NONE: "No column"} for option in COLUMN_OPTIONS},
}
_EXAMPLES = {"missing": "Such as -9999", "timezone": "Such as Europe/Paris"}
_TYPED = ("rate", "missing", "skip_rows", "timezone", "encoding")
_AUTOMATIC = "(automatic)"

# What can be tried on a table that could not be read.
FOR_UNREAD: dict[str, list[Any]] = {
    "layout": list(LAYOUTS),
    "header": [True, False],
    "skip_rows": [],
    "separator": list(SEPARATORS),
    "decimal": list(DECIMALS),
    **{option: [] for option in ("encoding", "id_column", "label_column", "time_column")},
}


def in_words(option: str, value: Any) -> str:
    return _WORDS.get(option, {}).get(value, str(value))


def correction_fields(
    request: Request,
    choices: Mapping[str, list[Any]],
    found: Mapping[str, Any],
    reread: Callable[[Request], None],
) -> dict[str, Any]:
    """The fields show what was `found`, but only what the user changes becomes a correction."""

    def correct(option: str, event: param.parameterized.Event) -> None:
        reread(request.corrected(option, _as_option(option, event.new)))

    fields = {}
    for option in _LABELS:
        if option in choices:
            given = request.corrections.get(option)
            fields[option] = _field(option, choices[option], given, found.get(option))
            fields[option].param.watch(partial(correct, option), "value")
    return fields


def _field(option: str, values: list[Any], given: Any, found: Any) -> Any:
    label = _LABELS[option]
    if not values:
        unset = _EXAMPLES.get(option, "Automatic" if option != "rate" else "Not known")
        shown = f"{found:.6g}" if isinstance(found, float) else str(found)
        return text_field(label, given, unset if found is None else shown)
    if option == "value_columns":
        return several_field(label, values, [name for name in given or () if name in values])
    options = {in_words(option, value): value for value in values}
    current = next((one for one in (given, found) if one is not None and one in values), None)
    if current is None and option in COLUMN_OPTIONS:
        current = NONE
    if current is None or given is not None:
        options = {"Automatic": _AUTOMATIC} | options
    return select_field(label, options, _AUTOMATIC if current is None else current)


def _as_option(option: str, value: Any) -> Any:
    value = value.strip() if isinstance(value, str) and option in _TYPED else value
    if value in ("", [], _AUTOMATIC):
        return None
    if option not in ("rate", "missing"):
        return value
    try:
        return float(value.lower().removesuffix("hz").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return value  # the reader says what is wrong with it
