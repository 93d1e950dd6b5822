"""The Project page: saving and opening, the run history, and the work that is kept."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet_app.pages.project.comparing import Comparison
from ushapelet_app.pages.project.wording import headline, title
from ushapelet_app.plots.axes import shorten
from ushapelet_app.project.archive import is_project
from ushapelet_app.project.kept import MOST_DAYS, Copy
from ushapelet_app.state.keeping import Keeping
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.file_picker import FilePicker
from ushapelet_app.widgets.layout import pile, row, scroller, stack
from ushapelet_app.widgets.offer import contents, when
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.saving import SaveButton
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.text import Text, notice
from ushapelet_app.work.sources import Request

_STATUS = Markup('<div role="status"><h2 class="line">{}</h2><p>{}</p></div>')
_COPY = Markup('<h3 class="line">{}</h3><p>{}</p>')
_ABOUT = (
    "A project is one file with the data, its preparation, the settings and every run. It opens on "
    "any computer, without the original files."
)
_LIST = {
    "p": 0,
    "& .MuiListItemButton-root": {"px": 1, "py": 0, "borderRadius": 1},
    "& .MuiListItemText-primary": {"fontSize": 13, "fontWeight": 500},
    "& .MuiListItemText-secondary": {"fontSize": 12},
    "& .MuiListItemIcon-root": {"minWidth": 30},
    "& .MuiListItemIcon-root .MuiIcon-root": {"color": "primary.main"},
}


class ProjectPage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, keeping: Keeping, painter: Painter) -> None:
        super().__init__()
        self._workspace, self._keeping, history = workspace, keeping, workspace.history
        self._chosen: list[int] = []  # the numbers of up to two runs, in the order of choosing
        self._newest: object = None
        self._status = Text(align="center", css_classes=["status"], styles={"margin-left": "8px"})
        self._error = Text()
        picker = partial(FilePicker, workspace.uploads, self._open, workspace.refuse)
        bar = row(
            SaveButton(workspace, "contained"),
            picker(text="Open a project", kind="file", variant="outlined", css_classes=["open"]),
            self._status,
            sizing_mode="stretch_width",
            styles=SURFACE | {"padding": "10px 14px", "min-height": "64px"},
        )
        self._menu = pmui.MenuList(
            items=[], highlight=False, margin=0, sizing_mode="stretch_width", sx=_LIST
        )
        self._menu.on_click(self._choose)
        self._runs = Card("history", scroller(self._menu), share=1.7)
        self._copies = pile()
        self._kept = Card("kept", scroller(self._copies))
        self._runs.explain("Run history", "Click a run to compare it with the last one clicked.")
        self._kept.explain("Earlier work", f"Kept for {MOST_DAYS} days, for this browser only.")
        lists = stack(self._runs, self._kept, styles={"flex": "1 1 0"})
        painter.follow(self._draw_runs, history.param.runs, rest=0)
        self._comparison = Comparison(workspace, painter)
        self._draw_runs()  # a list misses a change that comes while the browser builds it
        self._layout = stack(bar, self._error, row(lists, self._comparison, min_height=460))
        loading = workspace.loading.param
        causes = history.param.runs, history.param.unsaved, workspace.param.source
        painter.follow(self._draw_status, *causes, loading.status, loading.error, rest=0)
        painter.follow(self._draw_copies, keeping.param.copies, rest=0)
        painter.follow(keeping.look, workspace.param.page)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _open(self, paths: list[Path]) -> None:
        if not is_project(paths[0]):
            self._workspace.page = "Data"
        self._workspace.open(Request(tuple(paths)))

    def _choose(self, item: Any) -> None:
        others = [number for number in self._chosen if number != item["number"]]
        self._chosen = [*others[-1:], item["number"]]
        self._draw_runs()

    def _draw_status(self) -> None:
        history, loading = self._workspace.history, self._workspace.loading
        state = "Not saved yet" if history.unsaved else "Every result is saved"
        state = state if history.runs else "No results yet"
        self._status.say(_STATUS.format("Opening…" if loading.active else state, _ABOUT))
        self._error.say(notice(loading.error and f"{loading.error} The open work has stayed."))

    def _draw_runs(self) -> None:
        runs, data = self._workspace.history.runs, self._workspace.source.data
        newest = runs and (data, runs[-1].number, runs[-1].finished)
        if newest != self._newest:  # it is compared with the one of its kind before it
            alike = [run for run in runs if run.analysis == runs[-1].analysis]
            self._newest, self._chosen = newest, [run.number for run in alike[-2:]]
        self._menu.items = [
            {
                "label": f"{title(run)}, {when(datetime.fromisoformat(run.finished))}",
                "secondary": shorten(headline(data, run), 44),
                "icon": "check_box" if run.number in self._chosen else "check_box_outline_blank",
                "number": run.number,
            }
            for run in reversed(runs)
        ]
        self._runs.hint("" if runs else "Finished runs on this data are listed here.")
        self._comparison.pair = [run for run in runs if run.number in self._chosen]

    def _draw_copies(self) -> None:
        copies = self._keeping.copies
        self._copies.objects = list(map(self._copy, copies))
        self._kept.hint("" if copies else "The work of other tabs can be restored from here.")

    def _copy(self, copy: Copy) -> pn.Row:
        return row(
            Text(_COPY.format(copy.name, contents(copy).capitalize())),
            button("Restore", partial(self._keeping.restore, copy)),
            button("Delete", partial(self._keeping.delete, copy), color="error"),
            sizing_mode="stretch_width",
            styles={"gap": "2px"},
        )
