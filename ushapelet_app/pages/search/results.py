"""The matches of the u-shapelet on show, the runners-up, and the search's course."""

from itertools import pairwise

import panel as pn
from markupsafe import Markup

from ushapelet.discovery.results import Shapelet
from ushapelet.display import sparkline
from ushapelet_app.pages.search.blank import blank_shapelet
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.plots.progress import progress_plot
from ushapelet_app.plots.shapes import matches_plot
from ushapelet_app.state.search import Search
from ushapelet_app.widgets.cards import Card, PlotCard
from ushapelet_app.widgets.layout import row
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.tables import Chooser
from ushapelet_app.widgets.text import swatch

_COLUMNS = {"Shape": "74px", "Gap": "48px", "Length": "72px", "Near": "62px"}
_COLUMNS |= {"Series": "auto", "Channel": "auto"}


def explain_order(gaps: list[float]) -> str:
    """Lengths are ranked by strength, so a larger gap may stand below a smaller one."""
    if any(round(lower, 2) > round(upper, 2) for upper, lower in pairwise(gaps)):
        return "Best first, by how far each gap exceeds that of evenly spread distances. Click one."
    return "Different shapes, best first. Click to see one."


class Results(pn.viewable.Viewer):
    def __init__(self, search: Search, painter: Painter) -> None:
        super().__init__()
        self._search = search
        self._listed_data = search.data
        self._table = Chooser(_COLUMNS, self._choose)
        self._matches = PlotCard("matches")
        self._ranking = Card("ranking", self._table.layout, share=1.1)
        self._progress = PlotCard("progress", share=0.9)
        self._layout = row(self._matches, self._ranking, self._progress, min_height=240)

        palette = SCREEN.palette
        self._matches.explain(
            "Matches",
            Markup("{} over the closest stretches of {} and {} series.").format(
                swatch(palette.shapelet, "U-shapelet"),
                swatch(palette.near, "near"),
                swatch(palette.far, "far"),
            ),
        )
        painter.follow(self._draw_matches, search.param.shown)
        painter.follow(self._draw_ranking, search.param.ranking, search.param.shown, rest=0.5)
        painter.follow(self._draw_progress, search.param.history, search.param.news, rest=1)
        painter.when_idle(self._build_ahead, search.param.data)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _choose(self, shapelet: Shapelet) -> None:
        if self._search.data is self._listed_data:
            self._search.choose(shapelet)

    def _build_ahead(self) -> None:
        data = self._search.data
        if self._search.shown is None and not self._search.job.active:
            self._matches.plot.draw(matches_plot(data, blank_shapelet(data)), data)
            self._progress.plot.draw(progress_plot([(0, 0, 0)], 0), data)

    def _draw_matches(self) -> None:
        data, shown = self._search.data, self._search.shown
        if shown is None:
            self._matches.hint("Matches are compared by shape alone, with level and scale removed.")
        else:
            self._matches.draw(matches_plot(data, shown), data)

    def _draw_ranking(self) -> None:
        search = self._search
        data, ranking = search.data, search.ranking
        self._ranking.explain("Best and runners-up", explain_order([one.gap for one in ranking]))
        self._ranking.hint(
            "" if ranking else "Other shapes that divide the series will be listed here."
        )
        rows = (
            (
                sparkline(one.values, SCREEN.palette.shapelet),
                f"{one.gap:.2f}",
                data.time.describe(one.length) if data.time else f"{one.length:,}",
                f"{len(one.members):,}",
                data.ids[one.series],
                data.channels[one.channel],
            )
            for one in ranking
        )
        self._listed_data = data
        self._table.fill(ranking, rows, hidden=["Channel"] if len(data.channels) == 1 else [])
        shown = search.shown and search.shown.candidate
        self._table.mark(next((one for one in ranking if one.candidate == shown), None))

    def _draw_progress(self) -> None:
        search = self._search
        fell = any(later[1] < earlier[1] for earlier, later in pairwise(search.history))
        self._progress.explain(
            "Gap over time",
            "It fell when another length proved stronger."
            if fell
            else "A larger gap is a cleaner division.",
        )
        if search.history:
            self._progress.draw(progress_plot(search.history, search.searched_for), search.data)
        else:
            self._progress.hint("You can stop at any moment and keep the best so far.")
