"""Results as tables. A table's name is that of its file and of its sheet."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from ushapelet import metrics
from ushapelet.dataset import Dataset
from ushapelet_app.export.bundle import Bundle, ClusterRun, KernelRun
from ushapelet_app.export.spreadsheets import MOST_SHEET_CELLS, Table
from ushapelet_app.work.labels import known_labels

if TYPE_CHECKING:
    from ushapelet.clustering.results import ClusterSnapshot
    from ushapelet.discovery.results import Shapelet
    from ushapelet.kernels.results import KernelSnapshot

Tables = Iterator[tuple[str, Table]]

# What each analysis is sure to write, so that a folder can be checked before the work.
_OF_SHAPELETS = ("shapelets", "shapelet_values", "orderlines", "matches", "metrics")
MAIN_TABLES = {
    "search": _OF_SHAPELETS,
    "clusters": ("labels", "clusters", *_OF_SHAPELETS),
    "kernels": ("kernels", "waveforms", "spectra", "events", "metrics"),
}
SCORES = {
    "rand_index": ("Rand index", "The share of pairs of series on which labels and clusters agree"),
    "ari": ("ARI", "The same, adjusted so that chance gives 0"),
    "nmi": ("NMI", "The information that labels and clusters share, from 0 to 1"),
    "conditional_entropy": ("Conditional entropy", "Bits of the label left unknown; 0 is best"),
    "f_measure": ("F-measure", "How well each label is matched by some cluster, from 0 to 1"),
}
SILHOUETTE = "How far apart the clusters are by their u-shapelets: 1 is far, 0 is touching"
STABILITY = "ARI with new clusterings of random parts of the data: 1 is the same each time"


class Listed(NamedTuple):
    role: str
    shapelet: "Shapelet"
    threshold: float


def tables_of(bundle: Bundle) -> dict[str, Table]:
    data = bundle.data
    tables: dict[str, Table] = {}
    if bundle.clusters:
        tables |= dict(_cluster_tables(data, bundle.clusters))
    if listed := listed_shapelets(bundle):
        tables |= dict(_shapelet_tables(data, listed))
    if bundle.kernels:
        tables |= dict(_kernel_tables(data, bundle.kernels))
    if rows := list(_metrics(bundle)):
        scores = pd.DataFrame(rows, columns=["analysis", "metric", "value", "meaning"])
        tables["metrics"] = Table("How good each result is.", scores)
    for study in bundle.studies:
        for name, rows_of_study in study.tables.items():
            tables[f"{study.study}_{name}"] = Table(study.question, rows_of_study)
    return tables


def labels_table(data: Dataset, result: "ClusterSnapshot") -> pd.DataFrame:
    """A row for each series: its cluster (-1 if unmatched), and what the data says of it."""
    assert result.confidence is not None
    columns = {
        "id": data.ids,
        "cluster": result.labels,
        "name": _names(result)[result.labels],
        "confidence": np.round(result.confidence, 3),
    }
    return pd.DataFrame(columns).join(data.table.filter(["label", "source", "start"]))


def listed_shapelets(bundle: Bundle) -> list[Listed]:
    """The search's u-shapelets, and then those that explain the clusters."""
    found = []
    if search := bundle.search:
        roles = [("Best", search.result.best), ("Chosen", search.chosen)]
        roles[1:1] = ((f"Runner-up {n}", s) for n, s in enumerate(search.result.runners_up, 1))
        found += [Listed(r, s, s.cut.threshold if s.cut else np.nan) for r, s in roles if s]
    result = bundle.clusters.result if bundle.clusters else None
    for one in result.explanations if result else ():
        name = _names(result)[one.cluster]
        for shapelet, condition in zip(one.shapelets, one.conditions, strict=True):
            if shapelet:
                role = "Lacking in" if condition.above else "Explains"
                found.append(Listed(f"{role} {name}", shapelet, condition.threshold))
        if one.shapelet and one.shapelet not in one.shapelets:
            found.append(Listed(f"Closest to marking {name}", one.shapelet, one.threshold))
    return found


def _names(result: "ClusterSnapshot | None") -> np.ndarray:
    return np.array([*(result.names if result else ()), "Unmatched"], object)


def _cluster_tables(data: Dataset, run: ClusterRun) -> Tables:
    result, names = run.result, _names(run.result)
    yield "labels", Table("Each series’ cluster and confidence.", labels_table(data, result))
    sizes = np.bincount(result.labels + 1, minlength=len(names))[1:]
    rows = [
        (
            e.cluster,
            names[e.cluster],
            sizes[e.cluster],
            e.sentence(data),
            e.faithfulness,
            e.precision,
            e.recall,
        )
        for e in result.explanations
    ]
    columns = ["cluster", "name", "size", "explanation", "faithfulness", "precision", "recall"]
    yield "clusters", Table("What sets each cluster apart.", pd.DataFrame(rows, columns=columns))
    known = known_labels(data)
    if known is not None and result.n_clusters:
        counts = metrics.confusion(known, result.labels)
        counts = counts[sorted(counts, key=lambda cluster: cluster < 0)]
        counts = counts.set_axis(names[counts.columns], axis=1).reset_index(allow_duplicates=True)
        yield "confusion", Table("How many series of each label are in each cluster.", counts)
    if run.unusual and run.unusual.ranked:
        odd = pd.DataFrame(run.unusual.ranked)
        series = odd.pop("series").to_numpy()
        odd.insert(0, "id", np.array(data.ids, object)[series])
        odd.insert(1, "name", names[result.labels[series]])
        odd["channel"] = np.array(data.channels, object)[odd["channel"]]
        yield "unusual", Table("The most unusual series, each with its oddest stretch.", odd)
    if run.comparison:
        table = run.comparison.table(known).reset_index(names="method")
        against = "this result" if known is None else "the labels"
        yield "comparison", Table(f"Beside k-means, each scored against {against}.", table)
    if run.assigned:
        yield (
            "assigned",
            Table("The second file’s series, by cluster.", labels_table(*run.assigned)),
        )


def _shapelet_tables(data: Dataset, listed: list[Listed]) -> Tables:
    rows, values, distances, starts = [], [], {}, {}
    every = np.arange(len(data))
    for number, (role, one, threshold) in enumerate(listed, 1):
        name, samples = f"u{number}", one.start + np.arange(one.length)
        times = _seconds(data, np.full(one.length, one.series), samples)
        rows.append(
            {
                "shapelet": name,
                "role": role,
                "id": data.ids[one.series],
                "channel": data.channels[one.channel],
                "start": one.start,
                "length": one.length,
                **{unit: at[0] for unit, at in times.items()},
                "gap": one.gap if one.cut else np.nan,
                "threshold": threshold,
                "within": np.count_nonzero(one.orderline <= threshold),
            }
        )
        raw = {"shapelet": name, "sample": samples, **times, "value": one.values, "z": one.shape}
        values.append(pd.DataFrame(raw))
        distances[name], lacking = one.orderline, one.positions < 0
        starts[f"{name}_start"] = pd.Series(one.positions, dtype="Int64").mask(lacking)
        for unit, at in _seconds(data, every, one.positions.clip(0)).items():
            starts[f"{name}_{unit}"] = pd.Series(at).mask(lacking)
    series = data.table.filter(["id", "label"])
    yield "shapelets", Table("Where each u-shapelet comes from.", pd.DataFrame(rows))
    yield "shapelet_values", Table("Each u-shapelet’s raw and z-scored values.", pd.concat(values))
    orderlines, matches = (series.join(pd.DataFrame(part)) for part in (distances, starts))
    yield "orderlines", Table("Each series’ distance to each u-shapelet.", orderlines)
    yield "matches", Table("Where each series comes closest to each u-shapelet.", matches)


def _seconds(data: Dataset, series: np.ndarray, samples: np.ndarray) -> dict[str, np.ndarray]:
    """The column of times since the series' starts; none without a time base."""
    if data.time is None:
        return {}
    if data.stamps is None:
        return {"seconds": np.round(samples * data.time.step, 9)}
    return {"seconds": data.stamps_at(series, samples)}


def _kernel_tables(data: Dataset, run: KernelRun) -> Tables:
    """Numbers only, with series, kernels and channels counted from 1."""
    result, names = run.result, [f"channel_{c + 1}" for c in range(len(data.channels))]
    waveforms = [pd.DataFrame(k, columns=names if names[1:] else ["value"]) for k in result.kernels]
    spectra = [pd.DataFrame({"power": s.power}, s.frequencies) for s in result.dictionary.spectra]
    numbers = range(len(waveforms))
    tables = {
        "kernels": ("Each kernel’s length, frequency and use.", result.table.reset_index()),
        "waveforms": (
            "Each kernel’s values.",
            pd.concat(waveforms, keys=numbers, names=["kernel", "sample"]).reset_index(),
        ),
        "spectra": (
            "Each kernel’s power spectrum.",
            pd.concat(spectra, keys=numbers, names=["kernel", "frequency"]).reset_index(),
        ),
    }
    for name, (about, table) in tables.items():
        yield name, Table(about, table.assign(kernel=table["kernel"] + 1))
    yield "events", _events_table(data, result)


def _events_table(data: Dataset, result: "KernelSnapshot") -> Table:
    """Beyond what a sheet holds, the data is encoded only when the events are written out."""
    from ushapelet.kernels.encoding import encoded_parts

    def parts() -> Iterator[pd.DataFrame]:
        for events in encoded_parts(result.dictionary, data):
            part = events.rename(columns={"time": "sample"})
            for unit, at in _seconds(data, *part[["series", "sample"]].to_numpy().T).items():
                part.insert(3, unit, at)
            yield part.assign(series=part["series"] + 1, kernel=part["kernel"] + 1)

    about, first = "When each kernel occurs, and how strongly.", []
    for part in parts():
        first.append(part)
        if sum(one.size for one in first) > MOST_SHEET_CELLS:
            total = int(result.uses.sum()) if result.done else None
            return Table(about, pd.concat(first, ignore_index=True), parts, total)
    return Table(about, pd.concat(first, ignore_index=True))


def _metrics(bundle: Bundle) -> Iterator[tuple[str, str, float, str]]:
    if bundle.search and (best := bundle.search.result.best):
        yield "search", "Gap", best.gap, "How cleanly the best u-shapelet divides the series"
    if (run := bundle.clusters) and run.result.n_clusters:
        from ushapelet.clustering.quality import silhouette

        if (known := known_labels(bundle.data)) is not None:
            for key, value in metrics.agreement(known, run.result.labels).items():
                yield "clusters", SCORES[key][0], value, SCORES[key][1]
        yield "clusters", "Silhouette", silhouette(run.result), SILHOUETTE
        if run.stability:
            yield "clusters", "Stability", run.stability.mean, STABILITY
    if bundle.kernels:
        explained = bundle.kernels.result.explained
        yield "kernels", "Explained", explained, "The share of the variance that the events rebuild"
