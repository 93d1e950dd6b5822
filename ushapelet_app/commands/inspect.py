"""Say how a file is read."""

import argparse

from ushapelet_app.commands.common import add_data_arguments, show
from ushapelet_app.commands.preparing import prepare_from_arguments
from ushapelet_app.commands.reading import describe_reading, read_from_arguments

_LISTED = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> None:
    reading = read_from_arguments(args)
    data = prepare_from_arguments(reading.data, args)
    facts, lines = describe_reading(reading), [reading.summary, *reading.notes]
    if data.recipe:
        facts["prepared"] = data.describe()
        lines.append(f"Prepared: {data.describe()}")
    lines.append(f"Series: {_listed(data.ids)}")
    if len(data.channels) > 1:
        lines.append(f"Channels: {_listed(list(data.channels))}")
    if data.labels is not None:
        counts = data.table["label"].value_counts(sort=False).items()
        lines.append(f"Labels: {_listed([f'{label} ({count:,})' for label, count in counts])}")
    first = data.signal(0)[: _LISTED + 1]
    lines.append(f"First values: {_listed([f'{value:.6g}' for value in first])}")
    show(args, facts, lines)


def _listed(items: list[str]) -> str:
    return ", ".join(items[:_LISTED] + ["..."] * (len(items) > _LISTED))
