"""What was done, as a paragraph for a paper's methods section."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from ushapelet import prepare
from ushapelet.io.problems import counted
from ushapelet_app.export.bundle import Bundle, ClusterRun, KernelRun, SearchRun
from ushapelet_app.work.edits import changes_by_hand, unedited
from ushapelet_app.work.labels import known_labels

Sentences = Iterator[str]

_REFERENCES = {
    "Heidari Kapourchali, 2016": "Heidari Kapourchali, M. (2016). Unsupervised Shift-invariant "
    "Feature Learning from Time-series Data. Thesis, University of Memphis.",
    "Ulanova et al., 2015": "Ulanova, L., Begum, N. and Keogh, E. (2015). Scalable Clustering of "
    "Time Series with U-Shapelets. SIAM International Conference on Data Mining.",
    "Zakaria et al., 2012": "Zakaria, J., Mueen, A. and Keogh, E. (2012). Clustering Time Series "
    "using Unsupervised-Shapelets. IEEE International Conference on Data Mining, 785–794.",
}
_DISTANCE = (
    "A u-shapelet is a subsequence that some series contain and others lack (Zakaria et al., "
    "2012; Ulanova et al., 2015). Its distance to a series was the least Euclidean distance to any "
    "window of that series, both z-normalised, divided by the square root of its length."
)
_STRATEGIES = {
    "exact": "by scoring every candidate",
    "sush": "among the 1% of the candidates that SUSh ranks first (Ulanova et al., 2015)",
    "auto": "in the order of SUSh (Ulanova et al., 2015) and then more widely, within a fixed "
    "amount of work",
}
_APPROACHES = {
    "consensus": "by a consensus of the groupings from many views of them, such as their "
    "distances to sampled u-shapelets",
    "patterns": "by patterns that they match better than surrogate noise does; series with no "
    "such pattern were left unmatched",
    "split": "by removing the near side of the best u-shapelet and searching the rest again "
    "(Ulanova et al., 2015)",
}
_RARE = "by setting apart small groups that a single measure separates from the rest"
_LEARNERS = {
    "sparse": "sparse coding with matching pursuit",
    "spherical": "spherical clustering",
    "nmf": "non-negative matrix factorisation",
}


def methods_of(bundle: Bundle) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    paragraph = " ".join(_sentences(bundle))
    return paragraph, [entry for cited, entry in _REFERENCES.items() if cited in paragraph]


def changes_of(bundle: Bundle) -> list[str]:
    """The expert's edits in order, each with the names that the clusters had then."""
    result, changes = bundle.clusters.result if bundle.clusters else None, []
    while result and result.previous and result.model:
        kind, given = result.model.edits[-1]
        changes.append(_change(bundle, kind, given, result.previous.names, result.names))
        result = result.previous
    return changes[::-1]


def _change(
    bundle: Bundle,
    kind: str,
    given: Mapping[str, Any],
    before: tuple[str, ...],
    after: tuple[str, ...],
) -> str:
    if kind == "regroup":
        count = given["n_clusters"]
        return f"Asked for {f'{count} clusters' if count else 'an automatic number'}, afresh."
    if kind == "merge":
        return f"Merged {' and '.join(before[cluster] for cluster in given['clusters'])}."
    if kind == "add_cluster":
        return (
            f"Made {after[-1]} of the series within {given['threshold']:.3f} of series "
            f"{bundle.data.ids[given['series']]}, samples {given['start']} to "
            f"{given['start'] + given['length']}."
        )
    if kind == "rename":
        return f"Renamed {before[given['cluster']]} to {given['name']}."
    return f"Set the threshold of {before[given['cluster']]} to {given['threshold']:.4g}."


def _sentences(bundle: Bundle) -> Sentences:
    data = bundle.data
    spacing = f", {data.time.describe(1)} apart" if data.time and data.stamps is None else ""
    yield f"We analysed {data.describe()}{spacing}, with ushapelet {version('ushapelet')}."
    if steps := prepare.describe(bundle.steps):
        clauses = (f"({n}) {step[0].lower()}{step[1:-1]}" for n, step in enumerate(steps, 1))
        yield f"They came from these steps on the data as it was read: {'; '.join(clauses)}."
    if bundle.search or bundle.clusters:
        yield _DISTANCE
    if bundle.search:
        yield from _search(bundle.search)
    if bundle.clusters:
        yield from _clusters(bundle, bundle.clusters)
    if bundle.kernels:
        yield from _kernels(bundle.kernels)
    if bundle.studies:
        yield "The studies of kernels follow the tasks of a thesis (Heidari Kapourchali, 2016)."


def _search(run: SearchRun) -> Sentences:
    lengths = ", ".join(map(str, run.result.lengths))
    how = _STRATEGIES[run.settings["strategy"].lower()]
    yield (
        f"U-shapelets of {lengths} samples were sought {how}"
        f"{'' if run.result.done else ', until the search was stopped'} "
        f"(seed {run.settings['random_state']})."
    )
    yield (
        "Each was scored by its gap: the mean less one standard deviation of the far series’ "
        "distances, minus the mean plus one standard deviation of the near ones, at the best cut "
        f"whose sides differ in size by less than {run.result.balance:g} to 1."
    )


def _clusters(bundle: Bundle, run: ClusterRun) -> Sentences:
    result, seed = run.result, run.settings["random_state"]
    assert result.model
    asked, by_hand = run.settings["n_clusters"], changes_by_hand(result)
    for kind, given in result.model.edits:
        asked = given["n_clusters"] if kind == "regroup" else asked
    if result.approach in _APPROACHES:
        found, ways = unedited(result).model, _APPROACHES[result.approach]
        if found and found.rules and result.approach == "consensus":
            ways = f"{ways}, and {_RARE}" if found.assigner else _RARE
        yield f"The series were clustered {ways} (seed {seed})."
        count = f"set to {asked}" if asked else "chosen from the data"
        yield f"The number of clusters was {count}."
    else:
        yield f"A clustering found no structure in the series (seed {seed})."
    if matters := run.settings.get("matters"):
        yield f"Only {' and '.join(matters)} counted."
    if by_hand:
        yield f"The result was then adjusted by hand, in {counted(by_hand, 'step')}."
    if result.n_clusters:
        yield (
            "Each cluster was described by up to three conditions, whose faithfulness is the "
            "harmonic mean of their precision and recall."
        )
    if result.n_clusters and known_labels(bundle.data) is not None:
        yield "The known labels took no part in the automatic clustering, and served to score it."


def _kernels(run: KernelRun) -> Sentences:
    dictionary = run.result.dictionary
    lengths = ", ".join(map(str, sorted(set(dictionary.lengths.tolist()))))
    start = ", starting from the u-shapelets" * bool(run.settings.get("init"))
    yield (
        f"Kernels ({len(dictionary)}, of {lengths} samples) were learned by shift-invariant "
        f"{_LEARNERS[dictionary.method]}{start} (Heidari Kapourchali, 2016; seed "
        f"{run.settings['random_state']}){'' if run.result.done else ', and stopped early'}."
    )
