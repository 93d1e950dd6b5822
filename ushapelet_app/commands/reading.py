"""The arguments that every command reads its files with."""

import argparse
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from ushapelet_app import stopping

if TYPE_CHECKING:
    from ushapelet.io import Reading

_LISTED_IDS = 10
# Spelled out here, so that --help does not wait for the readers' libraries.
_LAYOUTS = ("rows", "columns", "long")
_SEPARATORS = "comma, semicolon, tab, bar or space"


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """Add FILE... and a flag for each field of `ushapelet.io.ReadOptions`."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, a folder or a zip")
    group = parser.add_argument_group(
        "correcting how files are read",
        'A COLUMN is a name, a number from 1, or "none". What is not given is found from the file.',
    )
    add, switch = group.add_argument, argparse.BooleanOptionalAction
    add("--layout", choices=_LAYOUTS, help="a series per row, a series per column, or long form")
    add("--as-channels", action=switch, help="the columns are the channels of one recording")
    add("--header", action=switch, help="the table's first row holds names")
    add("--skip-rows", type=int, metavar="N", help="lines to skip at the top")
    add("--id-column", metavar="COLUMN", help="names each series")
    add("--label-column", metavar="COLUMN", help="holds each series' known class")
    add("--time-column", metavar="COLUMN", help="holds timestamps or elapsed time")
    add("--kind-column", metavar="COLUMN", help="names each row's channel, in long form")
    add(
        "--value-column",
        action="append",
        dest="value_columns",
        metavar="COLUMN",
        help="a column or signal to read; repeat it for several",
    )
    add("--sheet", help="the sheet of a workbook")
    add("--variable", help="the array in an .npz or .mat file")
    add("--rate", type=float, metavar="HZ", help="samples per second")
    add("--time-unit", metavar="UNIT", help="the unit of a numeric time column, such as ms")
    add("--timezone", metavar="ZONE", help="the zone of local times, such as Europe/Amsterdam")
    add("--day-first", action=switch, help="01/02/2024 is 1 February")
    add("--separator", metavar="NAME", help=_SEPARATORS)
    add("--decimal", metavar="MARK", help='"." or ","')
    add("--encoding", help="the encoding of text, such as cp1251")
    add("--missing", type=float, metavar="VALUE", help="stands for a missing sample, such as -9999")
    add("--labels", metavar="TABLE", help="a second table with each series' id and label")


def read_from_arguments(args: argparse.Namespace) -> "Reading":
    from ushapelet.io import ChoiceNeeded, ReadOptions, read

    options = {field.name: getattr(args, field.name) for field in fields(ReadOptions)}
    try:
        with stopping.reading([*args.files, *filter(None, [args.labels])]):
            return read(args.files, **options)
    except ChoiceNeeded as choice:
        flags = " or ".join(_flag(choice.option, value) for value in choice.values[:6])
        raise ChoiceNeeded(f"{choice} Add {flags}", choice.option, choice.values) from None


def describe_reading(reading: "Reading") -> dict[str, Any]:
    """What was read and how, ready for JSON."""
    import numpy as np

    data = reading.data
    table = data.table
    first: Any = table["start"].min() if "start" in table else None
    return {
        "summary": reading.summary,
        "series": len(data),
        "shortest": int(data.lengths.min()),
        "longest": int(data.lengths.max()),
        "channels": list(data.channels),
        "units": list(data.units),
        "rate": data.time.rate if data.time else None,
        "step": data.time.describe(1) if data.time else None,
        "start": first.isoformat() if hasattr(first, "isoformat") else first and float(first),
        "uneven": data.stamps is not None,
        "missing": sum(int(np.isnan(series).sum()) for series in data.series),
        "first_ids": data.ids[:_LISTED_IDS],
        "labels": _counts(table["label"]) if "label" in table else None,
        "annotations": None if data.events is None else _counts(data.events["symbol"]),
        "notes": list(reading.notes),
        "options": reading.options.to_dict(),
    }


def _counts(column: Any) -> dict[str, int]:
    return {str(name): int(count) for name, count in column.value_counts().sort_index().items()}


def _flag(option: str, value: object) -> str:
    name = option.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f'--{name} "{value}"'
