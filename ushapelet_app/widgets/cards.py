"""Cards: a title and an explanation over a plot or another body."""

from typing import Any

import holoviews as hv
import panel as pn
from markupsafe import Markup

from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.live_plot import LivePlot, PlotPlace
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.text import Text


def _unmarked(text: str) -> str:
    return text.striptags().strip() if isinstance(text, Markup) else text


class Card(pn.viewable.Viewer):
    """A title and an explanation over a body, or over a hint while there is nothing to show.

    `name` is the card's CSS class, and `share` its width relative to the others in its row.
    """

    def __init__(self, name: str, body: Any, *controls: Any, share: float = 1) -> None:
        super().__init__()
        self._body = body
        if isinstance(body, PlotPlace):
            body.stem = name
        self._heading = Text()
        self._hint = Text(sizing_mode="stretch_both")
        top = (
            row(self._heading, *controls, sizing_mode="stretch_width")
            if controls
            else self._heading
        )
        self.layout = stack(
            top,
            self._hint,
            body,
            css_classes=[name],
            styles=SURFACE | {"padding": "10px 8px 6px 14px", "gap": "4px", "flex": f"{share} 1 0"},
        )

    def __panel__(self) -> pn.viewable.Viewable:
        return self.layout

    def explain(self, title: str, explanation: str = "", detail: str = "") -> None:
        heading = Markup('<h3 class="line">{} <span class="muted">{}</span></h3><p>{}</p>')
        self._heading.say(heading.format(title, detail, explanation))
        if isinstance(self._body, PlotPlace):
            title, detail = _unmarked(title), _unmarked(detail)
            joint = " " if detail.startswith(("of ", "in ", "on ", "as ")) else ", "
            self._body.title = joint.join(filter(None, (title, detail)))

    def hint(self, text: str = "") -> None:
        """Put a hint in the body's place or, with no text, bring the body back."""
        self._hint.say(text and Markup('<div class="empty"><p>{}</p></div>').format(text))
        self._body.visible = not text


class PlotCard(Card):
    def __init__(self, name: str, *controls: Any, share: float = 1, **handlers: Any) -> None:
        self.plot = LivePlot(**handlers)
        super().__init__(name, self.plot.layout, *controls, share=share)

    def draw(self, plot: hv.Overlay, subject: object = None) -> None:
        self.plot.draw(plot, subject)
        self.hint()
