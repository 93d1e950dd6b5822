"""The button that saves a project, and the question that comes before unsaved results are lost."""

import io
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet_app.project import Project
from ushapelet_app.project.archive import PROJECT_SUFFIX, write_project
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.download import Download
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.text import Text
from ushapelet_app.work.file_names import safe_name

_TEXT = Markup('<p style="font-size: 14px">{}</p>')
_SAVED = "The project has gone to your browser’s downloads. It brings these results back."


class SaveButton(Download):
    """The browser gets the file only once it is whole."""

    def __init__(self, workspace: Workspace, variant: str, **params: Any) -> None:
        super().__init__("Save project", self._order_project, variant, **params)
        self._workspace = workspace
        self._packed: Project | None = None

    def _order_project(self) -> tuple[str, Callable[[], bytes]]:
        project = self._workspace.project()

        def pack() -> bytes:
            file = io.BytesIO()
            write_project(project, file)
            self._packed = project
            return file.getvalue()

        return PurePath(safe_name(project.source.name)).stem + PROJECT_SUFFIX, pack

    async def _deliver(self) -> None:
        await super()._deliver()
        packed, self._packed = self._packed, None
        if packed and packed.source is self._workspace.source:
            self._workspace.history.mark_saved(packed.history)


class UnsavedQuestion(pn.viewable.Viewer):
    """Its dialog is built when it is first needed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._layout = pn.Column(margin=0, styles={"position": "absolute"})
        workspace.param.watch(self._draw, "pending")
        workspace.history.param.watch(self._draw, "unsaved")

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _build(self) -> None:
        self._text = Text()
        self._go_on = button("", self._workspace.go_on, "outlined", height=36, size="medium")
        self._save = SaveButton(self._workspace, "contained")
        buttons = row(
            *(self._save, self._go_on, pn.HSpacer(), button("Cancel", self._cancel)),
            sizing_mode="stretch_width",
            margin=(8, 0, 0, 0),
        )
        self._dialog = pmui.Dialog(
            stack(self._text, buttons, width=460, sizing_mode=None, css_classes=["unsaved"]),
            title="Save your results first?",
            title_variant="h6",
            close_on_click=True,
            open=True,
            sx={"& .MuiDialog-paper": {"backgroundImage": "none"}},
        )
        self._dialog.param.watch(lambda event: None if event.new else self._cancel(), "open")

    def _cancel(self) -> None:
        self._workspace.pending = None

    def _draw(self, *_: object) -> None:
        workspace = self._workspace
        if workspace.pending:
            if not self._layout.objects:
                self._build()
            unsaved = workspace.history.unsaved
            self._text.say(_TEXT.format(_warning(workspace) if unsaved else _SAVED))
            label, colour = ("Discard them and go on", "error") if unsaved else ("Go on", "primary")
            self._go_on.param.update(label=label, color=colour)
            if not self._layout.objects:
                self._layout.append(self._dialog)
        if self._layout.objects:
            self._dialog.open = workspace.pending is not None


def _warning(workspace: Workspace) -> str:
    old, new, count = workspace.source, workspace.pending.new, len(workspace.history.runs)
    if isinstance(new, Project):
        change = f"Opening the work on {new.source.name}"
    else:
        change = "Changing the data" if new.name == old.name else f"Opening {new.name}"
    runs = "the run" if count == 1 else f"the {count} runs"
    return f"{change} clears {runs} on {old.name}. Not all of that work is in a saved project."
