"""The strip that opens files and samples, says how they were read, and asks where it must."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

import ushapelet
from ushapelet.io.formats import READABLE, is_table, suffix_of
from ushapelet_app.pages.data.corrections import FOR_UNREAD, correction_fields, in_words
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.file_picker import FilePicker
from ushapelet_app.widgets.layout import pile, row
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.text import Text, notice
from ushapelet_app.work.sources import Question, Request, from_sample

_STATUS = Markup('<div role="status"><h2 class="line">{}</h2><p>{}</p></div>')
_STRIP = SURFACE | {"padding": "10px 14px"}


class Opening(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, show_corrections: Callable[[], Any]) -> None:
        super().__init__()
        self._workspace = workspace
        picker = partial(FilePicker, workspace.uploads, self._open, workspace.refuse)
        self._status = Text(align="center", css_classes=["summary"], styles={"margin-left": "8px"})
        self._correct = button("Correct the reading", show_corrections)
        self._cancel = button("Cancel", workspace.loading.reset)
        self._messages = Text()
        self._remedies = pile(css_classes=["remedies"], styles=_STRIP)
        self._samples: pmui.Dialog | None = None
        self._dialogs = pn.Column(margin=0, styles={"position": "absolute"})
        bar = row(
            picker(text="Open files", variant="contained", css_classes=["upload"]),
            picker(text="Open a folder", kind="folder", variant="outlined", css_classes=["folder"]),
            button("Samples", self._offer_samples, "outlined", height=36, size="medium"),
            *(self._status, self._correct, self._cancel, self._dialogs),
            sizing_mode="stretch_width",
            styles=_STRIP | {"min-height": "64px"},
        )
        self._layout = pile(bar, self._messages, self._remedies)
        self._draw()
        workspace.param.watch(self._dismiss, "source")
        workspace.loading.param.watch(self._draw, ["status", "error"])

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _open(self, paths: list[Path]) -> None:
        self._workspace.open(Request(tuple(paths)))

    def _offer_samples(self) -> None:
        if self._samples is None:
            menu = pmui.MenuList(
                items=[
                    {"label": sample.title, "secondary": sample.description, "name": name}
                    for name, sample in ushapelet.samples.CATALOGUE.items()
                ],
                dense=True,
                highlight=False,
                show_children=False,
                margin=0,
                width=540,
                css_classes=["samples"],
                sx={"& .MuiListItemAvatar-root": {"display": "none"}},
            )
            menu.on_click(self._load_sample)
            self._samples = pmui.Dialog(
                menu,
                title="Samples",
                title_variant="h6",
                show_close_button=True,
                close_on_click=True,
                open=True,
                sx={"& .MuiDialog-paper": {"backgroundImage": "none"}},
            )
            self._dialogs.append(self._samples)
        self._samples.open = True

    def _load_sample(self, item: Any) -> None:
        if self._samples is not None:
            self._samples.open = False
        self._workspace.load(partial(from_sample, item["name"]))

    def _dismiss(self, *_: object) -> None:
        """A refusal has had its say once the user goes on with the data that stayed."""
        workspace = self._workspace
        if not workspace.loading.active:
            workspace.question = None
            workspace.loading.reset()
        self._draw()

    @pn.io.hold()
    def _draw(self, *_: object) -> None:
        workspace = self._workspace
        source, loading = workspace.source, workspace.loading
        attempt, question = workspace.attempt, workspace.question
        self._cancel.visible = loading.active
        correctable = source.request is not None and source.request.at_hand
        self._correct.visible = correctable and not loading.active
        if loading.active:
            name = attempt.name if attempt else "the sample"
            self._status.say(_STATUS.format(f"Reading {name}…", "A large file takes some seconds."))
        else:
            hint = "" if source.request else " To use your own files, drop them on this window."
            self._status.say(_STATUS.format(source.name, f"{source.summary}.{hint}"))
        refusal = loading.error and f"{loading.error} {source.name} is still loaded."
        notes = () if refusal or question or loading.active else source.notes
        shown = [notice(refusal), *(notice(note, "warning") for note in notes)]
        self._messages.say(Markup('<div style="height: 4px"></div>').join(filter(None, shown)))
        remedies = []
        if attempt and question:
            remedies = self._ask(attempt, question)
        elif attempt and refusal and _is_table(attempt):
            again = source.request and source.request.paths == attempt.paths
            remedies = [] if again else self._offer_corrections(attempt)
        self._remedies.param.update(objects=remedies, visible=bool(remedies))

    def _ask(self, attempt: Request, question: Question) -> list[Any]:
        option, workspace = question.option, self._workspace
        answers = [
            button(
                in_words(option, value),
                partial(workspace.open, attempt.corrected(option, value)),
                "outlined",
            )
            for value in question.values
        ]
        cause = question.message.partition(f' Set "{option}"')[0]
        return [
            Text(Markup('<h3 role="alert">{} Which is it?</h3>').format(cause)),
            pn.FlexBox(*answers, button("Cancel", self._dismiss), gap="8px", margin=0),
        ]

    def _offer_corrections(self, attempt: Request) -> list[Any]:
        fields = correction_fields(attempt, FOR_UNREAD, {}, self._workspace.open)
        heading = Markup("<h3>Read {} another way</h3>").format(attempt.name)
        top = row(Text(heading), button("Cancel", self._dismiss), sizing_mode="stretch_width")
        return [top, row(*fields.values(), sizing_mode="stretch_width")]


def _is_table(request: Request) -> bool:
    path = request.paths[0]
    return path.is_file() and suffix_of(path) in READABLE and is_table(path)
