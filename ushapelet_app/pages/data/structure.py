"""The eight structural measures of the data, before any step that is yet to be applied."""

from functools import partial

import panel as pn

from ushapelet.evaluation import evaluate
from ushapelet_app.pages.study_parts import CSS, legend, table_html
from ushapelet_app.plots.evaluation import figures
from ushapelet_app.state.browsing import Browsing
from ushapelet_app.state.reports import Report
from ushapelet_app.widgets.cards import Card, PlotCard
from ushapelet_app.widgets.layout import row, scroller
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.text import Text

_TIGHT = "th, td { padding-block: 2px; font-size: 12px }"


class Structure(pn.viewable.Viewer):
    """They are measured only while they are on show."""

    def __init__(self, browsing: Browsing, painter: Painter) -> None:
        super().__init__()
        self._browsing, self._report = browsing, Report()
        self._workspace = workspace = browsing.preparing.workspace
        workspace.track(self._report.job)
        self._table = Text(stylesheets=[*CSS, _TIGHT])
        self._figure = PlotCard("structure", share=1.15)
        self._numbers = Card("measures", scroller(self._table))
        self._layout = row(self._figure, self._numbers)
        painter.follow(self._measure, workspace.param.source, browsing.param.channel, rest=0)
        painter.follow(self._draw, *self._report.causes, rest=0.2)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _measure(self) -> None:
        data = self._workspace.source.data
        channel = min(self._browsing.channel, len(data.channels) - 1)
        self._report.clear()
        self._report.ask(partial(evaluate, "structure", data, channel=channel))

    def _draw(self) -> None:
        result, job = self._report.value, self._report.job
        if job.status != "done":
            for card, title in ((self._figure, "Structure"), (self._numbers, "The eight measures")):
                card.explain(title)
                card.hint(job.error or "Measuring…")
            return
        (figure,) = figures(result)
        self._figure.explain(figure.title, result.finding, legend(figure))
        self._figure.draw(figure.plot, result)
        self._numbers.explain("The eight measures", "", result.notes[0])
        self._table.say(table_html(result.tables["summary"][["Measure", "Value", "Meaning"]]))
        self._numbers.hint()
