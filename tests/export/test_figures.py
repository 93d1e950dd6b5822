import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from PIL import Image

from hostile import NAMES
from rendering import svg_marks, svg_text
from ushapelet import InputError
from ushapelet_app.export import fonts
from ushapelet_app.export.drawing import Drawing, Plate
from ushapelet_app.export.figures import missing_characters, render
from ushapelet_app.export.style import FORMATS, Style
from ushapelet_app.plots.look import SCREEN


def lines(names, title="", **zoom):
    x = np.arange(10.0)
    layers = [
        SCREEN.line(x, x * (n + 1), SCREEN.palette.group(n), 3, legend=name)
        for n, name in enumerate(names)
    ]
    plot = SCREEN.figure(layers, "Time (s)", "Volts")
    return Plate("lines", "", ((Drawing.of(plot, title, **zoom),),))


def pixels(plate, **style):
    png = render(plate, Style(**{"dpi": 100} | style), ["png"])["png"]
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"), int)


def test_hostile_names_are_text_in_svg_and_pdf_with_its_fonts_embedded():
    plate = lines([*NAMES, "_under"], title="a\x07$b$")
    files = render(plate, Style(), FORMATS)
    in_pdf = pypdfium2.PdfDocument(files["pdf"])[0].get_textpage().get_text_range()
    for name in (*NAMES, "_under", "a $b$"):
        assert name in svg_text(files["svg"])
        assert name in in_pdf
    assert missing_characters(plate) == ""
    assert files["pdf"].count(b"/FontFile2") == 2
    assert b"/Type3" not in files["pdf"]
    assert b"sans-serif" in files["svg"]


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_character_without_a_font_is_named(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", lambda: frozenset(["DejaVu Sans"]))
    plate = lines(["é", "波"])
    assert missing_characters(plate) == "波"
    assert "波" in svg_text(render(plate, Style(), FORMATS)["svg"])


@pytest.mark.parametrize(
    ("size", "dpi", "shape"),
    [
        ("one-column", 254, (600, 850)),
        ("two-columns", 127, (375, 890)),
        ("slide", 128, (720, 1280)),
    ],
)
def test_a_preset_has_its_size_at_its_resolution(size, dpi, shape):
    np.testing.assert_allclose(pixels(lines(["a"]), size=size, dpi=dpi).shape[:2], shape, atol=1)


def test_palettes():
    plate = lines("abc")
    colours = {tuple(one) for one in pixels(plate, palette="colour-blind").reshape(-1, 3)}
    assert {(0, 114, 178), (230, 159, 0), (0, 158, 115)} <= colours
    assert not np.ptp(pixels(plate, palette="grey"), axis=2).any()
    grey = render(plate, Style(palette="grey"), ["svg"])["svg"].decode()
    assert len(set(re.findall(r"stroke-dasharray: ([^;]+)", grey))) == 2


def test_a_zoom_sets_the_axes_and_the_numbers():
    plate = lines(["a"], x=(2.5, 5.5), y=(100, 300))
    words = svg_text(render(plate, Style(), ["svg"])["svg"]).split()
    assert {"3.0", "5.5", "100", "300"} <= set(words)
    assert {"0", "8"}.isdisjoint(words)
    expected = {"part": "a", "x: Time (s)": [3.0, 4, 5], "y: Volts": [3.0, 4, 5], "line": 1}
    pd.testing.assert_frame_equal(plate.numbers(), pd.DataFrame(expected), check_dtype=False)


def test_a_scale_of_its_own_is_not_passed_off_as_values():
    (drawing,) = lines(["a"]).drawings
    rooted = replace(drawing, x=replace(drawing.x, ticks=((2.0, "4%"),)))
    assert "x: Time (s) (place on the axis)" in rooted.numbers()


def test_every_figure_of_a_bundle_holds_its_numbers_and_no_colour_in_grey(export):
    assert len(export.plates) >= 12
    for plate in export.plates:
        files = render(plate, Style("one-column", "grey", 60), ["svg", "png"])
        picture = np.array(Image.open(io.BytesIO(files["png"])).convert("RGB"))
        assert not np.ptp(picture, axis=2).any(), plate.name
        assert svg_marks(files["svg"]) > 2 < len(plate.numbers()), plate.name


def test_the_numbers_of_the_orderline_are_its_distances(export):
    plate = next(one for one in export.plates if one.name == "search-best-orderline")
    dots = plate.numbers().dropna(subset="id")
    assert dots["id"].tolist() == export.bundle.data.ids
    np.testing.assert_array_equal(dots.iloc[:, 1], export.bundle.search.result.best.orderline)


def test_kernels_in_lanes_give_their_own_values(export):
    numbers = next(one for one in export.plates if one.name == "kernels").drawings[0].numbers()
    for number, kernel in enumerate(export.bundle.kernels.result.kernels, 1):
        np.testing.assert_array_equal(numbers["value"][numbers["kernel"] == number], kernel)


@pytest.mark.parametrize("given", [{"size": "a4"}, {"palette": "pink"}, {"dpi": 100_000}])
def test_a_style_that_does_not_exist_is_refused(given):
    with pytest.raises(InputError, match=re.escape(str(*given.values()))):
        Style(**given)


def test_long_names_that_differ_at_their_end_stay_apart_in_the_legend():
    names = [f"{'Pump on the second floor, ' * 3}{end}" for end in ("no. 1", "no. 2")]
    words = svg_text(render(lines(names), Style("one-column"), ["svg"])["svg"])
    assert "…. 1" in words
    assert "…. 2" in words
