"""Open the dashboard in the browser."""

import argparse
from pathlib import Path

from ushapelet_app.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="data or a project")
    parser.add_argument("--port", type=int, default=5006, help="0 takes any free port")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    common.add_machine_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ushapelet_app.server import serve

    serve(args.files, args.port, not args.no_browser, common.machine_options(args))
