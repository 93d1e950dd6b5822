"""The Data page: upload a file or pick a sample, and see what was read."""

from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

import ushapelet
from ushapelet_app.plots.series import OVERVIEW_LINES, overview_plot
from ushapelet_app.state.sources import from_files, from_sample
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.cards import Card, PlotCard, row, stack
from ushapelet_app.widgets.fields import SELECT, offer_channels
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.text import Text, notice
from ushapelet_app.widgets.upload import Upload

_UPLOAD = "Choose or drop files"


class DataPage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        self._workspace = workspace
        self._error = Text()
        self._summary = Text(css_classes=["summary"], styles=SURFACE | {"padding": "12px 14px"})
        self._channel = pmui.Select(label="Channel", width=180, **SELECT)
        self._overview = PlotCard("overview", self._channel)
        self._layout = row(
            self._chooser(), stack(self._error, self._summary, self._overview, min_height=400)
        )

        self._adopt_source()
        workspace.param.watch(self._adopt_source, "source")
        workspace.loading.param.watch(self._draw_summary, "status")
        painter.follow(self._draw_overview, workspace.param.source, self._channel.param.value)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _chooser(self) -> pn.Column:
        upload = Upload(
            self._workspace.uploads,
            self._read,
            self._refuse,
            label=_UPLOAD,
            uploaded_label=_UPLOAD,
            variant="outlined",
            color="primary",
            sizing_mode="stretch_width",
            margin=(4, 6, 8, 0),
            sx={"height": 64, "borderStyle": "dashed"},
        )
        own = Card("upload", upload)
        own.explain("Your data", "Up to 1 GB. It stays on the computer that runs ushapelet.")
        own.layout.param.update(
            sizing_mode="stretch_width", styles=own.layout.styles | {"flex": "none"}
        )
        catalogue = ushapelet.samples.CATALOGUE
        menu = pmui.MenuList(
            items=[
                {"label": sample.title, "secondary": sample.description, "name": name}
                for name, sample in catalogue.items()
            ],
            dense=True,
            highlight=False,
            show_children=False,
            sizing_mode="stretch_both",
            margin=(0, 0, 0, -8),
            styles={"overflow-y": "auto", "scrollbar-width": "thin", "min-height": "0"},
            sx={
                "& .MuiListItemAvatar-root": {"display": "none"},
                "& .MuiListItemText-secondary": {"fontSize": 12, "lineHeight": 1.3},
            },
        )
        menu.on_click(self._load_sample)
        samples = Card("samples", menu)
        samples.explain("Or try a sample")
        return stack(own, samples, width=340, sizing_mode="stretch_height")

    def _load_sample(self, item: Any) -> None:
        self._workspace.load(partial(from_sample, item["name"]))

    def _read(self, paths: list[Path]) -> None:
        self._workspace.load(partial(from_files, paths))

    def _refuse(self, message: str) -> None:
        kept = f"{message} {self._workspace.source.name} is still loaded."
        self._error.say(notice(message and kept))

    def _adopt_source(self, *_: object) -> None:
        offer_channels(self._channel, self._workspace.source.data)
        self._draw_summary()

    def _draw_summary(self, *_: object) -> None:
        source, loading = self._workspace.source, self._workspace.loading
        self._refuse(loading.error)
        if loading.active:
            self._summary.say(Markup('<h2 role="status">Reading…</h2><div>Please wait.</div>'))
            return
        summary = Markup('<h2 class="line" role="status">{}</h2><div>{}.</div><p>{}</p>')
        notes = Markup("").join(notice(note, "warning") for note in source.notes)
        self._summary.say(summary.format(source.name, source.summary, source.about) + notes)

    def _draw_overview(self) -> None:
        data = self._workspace.source.data
        self._overview.explain(
            "The series",
            "If they look right, go on to Search or Clusters.",
            "a selection" if len(data) > OVERVIEW_LINES else "",
        )
        self._overview.draw(overview_plot(data, self._channel.value), data)
