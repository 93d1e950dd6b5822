"""Text on the page. Every string is escaped unless it is `Markup`, so users' text stays text."""

from typing import Any

import panel as pn
from markupsafe import Markup, escape

from ushapelet_app.widgets.style import TEXT_CSS


class Text(pn.pane.HTML):
    """Hidden while it has nothing to say."""

    priority = False

    def __init__(self, content: str = "", **params: Any) -> None:
        defaults = {"margin": 0, "sizing_mode": "stretch_width", "stylesheets": [TEXT_CSS]}
        super().__init__(disable_math=True, **defaults | params)
        self.say(content)

    def say(self, content: str) -> None:
        self.param.update(object=str(escape(content)), visible=bool(content))

    def _process_param_change(self, params: dict[str, Any]) -> dict[str, Any]:
        """Hidden by a style: Panel's script fails on showing a pane that it has yet to draw."""
        if params.keys() & {"visible", "styles"}:
            # Bokeh leaves a style in place that is merely no longer given.
            params = params | {"styles": self.styles | {"display": "" if self.visible else "none"}}
            params.pop("visible", None)
        return super()._process_param_change(params)


def notice(message: str, tone: str = "error") -> str:
    """A message that stands out; nothing where there is none."""
    return message and Markup('<div class="notice {}" role="alert">{}</div>').format(tone, message)


def swatch(colour: str, meaning: str) -> Markup:
    """An entry of a legend."""
    return Markup('<span class="swatch" style="color: {}"></span>{}').format(colour, meaning)
