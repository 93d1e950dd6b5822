"""A sample of all candidates: their map, one's SAX word, and their gaps."""

import numpy as np
import panel as pn
from markupsafe import Markup

from ushapelet.discovery.results import Candidate
from ushapelet_app.pages import wording
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.plots.shapes import sax_plot
from ushapelet_app.plots.survey import candidate_map, gap_histogram, rand_index_plot
from ushapelet_app.state.search import Search
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.layout import row
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.text import swatch


class Candidates(pn.viewable.Viewer):
    def __init__(self, search: Search, painter: Painter) -> None:
        super().__init__()
        self._search = search
        self._map = PlotCard("map", share=1.6, on_pick=self._pick)
        self._word = PlotCard("word")
        self._gaps = PlotCard("gaps", share=1.1)
        self._rand = PlotCard("rand", on_pick=self._pick)
        self._layout = row(self._map, self._word, self._gaps, self._rand, min_height=240)

        self._gaps.explain(
            "Gaps",
            Markup("{} as the best; {} if no other split has a larger gap.").format(
                swatch(SCREEN.palette.near, "Same split"),
                swatch(SCREEN.palette.shapelet, "good enough"),
            ),
        )
        self._rand.explain(
            "Rand index",
            "1 means that a split matches a label. The line is the lowest from there on.",
        )
        survey, shown = search.param.survey, search.param.shown
        painter.follow(self._draw_map, survey, shown, search.surveying.param.status)
        painter.follow(self._draw_word, survey, shown)
        painter.follow(self._draw_gaps, survey, rest=1)
        painter.follow(self._draw_rand, survey, search.param.data, rest=1)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _pick(self, index: int) -> None:
        if survey := self._search.survey:
            series, start = int(survey.series[index]), int(survey.start[index])
            self._search.score(Candidate(series, start, survey.length, survey.channel), "candidate")

    def _selected(self) -> int | None:
        """Where the u-shapelet on show is in the survey."""
        survey, shown = self._search.survey, self._search.shown
        if (
            not survey
            or not shown
            or (shown.length, shown.channel) != (survey.length, survey.channel)
        ):
            return None
        found = np.flatnonzero((survey.series == shown.series) & (survey.start == shown.start))
        return int(found[0]) if len(found) else None

    def _draw_map(self) -> None:
        search = self._search
        data, survey, job = search.data, search.survey, search.surveying
        self._map.explain(
            "Candidate map",
            "Collisions count the series that share a candidate’s word: an outlier is in too few, "
            "a stop-word in nearly all. Click a dot.",
            f"{len(survey.gap):,} of length {wording.length(data, survey.length)}"
            if survey
            else "",
        )
        if survey:
            self._map.draw(candidate_map(data, survey, self._selected()), (data, survey.length))
        elif job.active:
            self._map.hint("Sampling the candidates…")
        else:
            self._map.hint(
                job.error
                or "Every stretch of every series is a candidate. "
                "A sample of them appears here when a search ends."
            )

    def _draw_word(self) -> None:
        search, index = self._search, self._selected()
        word = "" if index is None else str(search.survey.words[index])
        self._word.explain(
            "SAX word",
            "A shape spelled by height, from a (low) to d (high), to compare it quickly.",
            word,
        )
        if word and search.shown:
            self._word.draw(sax_plot(search.data, search.shown, word), search.data)
        else:
            self._word.hint("Click a candidate on the map to see its word.")

    def _draw_gaps(self) -> None:
        survey = self._search.survey
        if survey and not np.isnan(survey.gap).all():
            self._gaps.draw(gap_histogram(survey), self._search.data)
        else:
            self._gaps.hint("Shows how rare a gap like the best one is.")

    def _draw_rand(self) -> None:
        data, survey = self._search.data, self._search.survey
        self._rand.layout.visible = data.labels is not None
        if survey and not np.isnan(survey.rand_index).all():
            self._rand.draw(rand_index_plot(survey), data)
        else:
            self._rand.hint("Shows whether larger gaps agree better with your labels.")
