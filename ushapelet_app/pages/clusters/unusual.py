"""The most unusual series, each with the stretch that makes it so."""

from functools import partial

import panel as pn
import param

import ushapelet
from ushapelet.clustering.measures import describe_span
from ushapelet.clustering.unusual import Oddity
from ushapelet_app.pages.clusters.parts import NO_RESULT, badge, waiting_for
from ushapelet_app.pages.clusters.series import Brush, SeriesCard
from ushapelet_app.state.clusters import Clusters
from ushapelet_app.state.focus import Focus
from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.layout import row
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.tables import Chooser


class Unusual(pn.viewable.Viewer):
    ranked = param.Parameter((), doc="The oddities that are listed")

    def __init__(self, clusters: Clusters, focus: Focus, brush: Brush, painter: Painter) -> None:
        super().__init__()
        self._clusters, self._focus = clusters, focus
        widths = {"Series": "auto", "Cluster": "22%", "Its stretch": "40%", "Score": "56px"}
        self._table = Chooser(widths, self._choose)
        self._list = Card("unusual", self._table.layout, share=0.7)
        self._series = SeriesCard(focus, brush)
        self._layout = row(self._list, self._series, min_height=300)
        self._list.explain(
            "The most unusual series",
            "Each is compared with its own cluster. The score is roughly in standard deviations "
            "beyond the usual; some series always come first, even where none is odd.",
        )
        painter.follow(self._draw_list, clusters.param.grouping, *clusters.unusual.causes)
        painter.follow(self._draw_series, *focus.causes, self.param.ranked)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _choose(self, oddity: Oddity) -> None:
        if oddity in self.ranked:
            self._focus.param.update(series=oddity.series, channel=oddity.channel)

    def _draw_list(self) -> None:
        data, result, report = self._clusters.data, self._clusters.result, self._clusters.unusual
        if result:
            seed = self._clusters.ran_with["random_state"]
            report.ask(partial(ushapelet.unusual, data, result.labels, random_state=seed))
        before, self.ranked = self.ranked, report.value.ranked if report.value else ()
        if result is None:
            self._list.hint(NO_RESULT)
        elif self.ranked:
            rows = (
                (
                    data.ids[one.series],
                    badge(result, result.labels[one.series]),
                    one.reason.capitalize(),
                    f"{one.score:.1f}",
                )
                for one in self.ranked
            )
            self._table.fill(list(self.ranked), rows)
            self._list.hint()
            if self.ranked is not before:
                self._choose(self.ranked[0])
        elif report.job.status == "done":
            self._list.hint("No series stands out from the others.")
        else:
            self._list.hint(waiting_for(report, "Comparing the series"))

    def _draw_series(self) -> None:
        focus = self._focus
        oddity = next((one for one in self.ranked if one.series == focus.series), None)
        self._table.mark(oddity)
        if oddity is None or oddity.channel != focus.channel or not self._clusters.unusual.value:
            self._series.show_stretch(None, "")
            return
        span = describe_span(focus.data, oddity.start, oddity.start + oddity.length, oddity.series)
        self._series.show_stretch(
            (oddity.start, oddity.length), f"Shaded: {oddity.reason}, {span}."
        )
