"""Tables: plain ones, and those whose rows can be clicked. Cells are escaped unless `Markup`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
import param
from markupsafe import Markup
from panel.custom import JSComponent

from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.style import TEXT_CSS
from ushapelet_app.widgets.text import Text

_ASSETS = Path(__file__).parents[1] / "assets"
_SHEET_CSS = (_ASSETS / "sheet.css").read_text()
_COLUMN = Markup('<col style="width: {}">')


def _table(
    header: Iterable[Any], rows: Iterable[Iterable[Any]], kind: str, widths: Iterable[str] = ()
) -> Markup:
    def line(tag: str, cells: Iterable[Any]) -> str:
        inner = Markup(f"</{tag}><{tag}>").join(cells)
        return f"<tr><{tag}>{inner}</{tag}></tr>"

    columns = Markup().join(map(_COLUMN.format, widths))
    lines = Markup("".join([line("th", header), *(line("td", cells) for cells in rows)]))
    return Markup('<table class="{}">{}{}</table>').format(kind, columns, lines)


def _name(cell: Any) -> Markup:
    return cell if isinstance(cell, Markup) else Markup("<bdi>{}</bdi>").format(cell)


class SheetCard(Card):
    """A card with a plain table."""

    def __init__(self, name: str, *controls: Any, share: float = 1) -> None:
        self._sheet = Text(sizing_mode="stretch_both", stylesheets=[TEXT_CSS, _SHEET_CSS])
        super().__init__(name, stack(self._sheet), *controls, share=share)

    def fill(self, header: Sequence[Any], rows: Iterable[Sequence[Any]], kind: str = "") -> None:
        self._sheet.say(Markup('<div class="scroll">{}</div>').format(_table(header, rows, kind)))
        self.hint()


class ClickableRows(JSComponent):
    """Panel's own table fails on changes that arrive while the browser is still building it."""

    table = param.String()
    marked: param.List[list[int]] = param.List()
    several = param.Boolean()

    _esm = (_ASSETS / "chooser.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [TEXT_CSS, _SHEET_CSS, (_ASSETS / "chooser.css").read_text()]

    def __init__(self, on_row: Callable[[int], None], several: bool) -> None:
        super().__init__(several=several, sizing_mode="stretch_both", margin=0)
        self._on_row = on_row

    def _handle_msg(self, row: int) -> None:
        pn.state.onload(lambda: self._on_row(row))


class Chooser(pn.viewable.Viewer):
    """A table whose rows can be clicked. With `several`, Ctrl and Shift mark more than one.

    `widths` has each column's width in CSS; those that are "auto" share what is left.
    """

    def __init__(
        self, widths: Mapping[str, str], on_choice: Callable[[Any], None], several: bool = False
    ) -> None:
        super().__init__()
        self._widths, self._on_choice = widths, on_choice
        self._keys: Sequence[Any] = []
        self._rows = ClickableRows(self._clicked, several)
        self.layout = stack(self._rows)

    def __panel__(self) -> pn.viewable.Viewable:
        return self.layout

    @property
    def marked(self) -> list[Any]:
        return [self._keys[row] for row in self._rows.marked if row < len(self._keys)]

    def fill(
        self, keys: Sequence[Any], rows: Iterable[Sequence[Any]], hidden: Sequence[str] = ()
    ) -> None:
        """`on_choice` gets the key of the row that is clicked."""
        shown = [name not in hidden for name in self._widths]
        header, widths = compress(self._widths, shown), compress(self._widths.values(), shown)
        cells = (compress((_name(first), *rest), shown) for first, *rest in rows)
        self._keys, self._rows.table = keys, str(_table(header, cells, "plain", widths))

    def mark(self, key: Any) -> None:
        self._rows.marked = [row for row, known in enumerate(self._keys) if known == key]

    def _clicked(self, row: int) -> None:
        if row < len(self._keys):
            self._on_choice(self._keys[row])
