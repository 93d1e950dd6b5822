"""The top of the file as it was saved, beside the corrections to how it is read."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import panel as pn
from markupsafe import Markup

from ushapelet.dataset import Dataset
from ushapelet.io import ReadOptions
from ushapelet_app.pages.data.controls import folded, grid
from ushapelet_app.pages.data.corrections import USUAL, correction_fields
from ushapelet_app.plots.axes import value_label
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.file_picker import FilePicker
from ushapelet_app.widgets.layout import SCROLLING, row, scroller, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style import TEXT_CSS
from ushapelet_app.widgets.text import Text
from ushapelet_app.work.sources import Request

_ROLES = {"id_column": "names", "label_column": "labels", "time_column": "time"}
_ROLES |= {"kind_column": "channels"}
_CORNER = 30
_CSS = """
table { border-collapse: collapse; font-size: 12px; white-space: nowrap }
th, td { padding: 3px 8px; text-align: right; border-bottom: 1px solid var(--mui-palette-divider) }
th { position: sticky; top: 0; background: var(--mui-palette-background-paper) }
td { max-width: 24ch; overflow: hidden; text-overflow: ellipsis }
td.role { background: color-mix(in srgb, var(--near) 12%, transparent) }
th .near { margin-left: 6px; font-weight: 400 }
"""


class FileView(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        self._workspace = workspace
        self._table = Text(
            stylesheets=[TEXT_CSS, _CSS], styles=SCROLLING | {"position": "absolute", "inset": "0"}
        )
        self._preview = Card("preview", stack(self._table), share=0.85)
        self._usual, self._advanced = grid(), grid()
        self._labels = FilePicker(
            workspace.uploads,
            self._add_labels,
            workspace.refuse,
            text="Add labels",
            kind="file",
            css_classes=["labels"],
        )
        self._reset = button("Reset", self._start_over)
        body = scroller(self._usual, *folded(self._advanced))
        self._corrections = Card("corrections", body, self._reset, self._labels)
        self._layout = row(self._preview, self._corrections)
        painter.follow(self._draw, workspace.param.source, workspace.loading.param.status)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _add_labels(self, paths: list[Path]) -> None:
        if request := self._workspace.source.request:
            self._workspace.open(replace(request, labels=paths[0]))

    def _start_over(self) -> None:
        if request := self._workspace.source.request:
            self._workspace.open(Request(request.paths))

    def _draw(self) -> None:
        if self._workspace.loading.active:
            return
        source = self._workspace.source
        request, reading = source.request, source.reading
        own = request if request and request.at_hand else None
        self._labels.visible = own is not None
        self._reset.visible = bool(own and (own.corrections or own.labels))
        if request is None or reading is None:
            self._preview.explain("About this sample")
            self._preview.hint(source.about)
            self._corrections.explain("Corrections")
            self._corrections.hint("A sample needs none. Those for your own files appear here.")
            return
        table = reading.preview
        if table is None:
            self._preview.explain("The first samples", "", f"of {reading.data.ids[0]}")
            table = _first_samples(reading.data)
        else:
            self._preview.explain("The file", "Its first rows and columns.")
        self._table.say(_as_html(table, reading.options))
        self._preview.hint()
        if own is None:
            self._corrections.explain("Corrections")
            self._corrections.hint(
                f"This is the data as it was read. To correct the reading, open {source.name}."
            )
            return
        time = reading.data.time
        found = {"as_channels": False, "rate": time and time.rate} | reading.options.to_dict()
        fields = correction_fields(request, reading.choices, found, self._workspace.open)
        self._usual.objects = [field for name, field in fields.items() if name in USUAL]
        self._advanced.objects = [field for name, field in fields.items() if name not in USUAL]
        self._corrections.explain("Corrections", "Each change reads the file again.")
        self._corrections.hint()


def _first_samples(data: Dataset) -> pd.DataFrame:
    channels = range(min(len(data.channels), _CORNER))
    columns = [[f"{value:.6g}" for value in data.signal(0, one)[:_CORNER]] for one in channels]
    return pd.DataFrame(columns, index=[value_label(data, one) for one in channels]).T


def _as_html(table: pd.DataFrame, options: ReadOptions) -> Markup:
    roles = {getattr(options, option): role for option, role in _ROLES.items()}
    marks = [roles.get(name, "") for name in table.columns]
    join = Markup("").join
    head = join(
        Markup('<th>{}<span class="near">{}</span></th>').format(name, role)
        for name, role in zip(table.columns, marks, strict=True)
    )
    cell = Markup('<td class="{}">{}</td>')
    body = join(
        Markup("<tr>{}</tr>").format(
            join(cell.format(role and "role", text) for role, text in zip(marks, line, strict=True))
        )
        for line in table.to_numpy().tolist()
        if line != list(table.columns)
    )
    return Markup("<table><tr>{}</tr>{}</table>").format(head, body)
