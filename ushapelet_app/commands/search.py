"""Find the u-shapelets that best divide the series."""

import argparse
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import ushapelet
from ushapelet_app.commands import common
from ushapelet_app.commands.out import Out, add_out_arguments, load_source
from ushapelet_app.commands.progress import follow

if TYPE_CHECKING:
    from ushapelet import Dataset
    from ushapelet.discovery.results import SearchSnapshot, Shapelet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_search_arguments(parser)
    common.add_data_arguments(parser)
    add_out_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ushapelet_app.export.bundle import SearchRun

    source, options = load_source(args), common.search_options(args)
    data, out = source.data, Out(args, "search")
    snapshots = ushapelet.search(data, **options, **common.machine_options(args))
    result = follow(snapshots, _status, partial(_show, args, data))
    out.write(source, search=SearchRun(options, result))
    _show(args, data, result)


def _show(args: argparse.Namespace, data: "Dataset", result: "SearchSnapshot") -> None:
    facts = {
        "best": result.best and _facts(data, result.best),
        "runners_up": [_facts(data, shapelet) for shapelet in result.runners_up],
        **{name: getattr(result, name) for name in ("proven", "lengths", "balance", "verdict")},
    }
    common.show(args, facts, _lines(data, result))


def _status(snapshot: "SearchSnapshot") -> str:
    best = snapshot.best
    return f"Best gap {best.gap:.3f}, length {best.length}" if best else "Searching"


def _facts(data: "Dataset", shapelet: "Shapelet") -> dict[str, Any]:
    names = ("gap", "series", "start", "length", "values", "orderline", "members", "skipped")
    return {
        **{name: getattr(shapelet, name) for name in names},
        "id": data.ids[shapelet.series],
        "channel": data.channels[shapelet.channel],
        "threshold": shapelet.cut and shapelet.cut.threshold,
    }


def _lines(data: "Dataset", result: "SearchSnapshot") -> Iterator[str]:
    def describe(shapelet: "Shapelet") -> str:
        span = f" ({data.time.describe(shapelet.length)})" if data.time else ""
        channel = f', channel "{data.channels[shapelet.channel]}"' * (len(data.channels) > 1)
        return (
            f'gap {shapelet.gap:.3f}, length {shapelet.length}{span}, in series "'
            f'{data.ids[shapelet.series]}"{channel} from sample {shapelet.start}; '
            f"{len(shapelet.members):,} of {len(data):,} series match"
        )

    if result.best:
        yield f"Best {describe(result.best)}"
        if skipped := len(result.best.skipped):
            yield f"{skipped:,} series have no unbroken stretch this long, and took no part."
    yield result.verdict
    if result.runners_up:
        yield "Runners-up:"
        yield from (f"  {describe(shapelet)}" for shapelet in result.runners_up)
