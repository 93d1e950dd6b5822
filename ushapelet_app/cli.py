"""The `ushapelet` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from ushapelet.errors import OUT_OF_MEMORY, InputError
from ushapelet_app import stopping

_BAD_INPUT = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_BAD_INPUT, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Without `arguments`, the process is the command's own, and Ctrl-C ends it outright."""
    if arguments is None:
        stopping.leave_to_the_system()
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    args = _parser().parse_args(arguments)
    try:
        args.run(args)
        sys.stdout.flush()
    except (InputError, MemoryError) as error:
        cause = error if isinstance(error, InputError) else OUT_OF_MEMORY
        print(f"ushapelet: {cause}", file=sys.stderr)
        return _BAD_INPUT
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _parser() -> _Parser:
    from importlib.metadata import version

    from ushapelet_app.commands import app, assign, cluster, evaluate, inspect, learn, search

    parser = _Parser(
        prog="ushapelet", description="Find out what kinds of time series you have, and why."
    )
    parser.add_argument("--version", action="version", version=version("ushapelet"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (app, inspect, search, cluster, assign, learn, evaluate):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    return parser
