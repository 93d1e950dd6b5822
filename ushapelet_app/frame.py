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

from ushapelet_app.state.sources import Request, Source, from_sample
from ushapelet_app.state.warmup import start_warm_up
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.file_picker import FilePicker
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style import GAP, LOGO, PAGE_CSS, THEME
from ushapelet_app.widgets.switcher import Switcher
from ushapelet_app.widgets.text import Text

# In the order of the header's tabs. Each takes (workspace, painter), and is imported when opened.
PAGES = {
    "Data": "ushapelet_app.pages.data:DataPage",
    "Search": "ushapelet_app.pages.search:SearchPage",
    "Clusters": "ushapelet_app.pages.clusters:ClustersPage",
    "Kernels": "ushapelet_app.pages.kernels:KernelsPage",
    "Evaluate": "ushapelet_app.pages.evaluate:EvaluatePage",
    "Export": "ushapelet_app.pages.export:ExportPage",
}

_HEADER = 48
_FRAME = {
    "& .header": {"backgroundColor": "#16233a", "backgroundImage": "none", "boxShadow": "none"},
    "& .MuiToolbar-root": {"minHeight": _HEADER, "height": _HEADER, "px": 2, "m": 0},
    "& .header > :not(.MuiToolbar-root)": {"display": "none"},
    "& .header .MuiIconButton-root": {"color": "#fff"},
    "& .title": {"fontSize": 19, "ml": -1},
    "& .logo": {"height": "28px !important"},
    "& .main": {"backgroundColor": "background.default"},
    "& .main-scroll": {"overflowY": "auto"},
}
_TABS = {
    "& .MuiTab-root": {"color": "#a9b6ca", "minHeight": _HEADER},
    "& .MuiTab-root.Mui-selected": {"color": "#fff"},
    "& .MuiTabs-indicator": {"backgroundColor": "#f0730f", "height": 3},
}


def create_app(source: Source | None = None, machine: Mapping[str, Any] = {}) -> pmui.Page:
    """The page of the tab that is being opened, on `source` or on the Trace sample."""
    pn.extension("tabulator", respect_explicit_sizing=True)
    workspace = Workspace(source or from_sample("trace"), machine)
    pn.state.on_session_destroyed(lambda _: workspace.close())
    painter = Painter(curdoc(), workspace.poll)
    painter.wake_on(workspace.param.activity)

    menu = _menu(workspace)
    loaded = Text(align="center")

    def name_source(*_: object) -> None:
        name, size = workspace.source.name, workspace.source.data.describe()
        loaded.say(Markup('<div class="source line">{}<span>{}</span></div>').format(name, size))

    name_source()
    workspace.param.watch(name_source, "source")
    pages = Switcher(menu, [partial(_build, page, workspace) for page in PAGES.values()], painter)
    # Not before the page has been sent, which it would hold up.
    curdoc().add_timeout_callback(start_warm_up, 300)
    page = pmui.Page(
        title="ushapelet",
        logo=LOGO,
        favicon=LOGO,
        site_url="",
        header=[menu, loaded, _drop_target(workspace)],
        main=[pn.Column(pages, sizing_mode="stretch_both", margin=GAP)],
        busy_indicator=None,
        theme_config=THEME,
        sx=_FRAME,
        raw_css=[PAGE_CSS],
    )
    # A Page follows Panel's global busy flag, and that link would keep a closed tab's data alive.
    with edit_readonly(page):
        page.busy = False
    return page


def _build(page: str, workspace: Workspace, painter: Painter) -> pn.viewable.Viewer:
    return resolve_name(page)(workspace, painter)


def _menu(workspace: Workspace) -> pmui.TabMenu:
    names = list(PAGES)
    workspace.page = "Data" if workspace.source.uncut else "Search"
    menu = pmui.TabMenu(items=names, active=names.index(workspace.page), margin=(0, 24), sx=_TABS)
    menu.param.watch(lambda event: setattr(workspace, "page", names[event.new]), "active")
    workspace.param.watch(lambda event: setattr(menu, "active", names.index(event.new)), "page")
    return menu


def _drop_target(workspace: Workspace) -> FilePicker:
    def take(paths: list[Path]) -> None:
        if workspace.page == "Clusters" and workspace.clusters.take_drop:
            workspace.clusters.take_drop(paths)
            return
        workspace.open(Request(tuple(paths)))
        workspace.page = "Data"

    def refuse(message: str) -> None:
        workspace.refuse(message)
        workspace.page = "Data"

    text = "Drop files or a folder to open them"
    return FilePicker(workspace.uploads, take, refuse, kind="drop", text=text)
