"""The theme. Colours reach the stylesheets as Material UI's variables, so both themes just work."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from ushapelet_app.plots.look import SCREEN

_ASSETS = Path(__file__).parent.parent / "assets"
GAP = 10
LOGO = "data:image/svg+xml," + quote((_ASSETS / "logo.svg").read_text())

_palette = SCREEN.palette
TEXT_CSS = (
    f":host {{ --shapelet: {_palette.shapelet}; --near: {_palette.near}; --far: {_palette.far} }}"
    + (_ASSETS / "text.css").read_text()
)
PAGE_CSS = """
#loader:not(.error) { background: none; pointer-events: none }
.bk-Tooltip {
    font: 12px/1.3 Roboto, sans-serif;
    color: var(--mui-palette-text-primary);
    background: var(--mui-palette-background-paper);
    border-color: var(--mui-palette-divider);
    border-radius: 6px;
}"""

SURFACE = {
    "background": "var(--mui-palette-background-paper)",
    "border": "1px solid var(--mui-palette-divider)",
    "border-radius": "10px",
    "box-sizing": "border-box",
}
DIALOG = {
    "& .MuiDialog-paper": {"backgroundImage": "none"},
    "& [aria-label=close]": {"color": "text.secondary"},
}


def _theme(
    primary: str, page: str, paper: str, divider: str, text: str, muted: str
) -> dict[str, Any]:
    return {
        "palette": {
            "primary": {"main": primary},
            "background": {"default": page, "paper": paper},
            "divider": divider,
            "text": {"primary": text, "secondary": muted},
        },
        "shape": {"borderRadius": 8},
        "typography": {"fontSize": 13, "button": {"textTransform": "none", "fontSize": "14px"}},
    }


THEME = {
    "light": _theme("#1d66cf", "#f2f4f8", "#ffffff", "#dfe4ec", "#1a2433", "#5a677b"),
    "dark": _theme("#6eaaf7", "#0e131b", "#181f2b", "#2b3546", "#e7ecf4", "#9daabd"),
}
