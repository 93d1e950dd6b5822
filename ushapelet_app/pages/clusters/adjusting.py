"""Steering: make a cluster from a u-shapelet, move a threshold, rename and merge."""

from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet.discovery.results import Shapelet
from ushapelet.display import sparkline
from ushapelet.distance.windows import LARGEST_DISTANCE
from ushapelet_app.pages import wording
from ushapelet_app.pages.clusters.figures import HandlePlot
from ushapelet_app.pages.clusters.parts import NO_RESULT, badge, sized_names
from ushapelet_app.pages.clusters.series import SeriesCard, match_in
from ushapelet_app.plots.clusters.decisions import threshold_plot
from ushapelet_app.plots.clusters.marks import cited_shapelet, colour_of
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.state.focus import Steering
from ushapelet_app.state.search import Search
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.fields import COMPACT, SELECT, offer
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.tables import Chooser

_LEAST = 0.001
_NOBODY = -1


class Adjusting(pn.viewable.Viewer):
    def __init__(self, steering: Steering, search: Search, painter: Painter) -> None:
        super().__init__()
        self._steering, self._search = steering, search
        clusters, focus = steering.clusters, steering.focus
        self._table = Chooser({"Shape": "74px", "Name": "auto", "Size": "66px"}, self._choose)
        self._name = pmui.TextInput(label="Name", sizing_mode="stretch_width", **COMPACT)
        self._merge = pmui.Select(label="Merge with", sizing_mode="stretch_width", **SELECT)
        self._fields = row(
            *(self._name, self._merge),
            sizing_mode="stretch_width",
            margin=(10, 6, 0, 0),
            styles={"flex": "none"},
        )
        self._list = Card("choices", stack(self._fields, self._table), share=0.42)
        self._list.explain(
            "Clusters and u-shapelets",
            "Click a cluster to change it, or another u-shapelet to make a cluster from it. "
            "The Search page’s finds are listed too.",
        )
        self._series = SeriesCard(focus, self._brush)
        self._plot = HandlePlot(self._move, lambda series: setattr(focus, "series", series))
        self._threshold = pmui.FloatInput(
            label="Threshold",
            start=0,
            end=LARGEST_DISTANCE,
            step=0.01,
            format="0.000",
            width=110,
            **COMPACT,
        )
        self._apply = button("Apply", steering.apply, "contained", height=36)
        self._cut = Card("threshold", self._plot.layout, self._threshold, self._apply)
        right = stack(self._series, self._cut, styles={"flex": "1 1 0"})
        self._layout = row(self._list, right, min_height=480)

        self._dragged_to: float | None = None
        self._draw_fields()  # a field misses what it is sent while the browser first draws it
        self._name.param.watch(self._rename, "value")
        self._merge.param.watch(self._merge_with, "value")
        self._threshold.value = round(steering.threshold, 3)
        self._threshold.param.watch(self._type_threshold, "value")
        chosen = clusters.param.grouping, steering.param.cluster, steering.param.shapelet
        jobs = clusters.job.param.status, clusters.editing.param.status
        painter.follow(self._draw_list, *chosen, search.param.ranking, search.param.shown)
        painter.follow(self._draw_fields, *chosen, *jobs, rest=0)
        painter.follow(self._draw_cut, *chosen, steering.param.threshold, focus.param.series, *jobs)
        painter.follow(self._draw_series, *focus.causes, steering.param.shapelet)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _choose(self, key: int | Shapelet) -> None:
        if isinstance(key, Shapelet):
            self._steering.draft(key)
        else:
            self._steering.choose(key)

    def _brush(self, start: int, length: int) -> None:
        if self._steering.clusters.result:
            self._steering.brush(start, length)

    def _move(self, threshold: float) -> None:
        limited = float(np.clip(threshold, _LEAST, LARGEST_DISTANCE))
        self._dragged_to = threshold
        self._steering.threshold = limited

    def _type_threshold(self, event: Any) -> None:
        if event.new is not None and event.new != round(self._steering.threshold, 3):
            self._steering.threshold = max(float(event.new), _LEAST)

    def _rename(self, event: Any) -> None:
        result, cluster = self._steering.clusters.result, self._steering.cluster
        if result and cluster is not None and event.new != result.names[cluster]:
            self._steering.rename(event.new)

    def _merge_with(self, event: Any) -> None:
        if event.new not in (None, _NOBODY):
            self._steering.merge_with(event.new)

    def _draw_list(self) -> None:
        steering, search, result = self._steering, self._search, self._steering.clusters.result
        if result is None:
            self._list.hint(NO_RESULT)
            return
        keys: list[int | Shapelet] = list(range(result.n_clusters))
        sizes = np.bincount(result.labels + 1, minlength=result.n_clusters + 1)[1:]
        rows: list[tuple[str, str, str]] = [
            (
                sparkline(one.shapelet.values, colour_of(result, one.cluster))
                if one.shapelet
                else "",
                badge(result, one.cluster, 40),
                f"{sizes[one.cluster]:,}",
            )
            for one in result.explanations
        ]
        others = [
            *(
                (s, f"Search: {f'runner-up {n}' if n else 'best'}")
                for n, s in enumerate(search.ranking)
            ),
            (search.shown, "Search: on show"),
            *(
                (shapelet, f"Also explains {result.names[one.cluster]}")
                for one in result.explanations
                for shapelet, condition in zip(one.shapelets, one.conditions, strict=True)
                if shapelet is not one.shapelet and not condition.above
            ),
            (steering.shapelet if steering.cluster is None else None, "Your stretch"),
        ]
        for shapelet, name in others:
            if shapelet and shapelet not in keys:
                keys.append(shapelet)
                line = sparkline(shapelet.values, SCREEN.palette.ink)
                rows.append((line, name, ""))
        self._table.fill(keys, rows)
        self._table.mark(steering.shapelet if steering.cluster is None else steering.cluster)
        self._list.hint("" if keys else "Drag across a stretch of the series on the right.")

    def _draw_fields(self) -> None:
        clusters, cluster = self._steering.clusters, self._steering.cluster
        self._fields.visible = cluster is not None
        if clusters.result is None or cluster is None:
            return
        names = clusters.result.names
        self._name.disabled = self._merge.disabled = clusters.busy
        if not clusters.busy:
            self._name.param.update(value=names[cluster], value_input=names[cluster])
            options = {
                key: c for key, c in sized_names(clusters.result).items() if cluster != c >= 0
            }
            offer(self._merge, {"Choose…": _NOBODY} | options, _NOBODY)

    def _draw_series(self) -> None:
        focus, shapelet = self._steering.focus, self._steering.shapelet
        stretch, meaning = match_in(focus, shapelet), ""
        if shapelet and stretch and shapelet.series == focus.series:
            meaning = f"Shaded: the u-shapelet, of length {wording.length(focus.data, stretch[1])}."
        elif shapelet and stretch:
            meaning = f"Shaded: its match, at distance {shapelet.orderline[focus.series]:.2f}."
        self._series.show_stretch(stretch, meaning)

    def _draw_cut(self) -> None:
        steering, clusters = self._steering, self._steering.clusters
        result, shapelet, cluster = clusters.result, steering.shapelet, steering.cluster
        self._threshold.visible = self._apply.visible = bool(result and shapelet)
        if result is None or shapelet is None:
            self._cut.explain("Threshold", "How close a series must come to a u-shapelet.")
            lacking = "This cluster has no u-shapelet. " * (cluster is not None)
            self._cut.hint(
                f"{lacking}Drag across a stretch above to try it." if result else NO_RESULT
            )
            return
        within = steering.within
        count = np.count_nonzero(within)
        if cluster is None:
            title, label = Markup("A new cluster"), "Make a cluster"
            effect = f"It would take the {count:,} series on its left from wherever they are."
        else:
            title, label = badge(result, cluster), "Apply"
            members = result.labels == cluster
            joining, leaving = np.sum(within & ~members), np.sum(members & ~within)
            effect = (
                f"Apply makes the cluster exactly the {count:,} series on its left: "
                f"{joining:,} would join and {leaving:,} leave."
            )
            if not cited_shapelet(result.explanations[cluster]):
                effect += " So far, this shape is no part of the cluster’s reason."
        self._cut.explain(title, f"Drag the line. {effect}", "distance of each series")
        self._apply.param.update(label=label, disabled=clusters.busy)
        self._threshold.value = round(steering.threshold, 3)
        plot = threshold_plot(
            clusters.data, result, shapelet, steering.threshold, steering.focus.series
        )
        self._plot.draw(plot, clusters.data)
        # The browser is ahead of the server while the line is dragged, and must not be pulled back.
        if steering.threshold != self._dragged_to:
            self._dragged_to = None
            self._plot.place(steering.threshold)
        self._cut.hint()
