"""Two runs side by side."""

from functools import partial
from itertools import chain

import holoviews as hv
import panel as pn
import param
from markupsafe import Markup

from ushapelet.dataset import Dataset
from ushapelet_app.pages.project.wording import facts, headline, title, verdict
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.clusters.overview import map_plot
from ushapelet_app.plots.series import series_plot
from ushapelet_app.project import Run
from ushapelet_app.state.outcomes import PAGES
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.tables import SheetCard

_NO_RUNS = "Each finished run on the Search, Clusters, Kernels or Evaluate page can be shown here."
_ONE_RUN = "Run again with other settings, to compare the two."
_DIFFERENT = Markup("<b>{}</b>")
_SAME = Markup('<span class="muted">{}</span>')


class Comparison(pn.viewable.Viewer):
    pair = param.List(doc="Up to two runs, the earlier first")

    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        self._workspace = workspace
        self._buttons = [
            button("Show on its page", partial(self._show, side), align="start") for side in (0, 1)
        ]
        self._cards = [PlotCard(f"run-{side + 1}", self._buttons[side]) for side in (0, 1)]
        self._sheet = SheetCard("differences")
        self._layout = stack(row(*self._cards), self._sheet, styles={"flex": "2.6 1 0"})
        painter.follow(self._draw_sheet, self.param.pair, rest=0)
        for side in 0, 1:
            painter.follow(partial(self._draw_side, side), self.param.pair, rest=0)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _show(self, side: int) -> None:
        for run in self.pair[side : side + 1]:
            self._workspace.show(run)
            self._workspace.page = PAGES.get(run.analysis, "Evaluate")

    def _draw_side(self, side: int) -> None:
        card, data = self._cards[side], self._workspace.source.data
        self._buttons[side].visible = side < len(self.pair)
        if side >= len(self.pair):
            card.explain("Another run" if side else "A run")
            card.hint(_ONE_RUN if side else _NO_RUNS)
            return
        run = self.pair[side]
        card.explain(title(run), shorten(headline(data, run), 170))
        if (plot := _plot(data, run)) is None:
            card.hint("There is nothing to draw.")
        else:
            card.draw(plot, run.result)

    def _draw_sheet(self) -> None:
        workspace, pair = self._workspace, self.pair
        self._sheet.explain(
            "What differs" if pair[1:] else "Result and settings",
            verdict(*pair) if pair[1:] else "",
        )
        if not pair:
            self._sheet.hint("The results and the settings of two runs are compared here.")
            return
        data = workspace.source.data
        columns = [facts(data, run, workspace.analysis(run.analysis).settings) for run in pair]
        rows = {name: [one.get(name, "–") for one in columns] for name in chain(*columns)}
        differing = [[n, *map(_DIFFERENT.format, c)] for n, c in rows.items() if len(set(c)) > 1]
        same = [list(map(_SAME.format, (n, *c))) for n, c in rows.items() if len(set(c)) == 1]
        self._sheet.fill(["", *(f"Run {run.number}" for run in pair)], differing + same, "plain")


def _plot(data: Dataset, run: Run) -> hv.Overlay | None:
    result = run.result
    if run.analysis == "search":
        best = result.best
        return best and series_plot(data, best.series, best.channel, best)
    if run.analysis == "clusters":
        return map_plot(data, result)
    if run.analysis == "kernels":
        from ushapelet_app.plots.kernels.waveforms import kernels_plot

        return kernels_plot(data, result.dictionary, range(len(result.kernels)), 0)
    from ushapelet_app.plots.evaluation import figures

    return next((figure.plot for figure in figures(result)), None)
