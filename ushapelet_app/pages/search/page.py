"""The Search page's layout."""

from functools import partial

import panel as pn

from ushapelet_app.pages.pointer import Pointer
from ushapelet_app.pages.search.inspection import Inspection
from ushapelet_app.pages.search.results import Results
from ushapelet_app.pages.search.status import describe
from ushapelet_app.state.search import Search
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.run_bar import RunBar, length_field, next_page
from ushapelet_app.widgets.switcher import Builder, Switcher, view_tabs


class SearchPage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        search = workspace.search
        bar = RunBar(
            search,
            painter,
            "Start search",
            lambda: describe(search),
            fields=[length_field(search)],
            advanced=["strategy", "effort", "balance", "random_state"],
            onward=next_page(workspace, "Clusters"),
        )
        inspection = Inspection(search, painter)
        tabs = view_tabs(["Results", "All candidates"])
        views: list[Builder] = [partial(Results, search), partial(_candidates, search)]
        pointer = Pointer(workspace)
        self._layout = stack(bar, pointer, inspection, tabs, Switcher(tabs, views, painter))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def _candidates(search: Search, painter: Painter) -> pn.viewable.Viewer:
    from ushapelet_app.pages.search.candidates import Candidates

    return Candidates(search, painter)
