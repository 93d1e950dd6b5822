"""Learn the waveforms (kernels) that a signal is made of."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import ushapelet
from ushapelet import InputError
from ushapelet_app.commands import common

if TYPE_CHECKING:
    from ushapelet import Dataset
    from ushapelet.kernels.results import KernelSnapshot

_FILES = ("kernels.csv", "waveforms.csv", "spectra.csv", "events.csv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--method", default="sparse", help="sparse (default), spherical or nmf")
    add("--kernels", type=int, help="how many; default: chosen from the data")
    add("--length", action="append", help='samples, or a duration ("20 ms"); may be repeated')
    add("--sparsity", type=float, default=1, help="above 1 for fewer events, below for more")
    add("--out", type=Path, metavar="DIR", help=f"gets {', '.join(_FILES)}")
    common.add_run_arguments(parser)
    common.add_data_arguments(parser)


def run(args: argparse.Namespace) -> None:
    data = common.load_data(args)
    options = {"sparsity": args.sparsity, "random_state": args.seed, "n_jobs": args.threads}
    snapshots = ushapelet.learn(data, args.method, args.kernels, args.length, **options)
    if args.out:
        _prepare_folder(args.out)
    result = common.follow(snapshots, _status, usable=lambda _: True)
    table = result.table.reset_index().assign(kernel=lambda table: table["kernel"] + 1)
    if args.out:
        _write(args, data, result)
        common.tell(f"Wrote {', '.join(_FILES)} to {args.out}.")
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
    count = len(snapshot.kernels)
    subject = "1 kernel explains" if count == 1 else f"{count} kernels explain"
    return f"{subject} {snapshot.explained:.1%}"


def _lines(data: "Dataset", result: "KernelSnapshot") -> Iterator[str]:
    from ushapelet.kernels.spectra import describe_period

    unit = "Hz" if data.time else "1/sample"
    yield f"{_status(result)} of the variance ({result.dictionary.method})."
    if not result.done:
        yield "Stopped early: uses and shares are those of a sample of the data."
    else:
        yield from result.cautions
    yield f"Kernel  Length  {f'Centre ({unit})':>17}  Bandwidth       Uses  Variance  Period"
    for number, length, centre, width, uses, share in result.table.itertuples():
        cells = f"{number + 1:6}  {length:6}  {centre:17.5g}  {width:9.3g}  {uses:9,}  {share:8.1%}"
        yield f"{cells}  {describe_period(centre, data.time)}"


def _prepare_folder(folder: Path) -> None:
    """Before learning, so that a refusal costs no time."""
    if taken := [name for name in _FILES if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {taken[0]}. Choose another folder, or move it.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder} ({error.strerror}). Choose another.") from None


def _write(args: argparse.Namespace, data: "Dataset", result: "KernelSnapshot") -> None:
    """Numbers only, with series, kernels and channels counted from 1."""
    import pandas as pd

    from ushapelet.kernels.encoding import encode

    names = [f"channel_{c + 1}" for c in range(len(data.channels))]
    waveforms = [pd.DataFrame(k, columns=names if names[1:] else ["value"]) for k in result.kernels]
    spectra = [
        pd.DataFrame({"power": one.power}, one.frequencies) for one in result.dictionary.spectra
    ]
    events = encode(result.dictionary, data, n_jobs=args.threads)
    if data.time:
        events.insert(3, "seconds", events["time"] * data.time.step)
    numbers = range(len(waveforms))
    tables = [
        result.table.reset_index(),
        pd.concat(waveforms, keys=numbers, names=["kernel", "sample"]).reset_index(),
        pd.concat(spectra, keys=numbers, names=["kernel", "frequency"]).reset_index(),
        events.rename(columns={"time": "sample"}).assign(series=events["series"] + 1),
    ]
    try:
        for name, table in zip(_FILES, tables, strict=True):
            table.assign(kernel=table["kernel"] + 1).to_csv(args.out / name, index=False)
    except OSError as error:
        raise InputError(
            f"Cannot write to {args.out} ({error.strerror}). Choose another."
        ) from None
