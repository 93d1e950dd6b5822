"""Results as small tables for a notebook. They take the notebook's colours, and escape all text."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from markupsafe import Markup

_MOST_ROWS = 12
_MOST_CLUSTERS = 60
_STRETCHES = 50
_COLOUR = "#2f7fe8"
_CELL = Markup('<{0} style="text-align: left; padding: 2px 8px">{1}</{0}>')


class Displayed:
    """Has Jupyter show a result through `html`."""

    def _repr_html_(self) -> str | None:
        return html(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """This too, since a notebook prefers the one that scikit-learn's estimators inherit."""
        shown = html(self)
        return {"text/plain": repr(self)} | ({"text/html": shown} if shown else {})


def html(result: Any, data: Any = None) -> str | None:
    """A dataset, a snapshot, a u-shapelet or a fitted estimator; None for anything else.

    With the `data` of a clustering, each cluster's reason is a sentence in the data's own units.
    """
    names = (kind.__name__ for kind in type(result).__mro__)
    view = next((_VIEWS[name] for name in names if name in _VIEWS), None)
    shown = view(result, data) if view else None
    # The classes keep a notebook from taking dollar signs for mathematics.
    return shown and f'<div class="tex2jax_ignore mathjax_ignore">{shown}</div>'


def percent(share: float) -> str:
    """Rounded down, so that 100% means that there is no exception."""
    return f"{int(100 * share + 1e-9)}%"


def kernels_explain(count: int, explained: float) -> str:
    subject = "1 kernel explains" if count == 1 else f"{count} kernels explain"
    return f"{subject} {percent(explained)} of the variance"


def sparkline(values: np.ndarray, colour: str = _COLOUR, width: int = 56) -> Markup:
    """A shape, small enough for a row of a table. Of several channels, the first."""
    values = np.asarray(values, float)
    values = values[:, 0] if values.ndim > 1 else values
    present = np.flatnonzero(~np.isnan(values))
    if len(present) < 2:
        return Markup()
    parts = np.array_split(present, min(len(present), _STRETCHES))
    kept = np.unique([part[[values[part].argmin(), values[part].argmax()]] for part in parts])
    x = 1 + (width - 2) * kept / (len(values) - 1)
    y = np.interp(values[kept], (values[kept].min(), values[kept].max()), (17, 1))
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))
    return Markup(
        '<svg width="{}" height="18" style="display:block"><polyline points="{}" '
        'fill="none" stroke="{}" stroke-width="1.5"/></svg>'
    ).format(width, points, colour)


def _dataset(data: Any, _: Any) -> Markup:
    facts = [f"{data.time.describe(1)} apart"] if data.time and data.stamps is None else []
    facts += [f"channels {', '.join(data.channels)}"] * (len(data.channels) > 1)
    table = data.table.filter(["id", "label", "start"]).head(_MOST_ROWS)
    rows = (
        [*row, f"{data.lengths[series]:,}", sparkline(data.signal(series), width=160)]
        for series, row in enumerate(table.itertuples(index=False))
    )
    heading = _heading(data.describe(), "; ".join(facts))
    return heading + _table([*table.columns, "length", ""], rows, len(data))


def _shapelets(shapelets: Sequence[Any]) -> Markup:
    rows = (
        [sparkline(one.values, width=100), f"{one.gap:.3f}", *one.candidate, len(one.members)]
        for one in shapelets
    )
    header = ["", "gap", "series", "start", "length", "channel", "members"]
    return _table(header, rows, len(shapelets))


def _search(snapshot: Any, _: Any) -> Markup:
    best = snapshot.best
    title = f"Best gap {best.gap:.3f}, length {best.length}" if best else "No u-shapelet"
    heading = _heading(title + _unfinished(snapshot), snapshot.verdict)
    return heading + (_shapelets([best, *snapshot.runners_up]) if best else Markup())


def _clusters(
    note: str, labels: np.ndarray, names: Sequence[str], explanations: Sequence[Any], data: Any
) -> Markup:
    rows = (
        [
            one.cluster,
            names[one.cluster],
            f"{np.count_nonzero(labels == one.cluster):,}",
            sparkline(one.shapelet.values, width=100)
            if one.shapelet in filter(None, one.shapelets)
            else "",
            _reason(one) if data is None else one.sentence(data),
            percent(one.faithfulness),
        ]
        for one in explanations
    )
    title, _, detail = note.partition(". ")
    header = ["label", "name", "size", "u-shapelet", "reason", "faithful"]
    return _heading(title, detail) + _table(header, rows, len(explanations), _MOST_CLUSTERS)


def _reason(explanation: Any) -> str:
    """In samples and bare numbers: a result does not hold its data."""

    def phrase(condition: Any) -> str:
        measure, kind = condition.measure, type(condition.measure).__name__
        what = {"Level": "level", "Spread": "standard deviation"}.get(kind, kind.lower())
        if kind == "Shape":
            what = f"distance to series {measure.source} from sample {measure.start}"
        bound = f"{'>' if condition.above else '≤'} {condition.threshold:.3g}"
        return f"{getattr(measure, 'name', what)} {bound}"

    return (", or " if explanation.either else ", and ").join(map(phrase, explanation.conditions))


def _clustering(snapshot: Any, data: Any) -> Markup:
    note = snapshot.note if snapshot.done else f"Clustering{_unfinished(snapshot)}. {snapshot.note}"
    return _clusters(note, snapshot.labels, snapshot.names, snapshot.explanations, data)


def _fitted_clustering(model: Any, data: Any) -> Markup | None:
    if not hasattr(model, "labels_"):
        return None
    return _clusters(model.note_, model.labels_, model.model_.names, model.explanations_, data)


def _kernels(
    kernels: Sequence[np.ndarray], table: Any, explained: float, state: str = ""
) -> Markup:
    rows = (
        [number, sparkline(kernel, width=160), *map(_number, row)]
        for kernel, (number, *row) in zip(kernels, table.itertuples(), strict=True)
    )
    heading = _heading(kernels_explain(len(kernels), explained) + state, "")
    return heading + _table(["kernel", "", *table.columns], rows, len(kernels), _MOST_CLUSTERS)


def _learning(snapshot: Any, _: Any) -> Markup:
    return _kernels(snapshot.kernels, snapshot.table, snapshot.explained, _unfinished(snapshot))


def _fitted_kernels(learner: Any, _: Any) -> Markup | None:
    if not hasattr(learner, "table_"):
        return None
    return _kernels(learner.kernels_, learner.table_, learner.explained_)


def _study(result: Any, _: Any) -> Markup:
    shown = _heading(
        result.question + _unfinished(result), " ".join([result.finding, *result.notes])
    )
    if (table := result.tables.get("summary")) is not None:
        rows = (map(_number, row) for row in table.itertuples(index=False))
        shown += _table(table.columns, rows, len(table), _MOST_CLUSTERS)
    return shown


def _unfinished(snapshot: Any) -> str:
    return "" if snapshot.done else f" ({snapshot.progress:.0%} done)"


def _number(value: Any) -> Any:
    return ("" if np.isnan(value) else f"{value:.4g}") if isinstance(value, float) else value


def _heading(title: str, detail: str) -> Markup:
    return Markup("<p><b>{}</b><br>{}</p>").format(title, detail)


def _table(
    header: Iterable[Any], rows: Iterable[Iterable[Any]], count: int, most: int = _MOST_ROWS
) -> Markup:
    def line(tag: str, cells: Iterable[Any]) -> Markup:
        return Markup("<tr>{}</tr>").format(Markup().join(_CELL.format(tag, c) for c in cells))

    body = Markup().join(line("td", cells) for cells in islice(rows, most))
    table = Markup("<table><thead>{}</thead><tbody>{}</tbody></table>")
    rest = Markup("<p>and {:,} more</p>").format(count - most) if count > most else ""
    return table.format(line("th", header), body) + rest if count else Markup()


# By name, so that this module imports none of the classes that use it.
_VIEWS: dict[str, Callable[[Any, Any], Markup | None]] = {
    "Dataset": _dataset,
    "Shapelet": lambda shapelet, _: _shapelets([shapelet]),
    "SearchSnapshot": _search,
    "ClusterSnapshot": _clustering,
    "UShapeletClustering": _fitted_clustering,
    "KernelSnapshot": _learning,
    "KernelLearner": _fitted_kernels,
    "StudyResult": _study,
}
