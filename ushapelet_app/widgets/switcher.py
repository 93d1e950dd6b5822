"""Show one of several views, each built when it is first asked for."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.text import Text

Builder = Callable[[Painter], pn.viewable.Viewer]
_OPENING = Markup('<p class="opening">Opening…</p>')
# Only the browser knows when it has drawn the view.
_OPENED = ".opening:has(~ div:not(.scroll-button)) { display: none }"
VIEW_TABS = {"minHeight": 32, "& .MuiTab-root": {"minHeight": 32, "py": 0, "fontSize": 13}}


def view_tabs(names: Iterable[str], margin: Any = (-8, 0, -4, 0), **params: Any) -> pmui.TabMenu:
    """The menu of the views within a page."""
    return pmui.TabMenu(
        items=list(names), active=0, color="primary", margin=margin, sx=VIEW_TABS, **params
    )


class Switcher(pn.viewable.Viewer):
    """Hidden views keep their zoom and their fields, and are not redrawn."""

    def __init__(self, menu: pmui.TabMenu, builders: Sequence[Builder], painter: Painter) -> None:
        super().__init__()
        self._menu, self._builders, self._painter = menu, builders, painter
        self._holders = [
            stack(
                Text(_OPENING, css_classes=["opening"]),
                stylesheets=[_OPENED],
                visible=False,
                tags=[name],
            )
            for name in menu.items
        ]
        self._layout = stack(*self._holders)
        self._built: set[int] = set()
        # Panel drops held changes until the browser has said that it is ready.
        menu.param.watch(lambda _: pn.state.onload(self._switch), "active")
        self._reveal()
        self._build()

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _switch(self) -> None:
        self._reveal()
        pn.state.execute(self._build, schedule=True)  # once the browser has its placeholder

    def _reveal(self) -> None:
        with pn.io.hold():
            for index, holder in enumerate(self._holders):
                holder.visible = index == self._menu.active

    def _build(self) -> None:
        for index, holder in enumerate(self._holders):
            if holder.visible and index not in self._built:
                with pn.io.hold():
                    holder.append(self._builders[index](self._painter.within(holder)))
                self._built.add(index)
