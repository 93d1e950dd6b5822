"""A study's figure and table, as the Evaluate and Data pages show them."""

from pathlib import Path

import pandas as pd
from markupsafe import Markup

from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.evaluation import Figure
from ushapelet_app.widgets.style import TEXT_CSS
from ushapelet_app.widgets.text import swatch
from ushapelet_app.work.study_files import readable

CSS = [TEXT_CSS, (Path(__file__).parents[1] / "assets" / "study.css").read_text()]


def legend(figure: Figure) -> Markup:
    entry = Markup('<span style="white-space: nowrap; font-size: 12px">{}</span>&ensp; ')
    entries = (swatch(colour, shorten(name, 24)) for name, colour in figure.key.items())
    return Markup("").join(map(entry.format, entries))


def table_html(table: pd.DataFrame) -> Markup:
    kinds, join = (
        ["number" if dtype.kind in "if" else "" for dtype in table.dtypes],
        Markup("").join,
    )

    def line(tag: str, cells: list[str]) -> Markup:
        cell = Markup('<{0} class="{1}">{2}</{0}>')
        return Markup("<tr>{}</tr>").format(
            join(cell.format(tag, kind, text) for kind, text in zip(kinds, cells, strict=True))
        )

    rows = (line("td", cells) for cells in readable(table).to_numpy().tolist())
    return Markup("<table>{}{}</table>").format(line("th", list(table.columns)), join(rows))
