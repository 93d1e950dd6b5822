"""A run in words, and how two runs differ."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ushapelet import metrics
from ushapelet.dataset import Dataset
from ushapelet.display import percent
from ushapelet.io.problems import counted
from ushapelet_app.pages import wording
from ushapelet_app.project import Run
from ushapelet_app.state.outcomes import PAGES
from ushapelet_app.state.settings import SearchSettings
from ushapelet_app.work.edits import changes_by_hand
from ushapelet_app.work.labels import known_labels

Facts = Iterator[tuple[str, str]]

# Where a field's label is too short to stand alone, or it has none.
_LABELS = {
    "n_clusters": "Clusters asked for",
    "n_kernels": "Kernels asked for",
    "length": "Length asked for",
    "matters": "What matters",
    "sparsity": "Events allowed",
}


def title(run: Run) -> str:
    return f"Run {run.number}: {PAGES.get(run.analysis) or f'{run.analysis.capitalize()} study'}"


def headline(data: Dataset, run: Run) -> str:
    result = run.result
    if run.analysis == "search":
        best = result.best
        if best is None:
            return "No u-shapelet found"
        return f"Gap {best.gap:.2f} at length {wording.length(data, best.length)}"
    if run.analysis == "clusters":
        changed = ", changed by hand" * bool(changes_by_hand(result))
        return counted(result.n_clusters, "cluster") + changed
    if run.analysis == "kernels":
        count = counted(len(result.kernels), "kernel")
        return f"{count}, {percent(result.explained)} of the variance"
    return result.finding


def facts(data: Dataset, run: Run, fields: SearchSettings) -> dict[str, str]:
    """What a run found, and then its settings in the words of their `fields`."""
    finders = {"search": _of_search, "clusters": _of_clusters, "kernels": _of_kernels}
    found = dict(finders[run.analysis](data, run.result)) if run.analysis in finders else {}
    settings = dict(run.settings)
    for edit, given in run.result.model.edits if run.analysis == "clusters" else ():
        settings |= given if edit == "regroup" else {}
    for name, value in settings.items():
        if name == "init":
            found["Start from"] = counted(len(value), "u-shapelet")
        elif name == "channel":
            found["Channel"] = run.result.settings.get("channel", data.channels[0])
        elif name in fields.param:
            field = fields.param[name]
            label = _LABELS.get(name) or str(field.label)
            found[label] = _setting(value, getattr(field, "names", {}))
    return found


def verdict(first: Run, second: Run) -> str:
    """How far two runs agree, where their results can be held against each other."""
    if first.analysis != second.analysis:
        return "These runs answer different questions."
    one, other = first.result, second.result
    if first.analysis == "clusters":
        ari = metrics.agreement(one.labels, other.labels)["ari"]
        if np.isclose(ari, 1, rtol=0, atol=1e-12):
            return "They group the series in the same way."
        table = metrics.confusion(one.labels, other.labels).to_numpy()
        if (np.count_nonzero(table, axis=0) == 1).all():
            return f"Run {second.number} only divides groups of run {first.number} further."
        if (np.count_nonzero(table, axis=1) == 1).all():
            return f"Run {second.number} only joins groups of run {first.number}."
        return f"Their groups agree with an ARI of {ari:z.2f}: 1 is the same, and 0 is chance."
    if first.analysis == "search" and one.best and other.best:
        count, moved = len(one.best.orderline), np.setxor1d(one.best.members, other.best.members)
        differing = min(len(moved), count - len(moved))  # near and far may have changed places
        if not differing:
            return "Their u-shapelets divide the series in the same way."
        return f"Their u-shapelets divide the series differently: {differing:,} of {count:,} move."
    return ""


def _of_search(data: Dataset, result: Any) -> Facts:
    if best := result.best:
        yield "Gap", f"{best.gap:.3f}"
        yield "Length", wording.length(data, best.length)
        yield "Found in", wording.place(data, best)
        yield "Near side", f"{len(best.members):,} series"
    yield "Proven best", "Yes" if result.proven else "No" if result.done else "No, stopped early"


def _of_clusters(data: Dataset, result: Any) -> Facts:
    unmatched, *sizes = np.bincount(result.labels + 1, minlength=result.n_clusters + 1)
    yield "Sizes", ", ".join(f"{size:,}" for size in sizes) or "None"
    yield "Unmatched", f"{unmatched:,}"
    if (labels := known_labels(data)) is not None:
        yield "ARI with your labels", f"{metrics.agreement(labels, result.labels)['ari']:z.2f}"
    yield "Changes by hand", str(changes_by_hand(result))


def _of_kernels(data: Dataset, result: Any) -> Facts:
    lengths = sorted(set(result.dictionary.lengths.tolist()))
    yield "Variance explained", percent(result.explained)
    yield "Length", ", ".join(wording.length(data, length) for length in lengths)
    yield "Events", f"{result.uses.sum():,}" if result.done else "Stopped early"


def _setting(value: Any, names: dict[str, Any]) -> str:
    if value is None or value == "":
        return "Automatic"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    spelled = f"{value:g}" if isinstance(value, float) else str(value)
    return next((name for name, known in names.items() if known == value), spelled)
