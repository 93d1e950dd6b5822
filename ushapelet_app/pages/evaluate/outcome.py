"""A finished study: its finding, its figures a group at a time, and its table."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param
from markupsafe import Markup

from ushapelet.evaluation import StudyResult
from ushapelet.evaluation.results import SIGNALS
from ushapelet_app.pages.study_parts import CSS, legend, table_html
from ushapelet_app.plots.evaluation import Figure, figures
from ushapelet_app.plots.evaluation.hearing import speakers_of
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.download import Download
from ushapelet_app.widgets.fields import SELECT, offer
from ushapelet_app.widgets.layout import SCROLLING, row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.players import players
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.switcher import view_tabs
from ushapelet_app.widgets.text import Text
from ushapelet_app.work.study_files import as_wav, is_sound, separated_file

_SIDE_BY_SIDE = 3
_STRIP = SURFACE | {"padding": "8px 14px"}
# The tables of a result that a tab of figures shows in the summary's place.
_TABLES = {"Length and number": "recommendation"}
_TABLES |= dict.fromkeys(("Tuning", "Frequencies", "Responses"), "measures")


class Outcome(pn.viewable.Viewer):
    result = param.Parameter(doc="The StudyResult on show")
    _figures = param.Parameter(())

    def __init__(self, study: str, apply: Callable[[StudyResult], None], painter: Painter) -> None:
        super().__init__()
        self._finding = Text(stylesheets=CSS, css_classes=["finding"], align="center")
        self._players = Text(css_classes=["players"])
        self._heard = stack(self._players, sizing_mode="stretch_width")
        self._speaker = pmui.Select(label="Speaker", width=150, visible=False, **SELECT)
        action = {
            "advice": lambda: button("Use these settings", lambda: apply(self.result), "contained"),
            "noise": lambda: Download("Save the separated signal", self._order, "outlined"),
        }.get(study, lambda: self._speaker)()
        self._groups = view_tabs([""])
        self._cards = [PlotCard(f"{study}-{place + 1}") for place in range(_SIDE_BY_SIDE)]
        self._table = Text(stylesheets=CSS, styles=SCROLLING | {"max-height": "172px"})
        strip: dict[str, Any] = {"sizing_mode": "stretch_width", "styles": _STRIP}
        if study == "noise":
            self._cards[0].layout.append(self._heard)
        self._layout = stack(
            row(self._finding, action, **strip),
            self._groups,
            row(*self._cards, min_height=240),
            stack(self._table, css_classes=["numbers"], **strip),
        )
        self._speaker.param.watch(self._choose_figures, "value")
        painter.follow(self._draw_words, self.param.result, rest=0)
        shown = self.param._figures, self._groups.param.active
        for place in range(_SIDE_BY_SIDE):
            painter.follow(partial(self._draw_figure, place), *shown, rest=0)
        painter.follow(self._draw_table, *shown, rest=0)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    @property
    def _shown(self) -> list[Figure]:
        groups = list(dict.fromkeys(figure.group for figure in self._figures))
        chosen = groups[self._groups.active or 0 :][:1]
        return [figure for figure in self._figures if figure.group in chosen]

    def _order(self) -> tuple[str, Callable[[], bytes]]:
        name, content = separated_file(self.result)
        return name, lambda: content

    def _draw_words(self) -> None:
        if (result := self.result) is None:
            return
        words = Markup('<div class="finding">{}</div><p>{}</p>')
        self._finding.say(words.format(result.finding, " ".join(result.notes)))
        self._players.say(_players(result) if result.study == "noise" and is_sound(result) else "")
        if "speakers" in result.tables:
            names = speakers_of(result)
            options = {f"{number}: {name}": number - 1 for number, name in enumerate(names, 1)}
            offer(self._speaker, options, 0, visible=len(names) > 1)
        else:
            self._choose_figures()

    def _choose_figures(self, *_: object) -> None:
        if (result := self.result) is None:
            return
        names = (
            speakers_of(result)[self._speaker.value or 0 :] if "speakers" in result.tables else []
        )
        self._figures = figures(result, speaker=next(iter(names), None))
        groups = list(dict.fromkeys(figure.group for figure in self._figures))
        if groups != self._groups.items:
            self._groups.param.update(items=groups, active=0)
        self._groups.visible = len(groups) > 1

    def _draw_figure(self, place: int) -> None:
        card, own = self._cards[place], self._shown[place : place + 1]
        card.layout.visible = bool(own)
        for figure in own:
            lines = filter(None, (figure.explanation, legend(figure)))
            card.explain(figure.title, Markup("<br>").join(lines))
            card.plot.layout.stem = f"{self.result.study}-{figure.name}"
            card.draw(figure.plot, subject=object())

    def _draw_table(self) -> None:
        if self.result and (shown := self._shown):
            self._heard.visible = shown[0].name == "separated"
            tables = self.result.tables
            self._table.say(table_html(tables.get(_TABLES.get(shown[0].group), tables["summary"])))


def _players(result: StudyResult) -> Markup:
    return players({label: as_wav(result, name) for name, label in SIGNALS.items()})
