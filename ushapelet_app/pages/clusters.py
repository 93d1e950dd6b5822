"""The Clusters page: a card for each cluster."""

import math
from functools import partial

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet.clustering.results import UNMATCHED, ClusterSnapshot
from ushapelet.dataset import Dataset
from ushapelet_app.pages import wording
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.plots.series import CLUSTER_LINES, cluster_plot
from ushapelet_app.state.clusters import Clusters
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.cards import PlotCard, stack
from ushapelet_app.widgets.fields import COMPACT, SELECT
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.run_bar import RunBar, length_field
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.text import Text, swatch

_PER_PAGE = 6
_EMPTY = Markup(
    '<div class="empty"><h2>No clusters yet</h2><p>Press Find clusters. Each cluster gets a card '
    "here, with the stretch that its series share in colour.</p></div>"
)


class ClustersPage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        clusters = workspace.clusters
        count = pmui.Select.from_param(clusters.settings.param.n_clusters, width=125, **SELECT)
        bar = RunBar(
            clusters,
            painter,
            "Find clusters",
            lambda: describe(clusters),
            fields=[count, length_field(clusters)],
            advanced=["method", "strategy", "effort", "balance", "random_state"],
        )
        self._layout = stack(bar, ClusterCards(clusters, painter))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def describe(clusters: Clusters) -> tuple[str, str]:
    """The status: a headline, and a line of detail."""
    job, snapshot = clusters.job, clusters.snapshot
    if clusters.waiting:
        return "Paused" if job.status == "paused" else "Clustering…", "Preparing the series"
    if snapshot is None:
        return (
            "Sort your series into kinds",
            "Series that share a shape form a cluster. Labels play no part in finding them.",
        )
    count, unmatched = snapshot.n_clusters, int((snapshot.labels == UNMATCHED).sum())
    headline = f"{count or 'No'} cluster{'' if count == 1 else 's'}"
    if not snapshot.done:
        headline += " so far"
        state = {"paused": ["Paused"], "stopped": ["Stopped"]}.get(job.status, [])
        note = [snapshot.note.rstrip(".")] if job.status == "running" else []
        return headline, " · ".join([*state, *note, *wording.progress(job, snapshot.progress)])
    if unmatched:
        headline += f", {unmatched:,} series unmatched"
    if scores := clusters.agreement:
        return (
            f"{headline} · Rand index {scores['rand_index']:.2f}, ARI {scores['ari']:.2f}",
            f"{snapshot.note} Scores of 1 match your labels; an ARI of 0 is chance.",
        )
    return headline, snapshot.note


class ClusterCards(pn.viewable.Viewer):
    """A fixed set of cards that is paged through the clusters."""

    def __init__(self, clusters: Clusters, painter: Painter) -> None:
        super().__init__()
        self._clusters = clusters
        self._cards = [PlotCard("cluster") for _ in range(_PER_PAGE)]
        self._grid = stack(*self._cards)
        self._results = stack(self._grid, visible=False)
        self._empty = Text(_EMPTY, sizing_mode="stretch_both", styles=SURFACE)
        self._pager = pmui.Pagination(count=1, visible=False, color="primary", **COMPACT)
        self._layout = stack(self._empty, self._results, self._pager)
        causes = clusters.param.grouping, self._pager.param.value
        painter.follow(self._arrange, *causes)
        for slot in range(_PER_PAGE):
            painter.follow(partial(self._draw, slot), *causes)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _groups(self) -> list[int]:
        """The clusters, then the unmatched."""
        grouping = self._clusters.grouping
        present = [] if grouping is None else np.unique(grouping.labels).tolist()
        return sorted(present, key=lambda cluster: cluster == UNMATCHED)

    def _arrange(self) -> None:
        count = len(self._groups())
        pages = max(math.ceil(count / _PER_PAGE), 1)
        self._pager.param.update(count=pages, value=min(self._pager.value or 0, pages - 1))
        self._pager.visible, self._results.visible, self._empty.visible = (
            pages > 1,
            count > 0,
            not count,
        )
        self._grid.styles = self._grid.styles | {
            "display": "grid",
            "grid-template-columns": f"repeat({2 if count <= 4 else 3}, minmax(0, 1fr))",
            "grid-template-rows": "repeat(2, minmax(230px, 1fr))",
        }

    def _draw(self, slot: int) -> None:
        card, groups = self._cards[slot], self._groups()
        index = (self._pager.value or 0) * _PER_PAGE + slot
        card.layout.visible = index < len(groups)
        if index >= len(groups):
            return
        data, grouping, cluster = self._clusters.data, self._clusters.grouping, groups[index]
        members = np.flatnonzero(grouping.labels == cluster)
        shapelet = next((e.shapelet for e in grouping.explanations if e.cluster == cluster), None)
        if shapelet:
            explanation = (
                f"In colour: matches to a u-shapelet from {wording.place(data, shapelet)}, "
                f"length {wording.length(data, shapelet.length)}."
            )
        else:
            explanation = _without_shapelet(grouping, cluster)
        card.explain(
            swatch(SCREEN.palette.group(cluster), _title(grouping, cluster)),
            Markup("{}<br>{}").format(explanation, _make_up(data, members)),
            f"{len(members):,} series"
            + (f", {CLUSTER_LINES} drawn" * (len(members) > CLUSTER_LINES)),
        )
        card.draw(cluster_plot(data, cluster, members, shapelet), data)


def _title(grouping: ClusterSnapshot, cluster: int) -> str:
    if cluster != UNMATCHED:
        return f"Cluster {cluster + 1}"
    return "Unmatched" if grouping.done else "Not sorted yet"


def _without_shapelet(grouping: ClusterSnapshot, cluster: int) -> str:
    if cluster != UNMATCHED:
        return "The series that no other cluster claims."
    return "These series match no cluster." if grouping.done else "No cluster has claimed these."


def _make_up(data: Dataset, members: np.ndarray) -> str:
    """The commonest labels among some series."""
    if data.labels is None:
        return ""
    counts = pd.Series(data.labels[members]).value_counts()
    parts = [
        f"{count:,} with label {shorten(str(name))}" for name, count in counts.iloc[:2].items()
    ]
    rest = len(members) - counts.iloc[:2].sum()
    return ", ".join([*parts, *([f"{rest:,} other"] if rest else [])]) + "."
