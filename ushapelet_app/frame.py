"""One browser tab: the header, the pages, and the workspace that they share."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh.io import curdoc
from markupsafe import Markup
from panel.util import edit_readonly

from ushapelet_app.project import Project
from ushapelet_app.project.archive import is_project
from ushapelet_app.state.keeping import Keeping
from ushapelet_app.state.warmup import start_warm_up
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.connection import Connection
from ushapelet_app.widgets.file_picker import FilePicker
from ushapelet_app.widgets.focus_return import FocusReturn
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.offer import Offer
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.saving import SaveButton, UnsavedQuestion
from ushapelet_app.widgets.style import GAP, LOGO, PAGE_CSS, THEME
from ushapelet_app.widgets.switcher import Switcher
from ushapelet_app.widgets.text import Text
from ushapelet_app.work.sources import Request, Source, from_sample

# In the order of the header's tabs. Each is imported when it is opened.
PAGES = {
    "Data": "ushapelet_app.pages.data:DataPage",
    "Search": "ushapelet_app.pages.search:SearchPage",
    "Clusters": "ushapelet_app.pages.clusters:ClustersPage",
    "Kernels": "ushapelet_app.pages.kernels:KernelsPage",
    "Evaluate": "ushapelet_app.pages.evaluate:EvaluatePage",
    "Export": "ushapelet_app.pages.export:ExportPage",
    "Project": "ushapelet_app.pages.project:ProjectPage",
}

_HEADER = 48
_FRAME = {
    "& .header": {"backgroundColor": "#16233a", "backgroundImage": "none", "boxShadow": "none"},
    "& .MuiToolbar-root": {"minHeight": _HEADER, "height": _HEADER, "px": 2, "m": 0},
    "& .header > :not(.MuiToolbar-root)": {"display": "none"},
    "& .header .MuiIconButton-root": {"color": "#fff"},
    "& .title": {"fontSize": 19, "ml": -1},
    "& .logo": {"height": "28px !important"},
    "@media (width < 950px)": {"& .title": {"display": "none"}},
    "& .main": {"backgroundColor": "background.default"},
    "& .main-scroll": {"overflowY": "auto"},
}
_TABS = {
    "& .MuiTab-root": {"color": "#a9b6ca", "minHeight": _HEADER, "minWidth": 0, "px": 1.75},
    "& .MuiTab-root.Mui-selected": {"color": "#fff"},
    "@media (width < 950px)": {"& .MuiTab-root": {"px": 1}},
    "& .MuiTabs-indicator": {"backgroundColor": "#f0730f", "height": 3},
}
_SAVE = """
button.outlined { height: 30px; padding: 0 10px; color: #fff }
button:hover { background: #fff2 }
p { position: absolute; right: 0; width: 40ch; padding: 8px; border-radius: 8px; background: #fff }
"""
_SOURCE = Markup(
    '<div class="source"><div class="line" title="{0}">{0}</div><span>{1}</span></div>'
)
# The tab that this one replaces may still be finishing its work, or writing it.
_LOOK_AGAIN_MS = (2_500, 8_000)


def create_app(
    source: Source | Project | None = None, machine: Mapping[str, Any] = {}
) -> pmui.Page:
    """The page of the tab that is being opened, on `source` or on the Trace sample."""
    pn.extension(respect_explicit_sizing=True)
    workspace = Workspace(source or from_sample("trace"), machine)
    keeping = Keeping(workspace)
    pn.state.on_session_destroyed(lambda _: _close(workspace, keeping))
    painter = Painter(curdoc(), keeping.poll)
    painter.wake_on(workspace.param.activity)
    for delay in _LOOK_AGAIN_MS:
        curdoc().add_timeout_callback(partial(keeping.look), delay)

    if not isinstance(source, Project):
        workspace.page = "Data" if workspace.source.uncut else "Search"
    menu = _menu(workspace)
    loaded = Text(align="center")

    def name_source(*_: object) -> None:
        name, size = workspace.source.name, workspace.source.data.describe()
        loaded.say(_SOURCE.format(name, size))

    name_source()
    workspace.param.watch(name_source, "source")
    pages = Switcher(menu, [partial(_build, name, workspace, keeping) for name in PAGES], painter)
    save = SaveButton(workspace, "outlined", stylesheets=[_SAVE], css_classes=["save-project"])
    unseen = Connection(keeping.identify), UnsavedQuestion(workspace), FocusReturn()
    # Not before the page has been sent, which it would hold up.
    curdoc().add_timeout_callback(start_warm_up, 300)
    page = pmui.Page(
        title="ushapelet",
        logo=LOGO,
        favicon=LOGO,
        site_url="",
        header=[menu, loaded, save, _drop_target(workspace)],
        main=[stack(Offer(workspace, keeping), pages, *unseen, margin=GAP)],
        busy_indicator=None,
        theme_config=THEME,
        sx=_FRAME,
        raw_css=[PAGE_CSS],
    )
    # A Page follows Panel's global busy flag, and that link would keep a closed tab's data alive.
    with edit_readonly(page):
        page.busy = False
    return page


def _build(name: str, workspace: Workspace, keeping: Keeping, painter: Painter) -> Any:
    state = (workspace, keeping) if name == "Project" else (workspace,)
    return resolve_name(PAGES[name])(*state, painter)


def _close(workspace: Workspace, keeping: Keeping) -> None:
    keeping.close()
    workspace.close()


def _menu(workspace: Workspace) -> pmui.TabMenu:
    names = list(PAGES)

    def place() -> int:
        return names.index(workspace.page) if workspace.page in names else 0

    menu = pmui.TabMenu(items=names, active=place(), margin=(0, 16), sx=_TABS)
    menu.param.watch(lambda event: setattr(workspace, "page", names[event.new]), "active")
    workspace.param.watch(lambda _: setattr(menu, "active", place()), "page")
    return menu


def _drop_target(workspace: Workspace) -> FilePicker:
    def take(paths: list[Path]) -> None:
        invited = workspace.page == "Clusters" and not is_project(paths[0])
        if invited and workspace.clusters.take_drop:
            workspace.clusters.take_drop(paths)
            return
        workspace.open(Request(tuple(paths)))
        workspace.page = "Data"

    def refuse(message: str) -> None:
        workspace.refuse(message)
        workspace.page = "Data"

    text = "Drop files, a folder or a project to open them"
    return FilePicker(workspace.uploads, take, refuse, kind="drop", text=text)
