"""Learn the waveforms (kernels) that a signal is made of."""

import argparse
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import ushapelet
from ushapelet_app.commands import common
from ushapelet_app.commands.out import Out, add_out_arguments, load_source
from ushapelet_app.commands.progress import follow

if TYPE_CHECKING:
    from ushapelet import Dataset
    from ushapelet.kernels.results import KernelSnapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--method", default="sparse", help="sparse (default), spherical or nmf")
    add("--kernels", type=int, help="how many; default: chosen from the data")
    add("--length", action="append", help='samples, or a duration ("20 ms"); may be repeated')
    add("--sparsity", type=float, default=1, help="above 1 for fewer events, below for more")
    common.add_run_arguments(parser)
    common.add_scheduler_argument(parser)
    common.add_data_arguments(parser)
    add_out_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ushapelet_app.export.bundle import KernelRun

    source = load_source(args)
    data, options = source.data, {"method": args.method, "n_kernels": args.kernels}
    options |= {"length": args.length, "sparsity": args.sparsity, "random_state": args.seed}
    snapshots = ushapelet.learn(data, n_jobs=args.threads, executor=args.scheduler, **options)
    out = Out(args, "kernels", replace=False)
    result = follow(snapshots, _status, partial(_show, args, data))
    out.write(source, kernels=KernelRun(options, result))
    _show(args, data, result)


def _show(args: argparse.Namespace, data: "Dataset", result: "KernelSnapshot") -> None:
    table = result.table.reset_index().assign(kernel=lambda table: table["kernel"] + 1)
    rows = zip(table.to_dict("records"), result.kernels, strict=True)
    facts = {
        "method": result.dictionary.method,
        "frequency_unit": "Hz" if data.time else "cycles per sample",
        "kernels": [{**row, "values": kernel} for row, kernel in rows],
        **{name: getattr(result, name) for name in ("explained", "objective", "converged", "done")},
        "cautions": result.cautions,
    }
    common.show(args, facts, _lines(data, result))


def _status(snapshot: "KernelSnapshot") -> str:
    from ushapelet.display import kernels_explain

    return kernels_explain(len(snapshot.kernels), snapshot.explained)


def _lines(data: "Dataset", result: "KernelSnapshot") -> Iterator[str]:
    from ushapelet.kernels.spectra import describe_period

    unit = "Hz" if data.time else "1/sample"
    yield f"{_status(result)} ({result.dictionary.method})."
    if not result.done:
        yield "Stopped early: uses and shares are those of a sample of the data."
    else:
        yield from result.cautions
    yield f"Kernel  Length  {f'Centre ({unit})':>17}  Bandwidth       Uses  Variance  Period"
    for number, length, centre, width, uses, share in result.table.itertuples():
        cells = f"{number + 1:6}  {length:6}  {centre:17.5g}  {width:9.3g}  {uses:9,}  {share:8.1%}"
        yield f"{cells}  {describe_period(centre, data.time)}"
