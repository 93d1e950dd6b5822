"""The Data page's layout."""

from functools import partial

import panel as pn

from ushapelet_app.pages.data.file import FileView
from ushapelet_app.pages.data.listing import Listing
from ushapelet_app.pages.data.opening import Opening
from ushapelet_app.pages.data.steps import Steps
from ushapelet_app.pages.data.viewer import SeriesViewer
from ushapelet_app.state.browsing import Browsing
from ushapelet_app.state.preparing import Preparing
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.switcher import Builder, Switcher, view_tabs


class DataPage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        preparing = Preparing(workspace)
        browsing = Browsing(preparing)
        tabs = view_tabs(["Series", "Structure", "File and corrections"])
        steps, viewer = Steps(preparing, painter), SeriesViewer(browsing, painter)
        builders: list[Builder] = [
            partial(Listing, browsing),
            partial(_structure, browsing),
            partial(FileView, workspace),
        ]
        views = Switcher(tabs, builders, painter)
        self._layout = stack(
            Opening(workspace, lambda: tabs.param.update(active=2)),
            row(steps, stack(viewer, tabs, views), min_height=460),
        )

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _structure(browsing: Browsing, painter: Painter) -> pn.viewable.Viewer:
    """Imported when its tab is opened, since it brings the kernels' engine with it."""
    from ushapelet_app.pages.data.structure import Structure

    return Structure(browsing, painter)
