"""Group the series into kinds."""

import argparse
from pathlib import Path

import ushapelet
from ushapelet_app.commands import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--clusters", type=int, metavar="K", help="default: chosen from the data")
    add("--method", default="auto", help="auto (default) or split")
    add("--out", type=Path, metavar="DIR", help="write labels.csv into this folder")
    common.add_search_arguments(parser)
    common.add_data_arguments(parser)


def run(args: argparse.Namespace) -> None:
    data = common.load_data(args)
    snapshots = ushapelet.cluster(data, args.clusters, args.method, **common.search_options(args))
    result = common.follow(snapshots, lambda snapshot: snapshot.note)
    common.show(args, {"labels": result.labels}, [result.note])
