"""Download a figure from the dashboard, and check its files against the screen."""

import io

import numpy as np
import pandas as pd
import pypdfium2
from PIL import Image

from rendering import svg_marks, svg_text

# The figure beside a download button: its labels, its axis, and the x of its largest layer.
ON_SCREEN = """button => {
    const view = [...Bokeh.index.all_views()].find(view => view.el == button.getRootNode().host)
    const figure = view.parent.model.elements[0]
    const [low, high] = [figure.x_range.start, figure.x_range.end]
    const layers = figure.renderers.filter(one => !["Text", "Image"].includes(one.glyph.type))
        .map(one => one.data_source.data)
        .map(data => [...data.x ?? data.left ?? []].filter(x => low <= x && x <= high))
    return {label: figure.below[0].axis_label, x: layers.sort((a, b) => b.length - a.length)[0]}
}"""


def download_figure(tab, button):
    """Every format of the figure beside a button, each checked against the screen."""
    button.click()
    tab.button("Numbers as CSV").wait_for()
    screen = button.evaluate(ON_SCREEN)
    names, (svg, pdf, png, csv) = zip(
        *map(tab.download, ("SVG", "PDF", "PNG", "Numbers as CSV")), strict=True
    )
    tab.page.keyboard.press("Escape")
    tab.button("Numbers as CSV").wait_for(state="hidden")
    assert all(name.isascii() for name in names)
    numbers = pd.read_csv(io.BytesIO(csv), converters={1: float})
    assert set(screen["x"]) <= set(numbers.iloc[:, 1]), names
    page = pypdfium2.PdfDocument(pdf)[0]
    assert screen["label"] in svg_text(svg)
    assert screen["label"] in page.get_textpage().get_text_range()
    assert svg_marks(svg) >= max(len(screen["x"]) // 2, 1), names
    for picture in (Image.open(io.BytesIO(png)), page.render().to_pil()):
        assert np.ptp(np.array(picture.convert("RGB")), axis=2).max() > 20, names
    return names[0].removesuffix(".svg")
