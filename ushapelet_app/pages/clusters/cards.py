"""A card for each cluster."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet import prepare
from ushapelet.clustering.results import UNMATCHED, ClusterSnapshot, Explanation
from ushapelet.dataset import Dataset
from ushapelet.display import percent
from ushapelet_app.pages import wording
from ushapelet_app.pages.clusters.figures import SmallPlot
from ushapelet_app.pages.clusters.parts import badge
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.clusters.marks import cited_shapelet, group_names, groups_of, look_of
from ushapelet_app.plots.clusters.members import measured_condition, members_plot, reason_plot
from ushapelet_app.state.clusters import Clusters
from ushapelet_app.state.focus import explanation_of
from ushapelet_app.widgets.buttons import BUTTON, button
from ushapelet_app.widgets.fields import COMPACT
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style import GAP, SURFACE
from ushapelet_app.widgets.text import Text

_PER_PAGE = 6
_LEAST_HEIGHT = 240
_UNFAITHFUL = 0.8
_EMPTY = Markup(
    '<div class="empty"><h2>No clusters yet</h2><p>Press Find clusters. Each cluster gets a card '
    "here, with its series and what sets them apart.</p></div>"
)
_ADVICE = (
    "You can still ask for a number of clusters, look under Unusual, or make a cluster from a "
    "stretch under Adjust."
)
_REASON = Markup(
    '<span style="color: var(--mui-palette-text-primary)">{} <span title="{}">{}</span></span>{}'
)
_KEY = Markup(
    "<p>Left: some of a cluster’s series, bold or shaded where the reason applies. Right: its "
    "u-shapelet (thick) over their closest stretches, or the value that sets them apart. Others "
    "are grey. Faithful: how well the reason alone finds the cluster.</p>"
)


class _ClusterCard:
    def __init__(self, adjust: Callable[[int], None]) -> None:
        self._cluster = UNMATCHED
        self._title, self._reason = Text(align="center"), Text()
        self._adjust = button(
            "Adjust", lambda: adjust(self._cluster), height=22, sx=BUTTON | {"py": 0, "height": 22}
        )
        self._members, self._aligned = SmallPlot(ticks=4), SmallPlot(ticks=3)
        self._members.layout.stem, self._aligned.layout.stem = "cluster-series", "cluster-reason"
        self._members.layout.styles = {"flex": "1.35 1 0", "min-width": "0"}
        self._aligned.layout.styles = {"flex": "1 1 0", "min-width": "0"}
        self.layout = stack(
            row(self._title, self._adjust, sizing_mode="stretch_width", styles={"flex": "none"}),
            self._reason,
            row(self._members.layout, self._aligned.layout, styles={"gap": "2px"}),
            css_classes=["cluster"],
            styles=SURFACE | {"padding": "8px 8px 2px 14px", "gap": "2px"},
        )

    def draw(self, data: Dataset, grouping: ClusterSnapshot, cluster: int) -> None:
        self._cluster, labels = cluster, grouping.labels
        members, found = np.flatnonzero(labels == cluster), explanation_of(grouping, cluster)
        size = f"{len(members):,} series{_make_up(data, members)}"
        title = Markup('<h3 class="line">{} <span class="muted">{}</span></h3>')
        self._title.say(title.format(badge(grouping, cluster, 40), size))
        self._members.layout.title = self._aligned.layout.title = group_names(grouping)[cluster]
        self._reason.say(Markup("<p>{}</p>").format(_reason(data, grouping, cluster, found)))
        self._adjust.visible = grouping.done and cluster != UNMATCHED
        self._members.layout.visible = len(members) > 0
        look = look_of(grouping)
        if len(members):
            self._members.draw(members_plot(data, labels, cluster, found, look), data)
        reason = reason_plot(data, labels, found, look) if found else None
        self._aligned.layout.visible = reason is not None
        if found and reason is not None:
            self._aligned.draw(reason, (data, measured_condition(found) is None))


class ClusterCards(pn.viewable.Viewer):
    """A few cards, which are built when first needed and paged through the clusters."""

    def __init__(self, clusters: Clusters, adjust: Callable[[int], None], painter: Painter) -> None:
        super().__init__()
        self._clusters = clusters
        self._cards = [_ClusterCard(adjust) for _ in range(_PER_PAGE)]
        self._grid = stack(*(card.layout for card in self._cards))
        self._empty = Text(_EMPTY, sizing_mode="stretch_both", styles=SURFACE)
        self._pager = pmui.Pagination(count=1, visible=False, color="primary", **COMPACT)
        self._key = Text(align="center")
        foot = row(self._key, self._pager, sizing_mode="stretch_width", styles={"flex": "none"})
        self._results = stack(self._grid, foot, visible=False, styles={"gap": "4px"})
        self._layout = stack(self._empty, self._results)
        causes = clusters.param.grouping, self._pager.param.value
        painter.follow(self._arrange, *causes)
        for slot in range(_PER_PAGE):
            painter.follow(partial(self._draw, slot), *causes, rest=0.6)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _groups(self) -> list[int]:
        return groups_of(self._clusters.grouping) if self._clusters.grouping else []

    def _page(self) -> list[int]:
        groups = self._groups()
        first = min(self._pager.value or 0, max(len(groups) - 1, 0) // _PER_PAGE) * _PER_PAGE
        return groups[first : first + _PER_PAGE]

    def _arrange(self) -> None:
        count, grouping = len(self._groups()), self._clusters.grouping
        pages = max(math.ceil(count / _PER_PAGE), 1)
        page = min(self._pager.value or 0, pages - 1)
        self._pager.param.update(count=pages, value=page, visible=pages > 1)
        self._results.visible, self._empty.visible = count > 0, not count
        self._key.say(_KEY if grouping and grouping.explanations else "")
        columns = 1 if count < 3 else 2 if count < 5 else 3
        # The rows are there before their cards are, or the first cards would fill the page.
        rows = max(math.ceil(len(self._page()) / columns), 1)
        self._grid.styles = self._grid.styles | {
            "display": "grid",
            "grid-template-columns": f"repeat({columns}, 1fr)",
            "grid-template-rows": f"repeat({rows}, minmax(0, 1fr))",
        }
        self._grid.min_height = rows * (_LEAST_HEIGHT + GAP) - GAP
        for card in self._cards[len(self._page()) :]:
            card.layout.visible = False

    def _draw(self, slot: int) -> None:
        card, shown = self._cards[slot], self._page()
        card.layout.visible = slot < len(shown)
        if slot < len(shown):
            card.draw(self._clusters.data, self._clusters.grouping, shown[slot])


def _reason(
    data: Dataset, grouping: ClusterSnapshot, cluster: int, found: Explanation | None
) -> str:
    if not grouping.done and found is None:
        return "No cluster has claimed these." if cluster == UNMATCHED else "Provisional."
    if not grouping.n_clusters:
        return f"{grouping.note} {_ADVICE}"
    if found is None:
        return "These series match no cluster."
    if cluster not in grouping.labels:
        return "Your changes have left it no series. Merge it with another, or move its threshold."
    if not found.conditions:
        return "Nothing sets it apart."
    verdict = Markup('<span class="tag warning">Only {} faithful</span>')
    if found.faithfulness >= _UNFAITHFUL:
        verdict = Markup("<b>{} faithful</b>")
    detail = (
        f"This holds for {percent(found.recall)} of the cluster, and {percent(found.precision)} "
        "of the series for which it holds are in the cluster."
    )
    share, aside = percent(found.faithfulness), ""
    if found.shapelet and not cited_shapelet(found) and not measured_condition(found):
        source = wording.place(data, found.shapelet)
        aside = f" · The shape on the right, from {source}, is no part of this reason."
    return _REASON.format(found.sentence(data), detail, verdict.format(share), aside)


def _make_up(data: Dataset, members: np.ndarray) -> str:
    """The commonest label among some series or, for days without labels, the part of the week."""
    if data.labels is None:
        return _part_of_week(data, members)
    counts = pd.Series(data.labels[members]).value_counts()
    if not len(counts):
        return ""
    share = "all" if counts.iloc[0] == len(members) else f"{counts.iloc[0]:,}"
    return f", {share} with label {shorten(str(counts.index[0]))}"


def _part_of_week(data: Dataset, members: np.ndarray) -> str:
    days = np.median(data.lengths) * data.time.step / 86_400 if data.time else 0
    if not (0.9 < days < 1.1 and len(members) and prepare.is_dated(data)):
        return ""
    weekend = int((data.table["start"].iloc[members].dt.day_of_week >= 5).sum())
    count, part = max((weekend, "at weekends"), (len(members) - weekend, "on weekdays"))
    return f", {'all' if count == len(members) else f'{count:,}'} {part}"
