"""Group the series into kinds, and say what sets each kind apart."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import ushapelet
from ushapelet_app.commands import common
from ushapelet_app.commands.out import Out, add_out_arguments, load_source
from ushapelet_app.commands.progress import follow

if TYPE_CHECKING:
    from ushapelet import Dataset
    from ushapelet.clustering.results import ClusterSnapshot, Explanation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--clusters", type=int, metavar="K", help="default: chosen from the data")
    add("--method", default="auto", help="auto (default), consensus or split")
    add("--matters", metavar="A[,B]", help="shape, level, timing, covariates; default: all")
    add("--unusual", type=int, metavar="N", help="also list the N most unusual series")
    common.add_search_arguments(parser)
    common.add_data_arguments(parser)
    add_out_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ushapelet_app.export.bundle import ClusterRun
    from ushapelet_app.work.labels import known_labels

    source = load_source(args)
    data, out = source.data, Out(args, "clusters")
    matters = args.matters and [name.strip() for name in args.matters.split(",")]
    options = {"n_clusters": args.clusters, "method": args.method, "matters": matters}
    options |= common.search_options(args)
    snapshots = ushapelet.cluster(data, **options, **common.machine_options(args))
    result = follow(snapshots, lambda snapshot: snapshot.note)
    assert result.confidence is not None
    facts = {
        **{name: getattr(result, name) for name in ("note", "n_clusters", "labels", "confidence")},
        "ids": data.ids,
        "clusters": [_facts(data, result, explanation) for explanation in result.explanations],
    }
    if (labels := known_labels(data)) is not None:
        facts["agreement"] = ushapelet.metrics.agreement(labels, result.labels)
    unusual = None
    if args.unusual is not None:
        ranking = ushapelet.unusual(
            data, result.labels, args.unusual, random_state=args.seed, n_jobs=args.threads
        )
        unusual = follow(ranking, lambda _: "Ranking unusual series")
        facts["unusual"] = [{**odd._asdict(), "id": data.ids[odd.series]} for odd in unusual.ranked]
    out.write(source, clusters=ClusterRun(options, result, unusual))
    common.show(args, facts, _lines(facts))


def _facts(data: "Dataset", result: "ClusterSnapshot", found: "Explanation") -> dict[str, Any]:
    shapelet = found.shapelet and {
        **found.shapelet.candidate._asdict(),
        "values": found.shapelet.values,
        "threshold": found.threshold,
    }
    return {
        "name": result.names[found.cluster],
        "size": int((result.labels == found.cluster).sum()),
        "explanation": found.sentence(data),
        **{name: getattr(found, name) for name in ("precision", "recall", "faithfulness")},
        "shapelet": shapelet,
    }


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    from ushapelet.display import percent

    yield facts["note"]
    for cluster in facts["clusters"]:
        share = percent(cluster["faithfulness"])
        yield "{name}, {size:,} series: {explanation} {} faithful.".format(share, **cluster)
    if "agreement" in facts:
        yield "Against the labels: Rand index {rand_index:.3f}, ARI {ari:.3f}.".format(
            **facts["agreement"]
        )
    for odd in facts.get("unusual", []):
        yield 'Unusual: series "{id}", {length} samples from sample {start}: {reason}.'.format(
            **odd
        )
