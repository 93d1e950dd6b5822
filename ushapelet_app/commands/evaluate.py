"""Put a question to the data: which method suits it, and what its kernels are good for."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import ushapelet
from ushapelet import InputError
from ushapelet_app import stopping
from ushapelet_app.commands import common
from ushapelet_app.commands.out import Out, add_out_arguments, load_source
from ushapelet_app.commands.progress import follow
from ushapelet_app.commands.reading import read_from_arguments

if TYPE_CHECKING:
    from ushapelet.evaluation import StudyResult
    from ushapelet_app.work.sources import Source

# Spelled out here, so that --help does not wait for the studies' libraries.
TASKS = (
    *("advice", "reconstruction", "noise", "prediction", "classification"),
    *("auditory", "hearing", "subjects", "structure"),
)
# Each setting's flag, type, placeholder and help.
_FLAGS: dict[str, tuple[str, type, str, str]] = {
    "n_kernels": ("--kernels", int, "K", "how many; default: 16, or 32 for sound"),
    "length": ("--length", str, "L", 'samples, or a duration ("20 ms"); default: chosen'),
    "held_out": ("--held-out", float, "SHARE", "scored on, not learned from (default: 0.3)"),
    "test": ("--test", str, "FILE", "score on this instead, read and prepared as the data is"),
    "noise": ("--noise", str, "KIND", "noise: white (default), pink, babble, or a file of it"),
    "snr": ("--snr", float, "DB", "noise: how far it lies below the signal (default: 5)"),
    "horizon": ("--horizon", int, "STEPS", "prediction: how far ahead (default: up to 12)"),
    "predictor": ("--predictor", str, "NAME", "prediction: completion (default) or window"),
    "forgetting": ("--forgetting", float, "F", "prediction: from 0 to 1; default: chosen"),
    "reference": ("--reference", str, "FILE", "hearing, subjects: speech to compare with"),
    "table": ("--subjects", str, "TABLE", "subjects: a row for each speaker"),
    "method": ("--method", str, "M", "hearing, subjects: sparse (default), spherical or nmf"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task", type=str.lower, choices=TASKS, metavar="TASK", help=", ".join(TASKS)
    )
    for name, (flag, kind, placeholder, about) in _FLAGS.items():
        parser.add_argument(flag, dest=name, type=kind, metavar=placeholder, help=about)
    common.add_run_arguments(parser)
    common.add_data_arguments(parser)
    add_out_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ushapelet.evaluation import evaluate, settings_of

    given = {name: getattr(args, name) for name in _FLAGS if getattr(args, name) is not None}
    if unused := [_FLAGS[name][0] for name in given if name not in settings_of(args.task)]:
        raise InputError(f"The task {args.task} takes no {unused[0]}. Leave it out.")
    source, out = load_source(args), Out(args, "studies", study=args.task)
    options = given | _further_data(args, source) | {"random_state": args.seed}
    snapshots = evaluate(args.task, source.data, n_jobs=args.threads, **options)
    result = follow(snapshots, lambda snapshot: snapshot.stage)
    out.write(source, studies=(result,))
    facts = {
        **{
            key: getattr(result, key)
            for key in ("study", "question", "finding", "notes", "settings")
        },
        "tables": {name: table.to_dict("records") for name, table in result.tables.items()},
    }
    common.show(args, facts, _lines(result))


def _further_data(args: argparse.Namespace, source: "Source") -> dict[str, Any]:
    from ushapelet.evaluation.noises import NOISES

    loaded: dict[str, Any] = {}
    if args.test:
        reading = read_from_arguments(argparse.Namespace(**vars(args) | {"files": [args.test]}))
        loaded["test"] = ushapelet.prepare.apply(reading.data, source.data.recipe)
    files = {"reference": args.reference} if args.reference else {}
    if args.noise and args.noise.lower() not in NOISES:
        files["noise"] = args.noise
    with stopping.reading(files.values()):
        return loaded | {name: ushapelet.load(file) for name, file in files.items()}


def _lines(result: "StudyResult") -> Iterator[str]:
    from ushapelet_app.work.study_files import readable

    yield from (result.question, result.finding)
    for name in ("recommendation", "summary", "measures"):
        if name in result.tables:
            yield from ("", readable(result.tables[name]).to_string(index=False))
    yield from ("", *result.notes)
