"""A compact button that calls a function."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from ushapelet_app.widgets.fields import COMPACT

BUTTON = {"whiteSpace": "nowrap", "fontSize": 14, "minWidth": 0}


def on_click(target: Any, act: Callable[[], Any]) -> None:
    """An early click waits: Panel drops changes until the browser has said that it is ready."""
    target.on_click(lambda _: pn.state.onload(act))


def button(label: str, act: Callable[[], Any], variant: str = "text", **params: Any) -> pmui.Button:
    look = {"color": "primary", "disable_elevation": True, "sx": BUTTON}
    made = pmui.Button(label=label, variant=variant, **COMPACT | look | params)
    on_click(made, act)
    return made
