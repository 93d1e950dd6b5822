"""The Clusters page's layout."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from ushapelet import prepare
from ushapelet.dataset import Dataset
from ushapelet_app.pages.clusters.adjusting import Adjusting
from ushapelet_app.pages.clusters.assigning import Assigning
from ushapelet_app.pages.clusters.cards import ClusterCards
from ushapelet_app.pages.clusters.evaluation import Evaluation
from ushapelet_app.pages.clusters.exploring import Explorer, Timeline
from ushapelet_app.pages.clusters.parts import labels_download
from ushapelet_app.pages.clusters.status import describe
from ushapelet_app.pages.clusters.steps import Steps
from ushapelet_app.pages.clusters.unusual import Unusual
from ushapelet_app.pages.pointer import Pointer
from ushapelet_app.plots.axes import shorten
from ushapelet_app.state.clusters import varying_covariates
from ushapelet_app.state.focus import Steering
from ushapelet_app.state.second_file import SecondFile
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import BUTTON, button
from ushapelet_app.widgets.fields import SELECT, offer
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.run_bar import RunBar, next_page
from ushapelet_app.widgets.switcher import VIEW_TABS, Builder, Switcher, view_tabs
from ushapelet_app.widgets.text import Text, notice

_UNDO = {
    "regroup": "Undo the new number",
    "add_cluster": "Undo the new cluster",
    "set_threshold": "Undo the threshold",
    "rename": "Undo the name",
    "merge": "Undo the merge",
}


class ClustersPage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        self._clusters = clusters = workspace.clusters
        self._steering = steering = Steering(clusters)
        self._second = SecondFile(workspace)
        count = pmui.Select.from_param(clusters.settings.param.n_clusters, width=118, **SELECT)
        self._matters = pmui.Select(
            label="What matters: shape, level, timing?", width=215, **SELECT
        )
        bar = RunBar(
            clusters,
            painter,
            "Find clusters",
            partial(describe, clusters),
            fields=[count, self._matters],
            advanced=["method", "length", "effort", "strategy", "balance", "random_state"],
            onward=next_page(workspace, "Kernels"),
        )
        focus, brush = steering.focus, self._brush
        views: dict[str, Builder] = {
            "Overview": partial(ClusterCards, clusters, self._adjust),
            "Map": partial(Explorer, focus, brush),
            "Timeline": partial(Timeline, focus, brush),
            "Unusual": partial(Unusual, clusters, focus, brush),
            "Steps": partial(Steps, clusters),
            "Evaluation": partial(Evaluation, clusters),
            "Adjust": partial(Adjusting, steering, workspace.search),
            "Second file": partial(Assigning, self._second, workspace),
        }
        self._names = list(views)
        self._tabs = view_tabs(views, margin=0, sizing_mode="stretch_width")
        self._undo = button("Undo", clusters.undo, icon="undo", sx=BUTTON | {"py": "2px"})
        self._download = labels_download(focus, "Download labels", "labels.csv")
        self._error = Text()
        strip = row(
            *(self._tabs, self._undo, self._download),
            sizing_mode="stretch_width",
            margin=(-8, 0, -4, 0),
            styles={"flex": "none"},
        )
        switcher = Switcher(self._tabs, list(views.values()), painter)
        self._layout = stack(bar, Pointer(workspace), strip, self._error, switcher)

        self._adopt_data()
        self._draw_actions()
        clusters.param.watch(self._adopt_data, "data")
        clusters.param.watch(self._draw_actions, "grouping")
        clusters.job.param.watch(self._draw_actions, "status")
        for job in clusters.editing, clusters.scoring:
            job.param.watch(self._draw_actions, ["status", "error"])
        self._tabs.param.watch(self._draw_actions, "active")
        self._matters.param.watch(self._choose_matters, "value")
        clusters.settings.param.watch(self._adopt_data, "matters")  # which a project can set

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _adjust(self, cluster: int) -> None:
        self._steering.choose(cluster)
        self._tabs.active = self._names.index("Adjust")

    def _brush(self, start: int, length: int) -> None:
        if self._clusters.result:
            self._steering.brush(start, length)
            self._tabs.active = self._names.index("Adjust")

    def _choose_matters(self, event: Any) -> None:
        self._clusters.settings.matters = event.new or ""

    def _adopt_data(self, *_: object) -> None:
        data, settings = self._clusters.data, self._clusters.settings
        choices = what_can_matter(data)
        if settings.matters not in choices.values():
            settings.matters = ""
        offer(self._matters, choices, settings.matters)
        timeline = self._names.index("Timeline")
        cut = prepare.is_cut(data)
        if not cut and self._tabs.active == timeline:
            self._tabs.active = 0
        self._tabs.sx = VIEW_TABS | {
            f"& .MuiTab-root:nth-of-type({timeline + 1})": {"display": "flex" if cut else "none"},
        }

    def _draw_actions(self, *_: object) -> None:
        clusters, result = self._clusters, self._clusters.result
        edits = result.model.edits if result and result.model else ()
        label = _UNDO[edits[-1][0]] if edits else "Undo"
        # Not disabled while busy: a button that is just appearing misses being enabled again.
        self._undo.param.update(visible=bool(edits), label=label)
        self._download.visible = result is not None
        invited = result and self._names[self._tabs.active or 0] == "Second file"
        clusters.take_drop = self._second.open if invited else None
        self._error.say(notice(clusters.editing.error or clusters.scoring.error))


def what_can_matter(data: Dataset) -> dict[str, str]:
    """The answers on offer, each with its value of the setting."""
    choices = {
        "Let the data decide": "",
        "Shape only": "shape",
        "Level only": "level",
        "Timing only": "timing",
        "Shape and level": "shape level",
        "Shape and timing": "shape timing",
        "Level and timing": "level timing",
    }
    if names := varying_covariates(data):
        facts = "the " + shorten(", ".join(names), 30)
        choices[f"Shape and {facts}"] = "shape covariates"
        choices[f"Only {facts}"] = "covariates"
        choices[f"All but {facts}"] = "shape level timing"
    return choices
