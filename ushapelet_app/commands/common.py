"""What the commands share: their data, their flags and their output."""

import argparse
import json
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ushapelet_app.commands.preparing import add_preparing_arguments
from ushapelet_app.commands.reading import add_reading_arguments


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_reading_arguments(parser)
    add_preparing_arguments(parser)


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="of the random choices (default: 0)")
    parser.add_argument("--threads", type=int, help="default: one for each core")


def add_search_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--length", action="append", help='samples, or a duration ("200 ms"); default: try several')
    add("--strategy", default="auto", help="auto (default), sush or exact")
    add("--balance", type=float, default=5, help="limit on the ratio of a cut's sides (default: 5)")
    add("--effort", type=float, default=1, help="multiplies the budget of strategy auto")
    add_run_arguments(parser)
    add_machine_arguments(parser)


def add_scheduler_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")


def add_machine_arguments(parser: argparse.ArgumentParser) -> None:
    add_scheduler_argument(parser)
    parser.add_argument(
        "--device", default="cpu", help="cuda runs the exact search on an NVIDIA GPU"
    )


def machine_options(args: argparse.Namespace) -> dict[str, Any]:
    """Those that were given. They say where work runs, and change no result."""
    options = {"executor": args.scheduler, "device": args.device}
    return {name: value for name, value in options.items() if value not in (None, "cpu")}


def search_options(args: argparse.Namespace) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in ("length", "strategy", "balance", "effort")}
    return {**options, "random_state": args.seed, "n_jobs": args.threads}


def tell(note: str) -> None:
    print(note, file=sys.stderr)


def show(args: argparse.Namespace, facts: Mapping[str, Any], lines: Iterable[str]) -> None:
    """Print the result, for a program or for a person."""
    print(json.dumps(_plain(facts), allow_nan=False) if args.json else "\n".join(lines))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
