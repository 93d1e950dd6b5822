"""The Data page's small parts."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.fields import COMPACT, LABEL_ABOVE, SELECT
from ushapelet_app.widgets.layout import pile

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "styles": {"min-width": "0"}}


def text_field(label: str, value: Any, placeholder: str) -> pmui.TextInput:
    text = "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
    return pmui.TextInput(
        label=label, value=text, placeholder=placeholder, sx=LABEL_ABOVE, **COMPACT | _WIDE
    )


def select_field(label: str, options: dict[str, Any], value: Any) -> pmui.Select:
    return pmui.Select(label=label, options=options, value=value, **SELECT | _WIDE)


def several_field(label: str, options: list[str], value: list[str]) -> pmui.MultiChoice:
    return pmui.MultiChoice(
        label=label,
        options=options,
        value=value,
        margin=0,
        sx={
            "minHeight": 36,
            "& .MuiSelect-select": {"py": "6px"},
            "& .MuiChip-root": {"height": 24},
        },
        stylesheets=["label[data-shrink=false] { transform: translate(10px, 8px) }"],
        **_WIDE,
    )


def grid(*parts: Any, least: int = 130, **params: Any) -> pn.Column:
    """Fields side by side, as many as fit at `least` pixels each."""
    columns = f"repeat(auto-fit, minmax({least}px, 1fr))"
    return pile(*parts, styles={"display": "grid", "grid-template-columns": columns}, **params)


def folded(fields: pn.Column) -> list[Any]:
    """An "Advanced" button, and the fields that it shows and hides."""
    fold = pile(fields, visible=False)  # a grid's own style would override its being hidden
    more = button("Advanced", lambda: fold.param.update(visible=not fold.visible), align="start")
    return [more, fold]
