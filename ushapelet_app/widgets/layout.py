"""Rows and columns that fill their place."""

from collections.abc import Sequence
from typing import Any

import panel as pn

from ushapelet_app.widgets.style import GAP

# A column's unused scroll button would otherwise be given a gap of its own.
_COLUMN_CSS = ".scroll-button { display: none }"
SCROLLING = {"overflow": "auto", "scrollbar-width": "thin", "min-height": "0"}


def stack(*parts: Any, stylesheets: Sequence[str] = (), **params: Any) -> pn.Column:
    return pn.Column(*parts, stylesheets=[_COLUMN_CSS, *stylesheets], **_filling(params))


def row(*parts: Any, **params: Any) -> pn.Row:
    return pn.Row(*parts, **_filling(params))


def pile(*parts: Any, gap: int = 10, **params: Any) -> pn.Column:
    """A column as high as its parts."""
    styles = {"gap": f"{gap}px", "flex": "none"} | params.pop("styles", {})
    return stack(*parts, sizing_mode="stretch_width", styles=styles, **params)


def scroller(*parts: Any, **params: Any) -> pn.Column:
    """Fills its place, and scrolls where its parts need more."""
    inner = pile(
        *parts,
        styles=SCROLLING | {"position": "absolute", "inset": "0", "padding": "8px 6px 0 0"},
        **params,
    )
    return stack(inner)


def _filling(params: dict[str, Any]) -> dict[str, Any]:
    styles = {"gap": f"{GAP}px", "min-width": "0"} | params.get("styles", {})
    return {"sizing_mode": "stretch_both", "margin": 0, **params, "styles": styles}
