"""Tables: plain ones, and those whose rows can be clicked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import panel as pn
from markupsafe import Markup
from panel.custom import JSComponent

from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.style import TABLE_CSS, TEXT_CSS
from ushapelet_app.widgets.text import Text

_ASSETS = Path(__file__).parents[1] / "assets"
_SHEET_CSS = (_ASSETS / "sheet.css").read_text()
_SWATCH_CSS = """.swatch {
    display: inline-block; width: 9px; height: 9px; margin-right: 5px;
    border-radius: 50%; background: currentColor;
}"""


class RestingTables(JSComponent):
    """Unseen, and once on a page: it keeps idle tables from using the processor."""

    _esm = (_ASSETS / "tables.js").read_text(encoding="utf-8")

    def __init__(self) -> None:
        super().__init__(margin=0, styles={"position": "absolute"})


def listing_table(
    widths: Mapping[str, int | str | None], marked_up: Sequence[str] = (), **params: Any
) -> pn.widgets.Tabulator:
    """A column for each of `widths`, where None shares what is left. Text is shown as text."""
    return pn.widgets.Tabulator(
        pd.DataFrame(columns=list(widths)),
        formatters={name: "html" if name in marked_up else "plaintext" for name in widths},
        widths={name: width for name, width in widths.items() if width},
        show_index=False,
        disabled=True,
        sortable=False,
        pagination=None,
        row_height=28,
        layout="fit_columns",
        theme="simple",
        stylesheets=[TABLE_CSS, _SWATCH_CSS],
        sizing_mode="stretch_both",
        margin=0,
        **params,
    )


class SheetCard(Card):
    """A card with a plain table, whose cells are escaped unless they are `Markup`."""

    def __init__(self, name: str, *controls: Any, share: float = 1) -> None:
        self._sheet = Text(sizing_mode="stretch_both", stylesheets=[TEXT_CSS, _SHEET_CSS])
        super().__init__(name, stack(self._sheet), *controls, share=share)

    def fill(self, header: Sequence[Any], rows: Iterable[Sequence[Any]], kind: str = "") -> None:
        def line(tag: str, cells: Sequence[Any]) -> Markup:
            inner = Markup().join(Markup("<{0}>{1}</{0}>").format(tag, cell) for cell in cells)
            return Markup("<tr>{}</tr>").format(inner)

        lines = Markup().join([line("th", header), *(line("td", cells) for cells in rows)])
        table = Markup('<div class="scroll"><table class="{}">{}</table></div>')
        self._sheet.say(table.format(kind, lines))
        self.hint()


class Chooser(pn.viewable.Viewer):
    """A table whose rows can be clicked. Only `marked_up` columns may hold `Markup`."""

    def __init__(
        self,
        widths: dict[str, int | None],
        on_choice: Callable[[Any], None],
        marked_up: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self._columns = list(widths)
        self._keys: list[Any] = []
        self._on_choice = on_choice
        self._table = listing_table(widths, marked_up, selectable=1)
        self._table.on_click(self._clicked)
        self.layout = stack(visible=False)

    def __panel__(self) -> pn.viewable.Viewable:
        return self.layout

    def fill(
        self, keys: list[Any], rows: Iterable[Sequence[str]], hidden: Sequence[str] = ()
    ) -> None:
        """`on_choice` gets the key of the row that is clicked."""
        table = pd.DataFrame([list(map(str, row)) for row in rows], None, self._columns, object)
        self._keys, self._table.hidden_columns = keys, list(hidden)
        if not table.equals(self._table.value):
            self._table.value = table
        # Not before it has rows: the browser drops those that arrive while it builds a table.
        if not self.layout.objects:
            self.layout.append(self._table)

    def mark(self, key: Any) -> None:
        self._table.selection = [row for row, known in enumerate(self._keys) if known == key]

    def _clicked(self, event: Any) -> None:
        if event.row < len(self._keys):
            self._on_choice(self._keys[event.row])
