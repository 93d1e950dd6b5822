"""How a figure looks on paper: its size, colours and resolution."""

from dataclasses import dataclass
from typing import NamedTuple

from ushapelet import checks


class Size(NamedTuple):
    """Millimetres for one plot, points for its text, and points for a pixel of its marks."""

    title: str
    width: float
    height: float
    text: float
    marks: float
    fixed: bool = False  # the height is that of the whole figure, whatever it holds


SIZES = {
    "one-column": Size("One column (85 mm)", 85, 60, 8, 0.5),
    "two-columns": Size("Two columns (178 mm)", 178, 75, 8, 0.6),
    "slide": Size("Slide (16:9)", 254, 142.875, 15, 1.1, fixed=True),
}
PALETTES = {"screen": "As on screen", "colour-blind": "Colour-blind safe", "grey": "Greyscale"}
FORMATS = ("svg", "pdf", "png")


@dataclass(frozen=True)
class Style:
    size: str = "two-columns"
    palette: str = "screen"
    dpi: int = 300

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", checks.one_of("figure size", self.size, list(SIZES)))
        object.__setattr__(self, "palette", checks.one_of("palette", self.palette, list(PALETTES)))
        checks.whole_number("dpi", self.dpi, 50, 1200)
