"""The screen's colours, as those of a palette for paper."""

from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, ListedColormap, to_rgba, to_rgba_array

from ushapelet_app.plots.look import SCREEN, Palette

TEXT = "#1c1c1c"
_ON_SCREEN = SCREEN.palette
_PALETTES = {
    "screen": Palette(ink="#4a5566"),
    # Okabe and Ito's colours, and then three of Paul Tol's.
    "colour-blind": Palette(
        shapelet="#d55e00",
        near="#0072b2",
        far="#a6a6a6",
        ink="#404040",
        groups=(
            *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#000000"),
            *("#56b4e9", "#d55e00", "#999933", "#882255", "#332288"),
        ),
    ),
    "grey": Palette(
        shapelet="#000000",
        near="#666666",
        far="#b8b8b8",
        ink="#484848",
        groups=("#666666", "#000000", "#909090", "#383838") * 3,
    ),
}
_SCALES = {"colour-blind": ("viridis_r", 0.05), "grey": ("Greys", 0.3)}
_MARKERS = "o^sDvPX*<>"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (8, 2)))
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")


@dataclass(frozen=True)
class Inks:
    """Where colour may not tell groups apart, markers do; in grey, dashes and hatching too."""

    name: str

    def __call__(self, colour: str, alpha: float = 1) -> tuple[float, float, float, float]:
        palette = _PALETTES[self.name]
        roles = ("shapelet", "near", "far", "ink")
        known = {getattr(_ON_SCREEN, role): getattr(palette, role) for role in roles}
        known |= zip(_ON_SCREEN.groups, palette.groups, strict=False)
        red, green, blue, _ = to_rgba(known.get(colour[:7], colour))
        if self.name == "grey":
            red = green = blue = 0.3 * red + 0.59 * green + 0.11 * blue
        return red, green, blue, alpha * to_rgba(colour)[3]

    def scale(self, colours: Sequence[str]) -> Colormap:
        """A scale from low to high, as transparent as the screen's."""
        given = to_rgba_array(list(colours))
        if self.name in _SCALES:
            name, lightest = _SCALES[self.name]
            given[:, :3] = matplotlib.colormaps[name](np.linspace(lightest, 1, len(given)))[:, :3]
        return ListedColormap(given).with_extremes(bad=self(_ON_SCREEN.far))

    def marker(self, colour: str) -> str:
        return _MARKERS[group_of(colour) * (self.name != "screen")]

    def dashes(self, colour: str) -> object:
        return _DASHES[group_of(colour) * (self.name == "grey") % len(_DASHES)]

    def hatch(self, colour: str) -> str:
        return _HATCHES[group_of(colour) * (self.name == "grey") % len(_HATCHES)]


def is_group(colour: str) -> bool:
    return colour[:7] in _ON_SCREEN.groups


def group_of(colour: str) -> int:
    return _ON_SCREEN.groups.index(colour[:7]) if is_group(colour) else 0
