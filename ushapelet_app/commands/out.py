"""`--out`: the files of the dashboard's "Export everything", in a folder."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ushapelet_app import stopping
from ushapelet_app.commands import common
from ushapelet_app.commands.preparing import prepare_from_arguments
from ushapelet_app.commands.reading import read_from_arguments

if TYPE_CHECKING:
    from ushapelet_app.work.sources import Source


def add_out_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("exporting").add_argument
    add("--out", type=Path, metavar="DIR", help="write the report, tables and figures into DIR")
    add("--figure-size", default="two-columns", help="one-column, two-columns (default) or slide")
    add("--palette", default="screen", help="screen (default), colour-blind or grey")
    add("--dpi", type=int, default=300, help="of the PNG files (default: 300)")


def load_source(args: argparse.Namespace) -> "Source":
    """The prepared data, with all that a report says of its origin."""
    from ushapelet_app.work.sources import Request, Source

    reading = read_from_arguments(args)
    for note in (reading.summary, *reading.notes):
        common.tell(note)
    flags = {field.name: getattr(args, field.name) for field in fields(reading.options)}
    given = {name: value for name, value in flags.items() if value is not None}
    labels = given.pop("labels", None)
    paths = tuple(Path(file).absolute() for file in args.files)
    request = Request(paths, given, labels and Path(labels).absolute())
    source = Source(
        request.name, reading.data, reading.summary, reading.notes, "", request, reading
    )
    return source.after([prepare_from_arguments(reading.data, args)])


class Out:
    """Made before the work, so that a refusal costs no time. Without `--out` it does nothing."""

    def __init__(
        self, args: argparse.Namespace, analysis: str, replace: bool = True, study: str = ""
    ) -> None:
        self._path = args.out
        if self._path:
            from ushapelet_app.export.folder import Folder
            from ushapelet_app.export.style import Style

            self._style = Style(args.figure_size, args.palette, args.dpi)
            self._folder = Folder(self._path, analysis, replace, study)

    def write(self, source: "Source", **runs: Any) -> None:
        """`runs` are fields of a `Bundle`."""
        if self._path:
            from ushapelet_app.export.bundle import Bundle
            from ushapelet_app.export.files import REPORT, Export

            files = Export(Bundle(source, **runs)).files(self._style)
            with stopping.postponed():
                self._folder.write(files)
                common.tell(f"Wrote {len(files)} files to {self._path}. Start with {REPORT}.")
