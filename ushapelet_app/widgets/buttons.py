"""A compact button that calls a function."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from ushapelet_app.widgets.fields import COMPACT

BUTTON = {"whiteSpace": "nowrap", "fontSize": 14, "minWidth": 0}


def button(label: str, act: Callable[[], Any], variant: str = "text", **params: Any) -> pmui.Button:
    look = {"color": "primary", "disable_elevation": True, "sx": BUTTON}
    made = pmui.Button(label=label, variant=variant, **COMPACT | look | params)
    made.on_click(lambda _: act())
    return made
