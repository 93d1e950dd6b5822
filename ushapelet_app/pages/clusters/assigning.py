"""A second file's series, sorted into the clusters that were found."""

from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet_app.pages.clusters.exploring import Explorer
from ushapelet_app.pages.clusters.parts import NO_RESULT, badge, labels_download
from ushapelet_app.plots.clusters.marks import groups_of
from ushapelet_app.state.second_file import SecondFile
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.fields import SELECT, offer
from ushapelet_app.widgets.file_picker import FilePicker
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.text import Text, notice

_MOST_COUNTS = 10
_INVITATION = (
    "It is read and cut as the first one was, and each of its series goes to the cluster that it "
    "fits. The clusters stay as they are."
)


_EMPTY = Markup(
    '<div class="empty"><p>Its series will be shown here on a map, with the confidence of each. '
    "While this tab is open, a file that you drop on the window is taken as the second file."
    "</p></div>"
)


class Assigning(pn.viewable.Viewer):
    def __init__(self, second: SecondFile, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        self._clusters = clusters = workspace.clusters
        self._second = second
        handlers = workspace.uploads, second.open, second.refuse
        self._pickers = row(
            FilePicker(*handlers, text="Choose files", kind="files", variant="outlined"),
            FilePicker(*handlers, text="Or a folder", kind="folder", variant="text"),
            sizing_mode=None,
            align="center",
            css_classes=["second-upload"],
        )
        self._status, self._problem = Text(align="center"), Text()
        self._answer = pmui.Select(label="Read it as", width=200, **SELECT)
        self._answer.param.watch(self._reply, "value")
        self._download = labels_download(second.focus, "Download its labels", "assigned.csv")
        bar = row(
            *(self._pickers, self._status, self._answer, self._download),
            sizing_mode="stretch_width",
            css_classes=["second"],
            styles=SURFACE | {"padding": "8px 14px", "flex": "none"},
        )
        self._result = stack(visible=False)
        self._result.append(Explorer(second.focus, None, painter.within(self._result)))
        self._empty = Text(_EMPTY, sizing_mode="stretch_both", styles=SURFACE)
        self._layout = stack(bar, self._problem, self._result, self._empty)
        causes = second.param.source, second.param.question, clusters.param.grouping
        reading = clusters.reading.param.status, clusters.reading.param.error
        painter.follow(self._draw, *causes, *reading, *clusters.assignment.causes, rest=0)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _reply(self, event: Any) -> None:
        question = self._second.question
        if question and event.new is not None and event.new >= 0:
            self._second.reply(question.values[event.new])

    def _draw(self) -> None:
        second, clusters = self._second, self._clusters
        second.assign()
        source, question, assigned = second.source, second.question, second.focus.grouping
        ready = bool(clusters.result and clusters.result.n_clusters)
        title, detail = "Sort a second file into these clusters", _INVITATION
        if not ready:
            detail = "There are no clusters to sort it into." if clusters.result else NO_RESULT
        elif clusters.reading.active or clusters.assignment.job.active:
            title = "Reading…" if clusters.reading.active else "Assigning its series…"
        elif assigned:
            title = f"{source.name}: {second.focus.data.describe()}"
            counts = (
                Markup("{}: {:,}").format(badge(assigned, c), np.sum(assigned.labels == c))
                for c in groups_of(assigned)
            )
            few = assigned.n_clusters <= _MOST_COUNTS
            detail = Markup("&ensp; ").join(counts) if few else assigned.note
        self._status.say(Markup('<h3 class="line">{}</h3><p>{}</p>').format(title, detail))
        warning = question.message if question else " ".join(second.doubts)
        self._problem.say(notice(second.error) or notice(warning, "warning"))
        options = {f"{n + 1}: {v}": n for n, v in enumerate(question.values if question else ())}
        offer(self._answer, {"Choose…": -1} | options, -1, visible=bool(options))
        self._pickers.visible = ready
        self._download.visible = self._result.visible = ready and assigned is not None
        self._empty.visible = not self._result.visible
