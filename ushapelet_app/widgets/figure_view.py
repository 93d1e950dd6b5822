"""A figure as it will be on paper, and the buttons that download it."""

import asyncio
import base64
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import panel as pn
from markupsafe import Markup

from ushapelet_app.export.drawing import Plate
from ushapelet_app.export.spreadsheets import to_csv
from ushapelet_app.export.style import FORMATS, SIZES, Style
from ushapelet_app.widgets.download import Download
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.text import Text, notice

_PIXELS = 1200
_DESK = Markup(
    '<div style="position: absolute; inset: 0; display: flex; align-items: center; padding: 10px; '
    "justify-content: center; border-radius: 8px; "
    'background: var(--mui-palette-background-default)">{}</div>'
)
_PAPER = Markup(
    '<img alt="Preview" style="max-width: 100%; max-height: 100%; box-shadow: 0 1px 4px #0004" '
    'src="data:image/png;base64,{}">'
)
_ADVICE = Markup("<p>Text stays editable in SVG, and PDF embeds its fonts.</p>")


class FigureView:
    def __init__(self) -> None:
        self._wanted: tuple[Plate, Style] | None = None
        self._shown: tuple[Plate, Style] | None = None
        self._previewing = asyncio.Lock()
        self._paper, self._warning = Text(sizing_mode="stretch_both"), Text()
        self.preview = stack(self._paper, self._warning)
        self.buttons = row(
            Text(_ADVICE, align="center"),
            *(Download(kind.upper(), partial(self._order, kind), "contained") for kind in FORMATS),
            Download("Numbers as CSV", partial(self._order, "csv"), "outlined"),
            sizing_mode="stretch_width",
            styles={"flex": "none"},
        )

    def show(self, plate: Plate, style: Style) -> None:
        """With another title or style, the old preview stays until the new one is drawn."""
        if not self._wanted or plate.drawings[0].layers != self._wanted[0].drawings[0].layers:
            self._paper.say(_DESK.format(Markup("<p>Drawing…</p>")))
        self._wanted = plate, style
        pn.state.execute(self._draw)

    def _order(self, kind: str) -> tuple[str, Callable[[], bytes]]:
        assert self._wanted
        return f"{self._wanted[0].name}.{kind}", partial(_file, *self._wanted, kind)

    async def _draw(self) -> None:
        async with self._previewing:
            while self._wanted and self._shown != self._wanted:
                self._shown = wanted = self._wanted
                picture, missing = await asyncio.to_thread(_preview, *wanted)
                self._paper.say(_DESK.format(_PAPER.format(base64.b64encode(picture).decode())))
                lack = f"No installed font has {missing[:20]}. PDF and PNG show boxes; use SVG."
                self._warning.say(notice(lack if missing else "", "warning"))


# These run on a thread, where importing matplotlib holds up no page.
def _file(plate: Plate, style: Style, kind: str) -> bytes:
    if kind == "csv":
        return to_csv(plate.numbers())
    from ushapelet_app.export.figures import render

    return render(plate, style, [kind])[kind]


def _preview(plate: Plate, style: Style) -> tuple[bytes, str]:
    from ushapelet_app.export.figures import missing_characters

    dpi = round(_PIXELS * 25.4 / SIZES[style.size].width)
    return _file(plate, replace(style, dpi=dpi), "png"), missing_characters(plate)
