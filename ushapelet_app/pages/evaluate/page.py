"""The Evaluate page's layout: the questions, and the study of the one that is chosen."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from ushapelet.evaluation import QUESTIONS
from ushapelet_app.pages.evaluate.study import StudyView
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.switcher import Switcher

_LIST = {
    "p": 0,
    "& .MuiListItemButton-root": {"px": 1.25, "py": 0.5, "borderRadius": 1},
    "& .MuiListItemText-primary": {"fontSize": 13, "lineHeight": 1.3, "fontWeight": 500},
    "& .MuiListItemText-secondary": {"fontSize": 12},
    "& .MuiListItemAvatar-root, & .MuiAvatar-root": {"display": "none"},
}


class EvaluatePage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        evaluate, names = workspace.evaluate, list(QUESTIONS)
        place = names.index(evaluate.chosen)
        items = [
            {"label": text, "secondary": name.capitalize()} for name, text in QUESTIONS.items()
        ]
        menu = pmui.MenuList(
            items=items,
            active=place,
            color="primary",
            margin=0,
            sizing_mode="stretch_width",
            sx=_LIST,
        )
        views = [partial(StudyView, workspace, name) for name in QUESTIONS]
        questions = stack(
            menu,
            width=210,
            sizing_mode="stretch_height",
            css_classes=["questions"],
            styles=SURFACE | {"padding": "6px", "overflow-y": "auto", "flex": "none"},
        )
        # A list's `active` is a path, where the switcher wants a number.
        chosen = pmui.TabMenu(items=names, active=place)

        def follow(event: Any) -> None:
            chosen.active = names.index(event.new)
            menu.active = (chosen.active,)

        menu.param.watch(lambda event: evaluate.param.update(chosen=names[event.new[0]]), "active")
        evaluate.param.watch(follow, "chosen")
        self._layout = row(questions, Switcher(chosen, views, painter))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout
