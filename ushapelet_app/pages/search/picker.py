"""Controls that move to another series or channel."""

import panel as pn
import panel_material_ui as pmui
import param

from ushapelet_app.state.search import Search
from ushapelet_app.widgets.buttons import on_click
from ushapelet_app.widgets.fields import COMPACT, SELECT, offer_channels
from ushapelet_app.widgets.layout import row

# One button's tooltip lies over the next button.
_CLICK_THROUGH = ".MuiTooltip-popper, .MuiTooltip-popper * { pointer-events: none !important }"


class SeriesPicker(pn.viewable.Viewer):
    def __init__(self, search: Search) -> None:
        super().__init__()
        self._search = search
        self._channel = pmui.Select(label="Channel", width=160, **SELECT)
        self._name = pmui.TextInput(label="Go to series", width=110, **COMPACT)
        steps = (
            self._step("chevron_left", "Previous series", -1),
            self._step("chevron_right", "Next series", 1),
        )
        self._layout = row(
            self._channel, self._name, *steps, sizing_mode=None, styles={"gap": "4px"}
        )
        self._adopt_data()
        search.param.watch(self._adopt_data, "data")
        search.param.watch(lambda _: self._channel.param.update(value=search.channel), "channel")
        self._channel.param.watch(self._change_channel, "value")
        self._name.param.watch(self._find, "value")

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _step(self, icon: str, meaning: str, step: int) -> pmui.IconButton:
        search = self._search
        button = pmui.IconButton(
            icon=icon, description=meaning, color="primary", stylesheets=[_CLICK_THROUGH], **COMPACT
        )
        on_click(button, lambda: search.browse((search.series + step) % len(search.data)))
        return button

    def _adopt_data(self, *_: object) -> None:
        offer_channels(self._channel, self._search.data)

    def _change_channel(self, event: param.parameterized.Event) -> None:
        if event.new != self._search.channel:
            self._search.browse(self._search.series, event.new)

    def _find(self, event: param.parameterized.Event) -> None:
        name = event.new.strip()
        series = self._search.find(name) if name else None
        self._name.error_state = bool(name) and series is None
        self._name.label = "No such series" if self._name.error_state else "Go to series"
        if series is not None:
            self._search.browse(series)
            self._name.value = ""
