"""Show one of several views, each built when it is first asked for."""

from collections.abc import Callable, Sequence

import panel as pn
import panel_material_ui as pmui

from ushapelet_app.widgets.cards import stack
from ushapelet_app.widgets.painter import Painter

Builder = Callable[[Painter], pn.viewable.Viewer]


class Switcher(pn.viewable.Viewer):
    """Hidden views keep their zoom and their fields, and are not redrawn."""

    def __init__(self, menu: pmui.TabMenu, builders: Sequence[Builder], painter: Painter) -> None:
        super().__init__()
        self._menu, self._builders, self._painter = menu, builders, painter
        self._holders = [stack(visible=False) for _ in builders]
        self._layout = stack(*self._holders)
        # Panel drops held changes until the browser has said that it is ready.
        menu.param.watch(lambda _: pn.state.onload(self._switch), "active")
        self._switch()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _switch(self, *_: object) -> None:
        with pn.io.hold():
            for index, holder in enumerate(self._holders):
                holder.visible = index == self._menu.active
                if holder.visible and not holder.objects:
                    holder.append(self._builders[index](self._painter.within(holder)))
