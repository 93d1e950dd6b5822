"""The form of any preparation step, made from the step's own account of its fields."""

from collections.abc import Callable, Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet.dataset import Dataset
from ushapelet.prepare import Field
from ushapelet_app.pages.data.controls import folded, grid, select_field, several_field, text_field
from ushapelet_app.state.preparing import Entry
from ushapelet_app.widgets.layout import pile
from ushapelet_app.widgets.text import Text

# More names than this are chosen in the list of series, which can be searched.
_MOST_CHOICES = 300
_AUTOMATIC = "Automatic"


class StepForm(pn.viewable.Viewer):
    """`edit` gets the name and the new value of a field. Empty text stands for the default."""

    def __init__(self, entry: Entry, data: Dataset, edit: Callable[[str, Any], None]) -> None:
        super().__init__()
        self._edit = edit
        self._blanks: dict[str, pmui.TextInput] = {}
        usual: list[pn.Column] = []
        advanced: list[pn.Column] = []
        for field in filter(_worth_showing, entry.kind.fields(data)):
            widget = self._widget(field, entry.values.get(field.name, field.default))
            explained = pile(widget, Text(Markup("<p>{}</p>").format(field.help)), gap=2)
            if field.kind == "choices":
                explained.styles = explained.styles | {"grid-column": "1 / -1"}
            (advanced if field.advanced else usual).append(explained)
        self._layout = pile(grid(*usual), *(folded(grid(*advanced)) if advanced else ()), gap=6)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def show_settled(self, step: Mapping[str, Any]) -> None:
        """Let the empty fields show what was chosen for them."""
        for name, widget in self._blanks.items():
            widget.placeholder = "" if step.get(name) is None else str(step[name])

    def _widget(self, field: Field, value: Any) -> Any:
        choices = [str(choice) for choice in field.choices]
        widget: Any
        if field.kind == "switch":
            widget = pmui.Switch(label=field.label, value=value, size="small", margin=(0, 0, 0, 8))
        elif field.kind == "choices":
            widget = several_field(field.label, choices, [str(one) for one in value])
        elif field.kind == "choice":
            options = {_AUTOMATIC if choice == "auto" else choice: choice for choice in choices}
            widget = select_field(field.label, options, choices[0] if value is None else value)
        else:
            widget = self._blanks[field.name] = text_field(field.label, value, "")
        widget.param.watch(lambda event: self._edit(field.name, event.new), "value")
        return widget


def _worth_showing(field: Field) -> bool:
    if field.kind in ("choice", "choices"):
        return len(field.choices) > 1 and (
            field.kind == "choice" or len(field.choices) <= _MOST_CHOICES
        )
    return True
