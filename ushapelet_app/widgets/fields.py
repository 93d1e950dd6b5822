"""Compact input fields."""

from typing import Any

import panel_material_ui as pmui

from ushapelet.dataset import Dataset

COMPACT: dict[str, Any] = {"size": "small", "margin": 0, "align": "center"}
# A compact Select is lower than a compact text field.
SELECT: dict[str, Any] = COMPACT | {"sx": {"height": 36}}


def offer_channels(select: pmui.Select, data: Dataset) -> None:
    """Make a field choose among the data's channels. It is hidden where there is only one."""
    names = data.channels
    if len(set(names)) < len(names):
        names = tuple(f"{number}: {name}" for number, name in enumerate(names, 1))
    options = {name: channel for channel, name in enumerate(names)}
    select.param.update(options=options, value=0, visible=len(names) > 1)
