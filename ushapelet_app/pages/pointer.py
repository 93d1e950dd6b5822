"""The way to the Data page, for data that cannot be searched as it is."""

from functools import partial

import panel as pn

from ushapelet.discovery.lengths import FEWEST_SERIES
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.layout import row
from ushapelet_app.widgets.text import Text, notice


class Pointer(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._layout = row(sizing_mode="stretch_width", css_classes=["pointer"])
        self._draw()
        workspace.param.watch(self._draw, "source")

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _draw(self, *_: object) -> None:
        source, parts = self._workspace.source, []
        if source.uncut:
            count = len(source.data)
            what = "is one recording" if count == 1 else f"holds {count:,} recordings"
            message = (
                f"{source.name} {what}. This page compares many series, such as days or "
                "heartbeats, so cut it into series first."
            )
            if count >= FEWEST_SERIES:
                message = (
                    f"{source.name} holds {count:,} long recordings, which this page compares "
                    "whole. To compare their parts, such as days or heartbeats, cut them first."
                )
            turn = partial(setattr, self._workspace, "page", "Data")
            go = button("Cut it on the Data page", turn, "contained")
            parts = [Text(notice(message, "warning")), go]
        self._layout.param.update(objects=parts, visible=bool(parts))
