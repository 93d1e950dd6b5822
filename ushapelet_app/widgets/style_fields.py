"""The fields that choose a figure's size, colours and resolution."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any
from weakref import WeakKeyDictionary

import panel_material_ui as pmui
from bokeh.document import Document
from bokeh.io import curdoc

from ushapelet_app.export.style import PALETTES, SIZES, Style
from ushapelet_app.widgets.fields import SELECT

_FIELDS: dict[str, tuple[str, dict[str, Any]]] = {
    "size": ("Size", {size.title: name for name, size in SIZES.items()}),
    "palette": ("Colours", {title: name for name, title in PALETTES.items()}),
    "dpi": ("PNG resolution", {f"{dpi} dpi": dpi for dpi in (150, 300, 600, 1200)}),
}
_last_chosen: WeakKeyDictionary[Document, Style] = WeakKeyDictionary()


class StyleFields:
    """A choice is remembered for the tab's next figure."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change, self._document = on_change, curdoc()
        remembered = asdict(_last_chosen.get(self._document, Style()))
        self.fields = {
            name: pmui.Select(
                label=label,
                options=options,
                value=remembered[name],
                sizing_mode="stretch_width",
                **SELECT,
            )
            for name, (label, options) in _FIELDS.items()
        }
        for field in self.fields.values():
            field.param.watch(self._change, "value")

    @property
    def style(self) -> Style:
        return Style(**{name: field.value for name, field in self.fields.items()})

    def recall(self) -> None:
        for name, value in asdict(_last_chosen.get(self._document, Style())).items():
            self.fields[name].value = value

    def _change(self, _: object) -> None:
        _last_chosen[self._document] = self.style
        self._on_change()
