"""Draw a plot for the screen and for paper, and read the files of a figure back."""

from xml.etree import ElementTree

import holoviews as hv

from ushapelet_app.export import figures
from ushapelet_app.export.drawing import Plate
from ushapelet_app.export.style import Style

_SVG = "{http://www.w3.org/2000/svg}"


def render(plot, backend):
    """The number of marks that were drawn, and the labels of both axes."""
    if backend == "bokeh":
        figure = hv.render(plot, backend=backend)
        marks = sum(len(next(iter(r.data_source.data.values()), [])) for r in figure.renderers)
        return marks, figure.xaxis.axis_label, figure.yaxis.axis_label
    plate = Plate.of("", "", plot)
    svg = figures.render(plate, Style(), ["svg"])["svg"]
    (drawing,) = plate.drawings
    labels = (
        label if label in svg_text(svg) else "" for label in (drawing.x.label, drawing.y.label)
    )
    return svg_marks(svg), *labels


def svg_text(svg):
    return " ".join(
        "".join(text.itertext()) for text in ElementTree.fromstring(svg).iter(_SVG + "text")
    )


def svg_marks(svg):
    """The dots, and the corners of the lines and boxes, that stand for data."""
    groups = ElementTree.fromstring(svg).iter(_SVG + "g")
    marks = [
        mark for group in groups if "Collection" in group.get("id", "") for mark in group.iter()
    ]
    # Dots of one size are uses of one outline, which has an id; others are each a curve.
    paths = [mark.get("d", "") for mark in marks if "id" not in mark.attrib]
    uses = sum(mark.tag == _SVG + "use" for mark in marks)
    return uses + sum(path.count("L") + ("C" in path) for path in paths)
