"""The dialog behind every plot's download button."""

from dataclasses import replace

import panel as pn
import panel_material_ui as pmui

from ushapelet_app.export.drawing import Drawing, Plate
from ushapelet_app.widgets.fields import COMPACT
from ushapelet_app.widgets.figure_view import FigureView
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.style import DIALOG
from ushapelet_app.widgets.style_fields import StyleFields


class FigureDialog:
    """It holds the plot as it was when it was opened, though a run goes on behind it."""

    def __init__(self, drawing: Drawing, name: str) -> None:
        self._drawing, self._name = drawing, name
        self._view, self._style = FigureView(), StyleFields(self._refresh)
        self._title = pmui.TextInput(
            label="Title",
            value=drawing.title,
            sizing_mode="stretch_width",
            **COMPACT,
        )
        self._title.param.watch(lambda _: self._refresh(), "value_input")
        fields = self._style.fields.values()
        body = stack(
            self._view.preview,
            row(*fields, sizing_mode="stretch_width", margin=(6, 0, 4, 0), styles={"flex": "none"}),
            self._title,
            self._view.buttons,
            width=720,
            height=510,
            sizing_mode="fixed",
            css_classes=["figure-dialog"],
        )
        self._dialog = pmui.Dialog(
            body,
            title="Download this figure",
            title_variant="h6",
            show_close_button=True,
            close_on_click=True,
            width_option="md",
            open=True,
            sx=DIALOG,
        )
        self.layout = pn.Column(self._dialog, margin=0, styles={"position": "absolute"})
        self._refresh()

    def reopen(self, drawing: Drawing, name: str) -> None:
        self._drawing, self._name = drawing, name
        self._title.value = drawing.title
        self._style.recall()
        self._dialog.open = True
        self._refresh()

    def _refresh(self) -> None:
        titled = replace(self._drawing, title=self._title.value_input or "")
        self._view.show(Plate(self._name, "", ((titled,),)), self._style.style)
