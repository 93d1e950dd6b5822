"""Label the series of new files with the clusters of a saved project."""

import argparse
import sys
from typing import Any

from ushapelet_app.commands import common
from ushapelet_app.commands.reading import add_reading_arguments, read_from_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .ushapelet file that holds clusters")
    parser.add_argument("--json", action="store_true", help="print JSON in place of CSV")
    parser.add_argument("--threads", type=int, help="default: one for each core")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ushapelet import prepare
    from ushapelet_app.export.spreadsheets import to_csv
    from ushapelet_app.project import open_project
    from ushapelet_app.project.assigning import assign_files

    def read(stored: dict[str, Any]) -> Any:
        given = {name: value for name, value in vars(args).items() if value is not None}
        return read_from_arguments(argparse.Namespace(**vars(args) | stored | given))

    project = open_project(args.project)
    assigned = assign_files(project.source, project.clusters, read, args.threads)
    data, result = assigned.data, assigned.result
    for note in (*prepare.describe(data.recipe), f"{data.describe()}.", *assigned.notes):
        common.tell(note)
    if args.json:
        facts = {name: getattr(result, name) for name in ("names", "labels", "confidence")}
        common.show(args, {"ids": data.ids, **facts, "notes": assigned.notes}, ())
    else:
        sys.stdout.buffer.write(to_csv(assigned.table))
