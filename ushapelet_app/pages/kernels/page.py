"""The Kernels page's layout and status line."""

from functools import partial

import panel as pn
import panel_material_ui as pmui

from ushapelet.display import kernels_explain
from ushapelet.io.problems import counted
from ushapelet_app.pages import wording
from ushapelet_app.pages.kernels.chosen import Chosen, Shapelets
from ushapelet_app.pages.kernels.gallery import Gallery
from ushapelet_app.pages.kernels.methods import Methods
from ushapelet_app.pages.kernels.overview import Overview
from ushapelet_app.pages.kernels.signal import Signal
from ushapelet_app.pages.sound import lost_sound
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.fields import SELECT
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.run_bar import RunBar, length_field, next_page
from ushapelet_app.widgets.switcher import Switcher, view_tabs

_VIEWS = {
    "Signal": Signal,
    "All kernels": Overview,
    "Chosen kernel": Chosen,
    "U-shapelets": Shapelets,
    "Methods": Methods,
}
_STAGES = {
    "learning": "Learning",
    "reseeding": "Trying other kernels",
    "settling": "Settling",
    "counting": "Counting the events in all the data",
    "done": "Finishing",
}


class KernelsPage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        kernels = workspace.kernels
        settings = kernels.settings.param
        fields = [
            pmui.Select.from_param(settings.method, width=145, **SELECT),
            pmui.Select.from_param(settings.n_kernels, width=120, **SELECT),
            length_field(kernels),
        ]
        advanced = ["sparsity", "origin", "random_state"]
        status, onward = partial(describe, workspace), next_page(workspace, "Evaluate")
        bar = RunBar(kernels, painter, "Learn kernels", status, fields, advanced, onward)
        tabs = view_tabs(_VIEWS, margin=(-4, 0))
        views = Switcher(tabs, [partial(view, kernels) for view in _VIEWS.values()], painter)
        detail = stack(tabs, views, styles={"flex": "1.9 1 0"})
        self._layout = stack(bar, row(Gallery(kernels, painter), detail))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout


def describe(workspace: Workspace) -> tuple[str, str]:
    """A headline, and a line of detail."""
    kernels = workspace.kernels
    job, snapshot = kernels.job, kernels.snapshot
    if kernels.waiting:
        return "Paused" if job.status == "paused" else "Learning…", "Choosing where to start"
    if snapshot is None:
        return (
            "Find the waveforms in your signal",
            lost_sound(workspace.source)
            or "A kernel is a short waveform that recurs, at any time and any size.",
        )
    headline = kernels_explain(len(snapshot.kernels), snapshot.explained)
    if job.active:
        stage = "Paused" if job.status == "paused" else _STAGES[snapshot.stage]
        return headline, f"{stage} · round {len(snapshot.objective) - 1}"
    if not snapshot.done:
        return headline, "Stopped. Uses and shares are those of a sample of the data."
    sizes = sorted(set(snapshot.dictionary.lengths.tolist()))
    lengths = ", ".join(wording.length(kernels.data, size) for size in sizes)
    ending = f"Finished in {wording.duration(job.elapsed)}. " * (job.status == "done")
    events = counted(snapshot.uses.sum(), "event")
    return headline, " ".join([f"{ending}Length {lengths}; {events}.", *snapshot.cautions[:1]])
