"""The expert's changes to a result. Each returns a new result, and is logged in its model."""

from collections.abc import Generator, Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from ushapelet import checks
from ushapelet.clustering.assignment import UNMATCHED
from ushapelet.clustering.explanation import Explainer, by_shapelet, scored
from ushapelet.clustering.model import Model, shape_rule
from ushapelet.clustering.results import ClusterSnapshot, summary
from ushapelet.dataset import as_dataset
from ushapelet.discovery.scoring import score
from ushapelet.errors import InputError
from ushapelet.workers import Workers, drain


def regroup(
    result: ClusterSnapshot, data: Any, n_clusters: int | None
) -> Generator[ClusterSnapshot, None, None]:
    """Snapshots up to a result with another number of clusters, from what was measured already."""
    model = _model(result)
    if n_clusters is not None:
        n_clusters = checks.cluster_count(n_clusters, len(result.labels))
    assert result.regroup
    for snapshot in result.regroup(n_clusters):
        if snapshot.model:
            edits = (*model.edits, ("regroup", {"n_clusters": n_clusters}))
            snapshot = replace(
                snapshot, model=replace(snapshot.model, edits=edits), previous=result
            )
        yield snapshot


def add_cluster(
    result: ClusterSnapshot,
    data: Any,
    series: int,
    start: int,
    length: int,
    channel: int = 0,
    threshold: float | None = None,
) -> ClusterSnapshot:
    """A new cluster of the series that match this stretch, taken from wherever they were."""
    data, model = as_dataset(data), _model(result)
    shapelet = score(data, series, start, length, channel, balance=20)
    if threshold is None and shapelet.cut is None:
        raise InputError("That stretch does not divide the series. Choose another one.")
    limit = shapelet.cut.threshold if threshold is None and shapelet.cut else _distance(threshold)
    cluster = len(model.names)
    names = (f"Cluster {number}" for number in count(cluster + 1))
    model = replace(
        model,
        rules=(shape_rule(cluster, shapelet, limit, data), *model.rules),
        names=(*model.names, next(name for name in names if name not in model.names)),
    )
    changed = replace(
        result,
        measured=(shapelet.orderline, *result.measured),
        explanations=(*result.explanations, by_shapelet(cluster, shapelet, limit, data)),
    )
    arguments = {**shapelet.candidate._asdict(), "threshold": limit}
    return _applied(result, changed, model, "add_cluster", arguments)


def set_threshold(
    result: ClusterSnapshot, data: Any, cluster: int, threshold: float
) -> ClusterSnapshot:
    """Make a cluster exactly the series within `threshold` of its u-shapelet.

    Series that it lets go are unmatched, unless they had been taken from another cluster.
    """
    data, model, threshold = as_dataset(data), _model(result), _distance(threshold)
    cluster = _cluster(model, cluster)
    shapelet = result.explanations[cluster].shapelet
    if shapelet is None:
        raise InputError(f"{model.names[cluster]} has no u-shapelet, so it has no threshold.")
    kept = [i for i, rule in enumerate(model.rules) if rule.cluster != cluster]
    model = replace(
        model,
        rules=(shape_rule(cluster, shapelet, threshold, data), *(model.rules[i] for i in kept)),
        targets=tuple(UNMATCHED if target == cluster else target for target in model.targets),
    )
    explanations = list(result.explanations)
    explanations[cluster] = by_shapelet(cluster, shapelet, threshold, data)
    measured = (shapelet.orderline, *(result.measured[i] for i in kept))
    changed = replace(result, measured=measured, explanations=tuple(explanations))
    return _applied(
        result, changed, model, "set_threshold", {"cluster": cluster, "threshold": threshold}
    )


def rename(result: ClusterSnapshot, data: Any, cluster: int, name: str) -> ClusterSnapshot:
    model, name = _model(result), str(name).strip()
    cluster, names = _cluster(model, cluster), list(model.names)
    if not name or name in names[:cluster] + names[cluster + 1 :]:
        raise InputError("Give the cluster a name that no other cluster has.")
    names[cluster] = name
    return _applied(
        result,
        result,
        replace(model, names=tuple(names)),
        "rename",
        {"cluster": cluster, "name": name},
    )


def merge(result: ClusterSnapshot, data: Any, clusters: Iterable[int]) -> ClusterSnapshot:
    """Join clusters under the first's number and name. Later ones move up, and keep their names."""
    data, model = as_dataset(data), _model(result)
    joined = sorted({_cluster(model, cluster) for cluster in clusters})
    if len(joined) < 2:
        raise InputError("Choose at least two clusters to merge.")
    kept = [cluster for cluster in range(len(model.names)) if cluster not in joined[1:]]
    moved = (
        {UNMATCHED: UNMATCHED}
        | dict.fromkeys(joined, joined[0])
        | {c: i for i, c in enumerate(kept)}
    )
    model = replace(
        model,
        rules=tuple(replace(rule, cluster=moved[rule.cluster]) for rule in model.rules),
        targets=tuple(moved[target] for target in model.targets),
        names=tuple(model.names[c] for c in kept),
    )
    labels = np.array([moved[label] for label in range(UNMATCHED, result.n_clusters)])[
        result.labels + 1
    ]
    explanations = [replace(result.explanations[c], cluster=moved[c]) for c in kept]
    explainer = Explainer(data, labels, 0, Workers.create())
    aspects = tuple(result.aspects) or ("shape",)
    (explanations[joined[0]],) = filter(None, explainer.explain(joined[:1], aspects=aspects))
    return _applied(
        result,
        replace(result, explanations=tuple(explanations)),
        model,
        "merge",
        {"clusters": joined},
    )


def undo(result: ClusterSnapshot) -> ClusterSnapshot:
    """The result before its last edit; itself if it has none."""
    return result.previous or result


def replay(
    result: ClusterSnapshot, data: Any, edits: Iterable[tuple[str, Mapping[str, Any]]]
) -> ClusterSnapshot:
    """Make the edits of a model's log on a fresh result of the same data."""
    functions: dict[str, Any] = {f.__name__: f for f in (add_cluster, set_threshold, rename, merge)}
    functions["regroup"] = lambda *given, **named: drain(regroup(*given, **named))
    for name, arguments in edits:
        result = functions[checks.one_of("edit", name, list(functions))](result, data, **arguments)
    return result


def _applied(
    before: ClusterSnapshot,
    changed: ClusterSnapshot,
    model: Model,
    name: str,
    arguments: dict[str, Any],
) -> ClusterSnapshot:
    assert changed.classes
    labels, confidence, _ = model.decide(changed.classes, changed.measured)
    return replace(
        changed,
        labels=labels,
        confidence=confidence,
        note=before.note
        if name == "rename"
        else f"{summary(labels, len(model.names))} Changed by hand.",
        explanations=tuple(scored(explanation, labels) for explanation in changed.explanations),
        model=replace(model, edits=(*model.edits, (name, arguments))),
        previous=before,
    )


def _model(result: ClusterSnapshot) -> Model:
    if result.model is None:
        raise InputError("The clustering has not finished. Let it finish before changing it.")
    return result.model


def _cluster(model: Model, cluster: Any) -> int:
    if not model.names:
        raise InputError("There are no clusters to change. Add one first.")
    return checks.whole_number("cluster", cluster, 0, len(model.names) - 1)


def _distance(threshold: Any) -> float:
    return checks.number_above("threshold", threshold, 0)
