"""Compact input fields."""

from typing import Any

import panel_material_ui as pmui

from ushapelet.dataset import Dataset

COMPACT: dict[str, Any] = {"size": "small", "margin": 0, "align": "center"}
# A compact Select is lower than a compact text field.
SELECT: dict[str, Any] = COMPACT | {"sx": {"height": 36}}
# Material UI hides a placeholder behind the label until the field has the focus.
LABEL_ABOVE = {
    "& label": {"transform": "translate(14px, -9px) scale(0.75)"},
    "& legend": {"maxWidth": "100%"},
    "& label[data-shrink=false] + .MuiInputBase-formControl input::placeholder": {
        "opacity": "0.7 !important"
    },
}


def offer_channels(select: pmui.Select, data: Dataset) -> None:
    """Make a field choose among the data's channels. It is hidden where there is only one."""
    names = data.channels
    # Panel would take a name like "1" for the value 1.
    if len(set(names)) < len(names) or any(name.isdecimal() for name in names):
        names = tuple(f"{number}: {name}" for number, name in enumerate(names, 1))
    options = {name: channel for channel, name in enumerate(names)}
    offer(select, options, 0, visible=len(names) > 1)


def offer(select: pmui.Select, options: dict[str, Any], value: Any, **params: Any) -> None:
    """Replace a field's options. The browser holds the value's name, so it is always told anew."""
    select.param.update(options=options, value=value, **params)
    select.param.trigger("value")
