"""What the Export page shows before it is downloaded."""

from collections.abc import Callable

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet_app.export.files import SCRIPT
from ushapelet_app.export.spreadsheets import Table, cell_text
from ushapelet_app.state.exporting import Exporting
from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.download import Download
from ushapelet_app.widgets.fields import SELECT, offer
from ushapelet_app.widgets.figure_view import FigureView
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style_fields import StyleFields
from ushapelet_app.widgets.tables import SheetCard
from ushapelet_app.widgets.text import Text

_ROWS, _COLUMNS = 100, 30
_FILLING = "position: absolute; inset: 0; box-sizing: border-box; border-radius: 8px"
_FRAME = Markup(
    f'<iframe title="Report" sandbox style="{_FILLING}; width: 100%; height: 100%; border: 0" '
    'srcdoc="{}"></iframe>'
)
_CODE = Markup(
    f'<pre tabindex="0" style="{_FILLING}; margin: 0; padding: 12px; overflow: auto; '
    'background: var(--mui-palette-background-default)">{}</pre>'
)


class _View(pn.viewable.Viewer):
    _card: Card

    def __panel__(self) -> pn.viewable.Viewable:
        return self._card.layout


class ReportView(_View):
    def __init__(self, exporting: Exporting, painter: Painter) -> None:
        super().__init__()
        self._exporting, self._page = exporting, Text(sizing_mode="stretch_both")
        self._card = Card("report", stack(self._page))
        self._card.explain("Report", "One file that opens in any browser, with no network.")
        painter.follow(self._draw, exporting.param.report)

    def _draw(self) -> None:
        report = self._exporting.report
        self._page.say(_FRAME.format(report.decode()) if report else "")
        self._card.hint("" if report else "Writing the report…")


class Figures(_View):
    def __init__(self, exporting: Exporting, style: StyleFields, painter: Painter) -> None:
        super().__init__()
        self._exporting, self._style, self._view = exporting, style, FigureView()
        self._choice = pmui.Select(label="Figure", width=230, **SELECT)
        self._card = Card("figures", stack(self._view.preview, self._view.buttons), self._choice)
        self._offer()
        exporting.param.watch(self._offer, "ready")
        fields = (field.param.value for field in (self._choice, *style.fields.values()))
        painter.follow(self._draw, exporting.param.ready, *fields, rest=0)

    def _offer(self, *_: object) -> None:
        export = self._exporting.ready
        _offer_names(self._choice, [plate.name for plate in export.plates] if export else [])

    def _draw(self) -> None:
        export = self._exporting.ready
        plate = (
            next((p for p in export.plates if p.name == self._choice.value), None)
            if export
            else None
        )
        self._card.explain("Figures", plate.caption if plate else "")
        self._card.hint("" if plate else "Drawing the figures…")
        if plate:
            self._view.show(plate, self._style.style)


class Tables(_View):
    def __init__(self, exporting: Exporting, painter: Painter) -> None:
        super().__init__()
        self._exporting = exporting
        self._choice = pmui.Select(label="Table", width=230, **SELECT)
        self._download = Download("Download as CSV", self._order, "outlined")
        self._card = self._sheet = SheetCard("tables", self._choice, self._download)
        self._offer()
        exporting.param.watch(self._offer, "ready")
        painter.follow(self._draw, exporting.param.ready, self._choice.param.value, rest=0)

    def _offer(self, *_: object) -> None:
        export = self._exporting.ready
        _offer_names(self._choice, list(export.tables) if export else [])

    def _chosen(self) -> Table | None:
        export = self._exporting.ready
        return export.tables.get(self._choice.value) if export else None

    def _order(self) -> tuple[str, Callable[[], bytes]]:
        table = self._chosen()
        assert table
        return f"{self._choice.value}.csv", table.csv

    def _draw(self) -> None:
        table = self._chosen()
        self._download.visible = table is not None
        if table is None:
            self._card.explain("Tables")
            self._card.hint("There is no table." if self._exporting.ready else "Making the tables…")
            return
        shown = table.rows.iloc[:_ROWS, :_COLUMNS]
        size = f"over {len(table.rows):,}" if table.row_count is None else f"{table.row_count:,}"
        size += f" rows{f', of which {_ROWS} are shown' * (len(table.rows) > _ROWS)}"
        self._card.explain(self._choice.value, table.about, size)
        rows = ([*map(cell_text, row)] for row in shown.itertuples(index=False, name=None))
        self._sheet.fill(list(shown.columns), rows, "plain")


class Script(_View):
    def __init__(self, exporting: Exporting, painter: Painter) -> None:
        super().__init__()
        self._exporting, self._code = exporting, Text(sizing_mode="stretch_both")
        copy = Download("Copy as Python", self._order, "contained", copies=True)
        save = Download("Download the script", self._order, "outlined")
        self._card = Card("script", stack(self._code), save, copy)
        self._card.explain(
            "Python",
            "It reads and prepares the data as you did, and repeats your runs and changes.",
        )
        painter.follow(self._draw, exporting.param.ready)

    def _order(self) -> tuple[str, Callable[[], bytes]]:
        return SCRIPT, self._exporting.export.script

    def _draw(self) -> None:
        export = self._exporting.ready
        self._code.say(_CODE.format(export.script().decode()) if export else "")
        self._card.hint("" if export else "Writing the script…")


def _offer_names(select: pmui.Select, names: list[str]) -> None:
    """The choice outlives a change of the results, if it is still on offer."""
    select.visible = bool(names)
    if names:
        chosen = select.value if select.value in names else names[0]
        offer(select, {name: name for name in names}, chosen)
