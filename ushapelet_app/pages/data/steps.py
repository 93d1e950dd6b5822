"""The Prepare card: the steps taken, the next one with its form, and the recipe."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
import param
from markupsafe import Markup

from ushapelet import prepare
from ushapelet_app.pages.data.controls import select_field
from ushapelet_app.pages.data.form import StepForm
from ushapelet_app.state.preparing import Entry, Preparing
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import Card
from ushapelet_app.widgets.download import Download
from ushapelet_app.widgets.file_picker import FilePicker
from ushapelet_app.widgets.layout import pile, row, scroller, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.text import Text, notice

_NOTHING = "Choose a step"
_TOUR = (
    "Cut a recording into series, turn sound into a curve, resample, remove a trend or leave "
    "series out. You see a step's result before you apply it, and can undo it. The steps form a "
    "recipe, to save and use on other files."
)
_UNCUT = "Kernels and Evaluate also take a recording as it is."
_UNTIMED = "The data has no times. To work in seconds, hours or dates, choose “Set the time” first."
_KINDS = {kind.title: kind for kind in prepare.STEPS}
_VERDICT = Markup('<div role="status"><h3>{}</h3><p>{}</p></div>')


class Steps(pn.viewable.Viewer):
    def __init__(self, preparing: Preparing, painter: Painter) -> None:
        super().__init__()
        self._preparing = preparing
        workspace = preparing.workspace
        self._taken, self._reason = Text(css_classes=["taken"]), Text()
        self._tour = Text(Markup("<p>{}</p>").format(_TOUR))
        self._verdict = Text(css_classes=["verdict"])
        self._kind = select_field("Next step", {_NOTHING: _NOTHING}, _NOTHING)
        self._kind.param.watch(self._choose, "value")
        self._forms: list[StepForm] = []
        self._before, self._last = pile(visible=False), pile(visible=False)
        self._drafted: list[Entry] = []
        self._undo = button("Undo", preparing.undo)
        tall: dict[str, Any] = {"height": 36, "size": "medium"}
        self._apply = button("Apply", preparing.apply, "contained", width=110, **tall)
        self._discard = button("Cancel", preparing.discard, **tall)
        self._onward = button(
            "Go to Search", partial(setattr, workspace, "page", "Search"), "contained", **tall
        )
        self._save = Download("Save recipe", self._order_recipe)
        load = FilePicker(
            workspace.uploads,
            self._use_recipe,
            partial(setattr, preparing, "problem"),
            text="Load recipe",
            kind="file",
            css_classes=["recipe"],
        )
        wide = partial(row, sizing_mode="stretch_width", styles={"gap": "4px", "flex": "none"})
        body = stack(
            scroller(
                self._taken, self._reason, self._before, self._kind, self._last, self._tour, gap=14
            ),
            self._verdict,
            wide(self._apply, self._discard, self._onward, margin=(0, 0, 6, 0)),
        )
        recipes = row(self._undo, self._save, load, sizing_mode=None, styles={"gap": "0"})
        self._card = Card("prepare", body, recipes)
        self._card.explain("Prepare")
        self._card.hint()
        styles = self._card.layout.styles | {"flex": "none"}
        self._card.layout.param.update(width=370, sizing_mode="stretch_height", styles=styles)

        causes = preparing.param.draft, preparing.param.offered, preparing.param.reason
        statuses = (job.param.status for job in preparing.jobs)
        painter.follow(
            self._draw, *causes, *statuses, preparing.param.outcome, preparing.param.problem, rest=0
        )

    def __panel__(self) -> pn.viewable.Viewable:
        return self._card.layout

    def _order_recipe(self) -> tuple[str, Callable[[], bytes]]:
        return "recipe.json", prepare.to_json(self._preparing.data.recipe).encode

    def _use_recipe(self, paths: list[Path]) -> None:
        self._preparing.use_recipe(paths[0])

    def _title(self) -> str:
        draft = self._preparing.draft
        return draft[-1].kind.title if draft else _NOTHING

    def _choose(self, event: param.parameterized.Event) -> None:
        if event.new == self._title():
            return
        if event.new in _KINDS:
            self._preparing.choose(_KINDS[event.new])
        else:
            self._preparing.discard()

    def _draw(self) -> None:
        preparing = self._preparing
        draft, recipe = preparing.draft, preparing.data.recipe
        items = Markup("").join(map(Markup("<li>{}</li>").format, prepare.describe(recipe)))
        self._taken.say(
            items
            and Markup('<ol style="margin: 0 0 6px; padding-left: 18px">{}</ol>').format(items)
        )
        self._undo.visible = self._save.visible = bool(recipe)
        self._reason.say(
            preparing.reason
            and Markup('<div style="margin-bottom: 6px"><b>Proposed.</b> {} {}</div>').format(
                preparing.reason, "" if preparing.data.time else _UNTIMED
            )
        )
        titles = [_NOTHING, *(kind.title for kind in preparing.offered), self._title()]
        self._kind.param.update(options=list(dict.fromkeys(titles)), value=self._title())
        # New forms wait for their result, which says what the automatic values came to.
        if draft != self._drafted:
            self._draw_forms([] if preparing.trying.active else draft)
        self._show_settled()
        self._tour.visible = not draft
        self._apply.visible = self._discard.visible = bool(draft)
        busy = preparing.proposing.active or preparing.trying.active
        self._onward.visible = not (draft or busy or preparing.workspace.source.uncut)
        self._verdict.say(self._judge())

    def _show_settled(self) -> None:
        outcome = self._preparing.outcome
        if outcome and not self._preparing.trying.active:
            for form, (_, result) in zip(self._forms, outcome.trail, strict=False):
                form.show_settled(result.recipe[-1])

    def _draw_forms(self, draft: list[Entry]) -> None:
        preparing = self._preparing
        self._drafted = draft
        self._forms = [
            StepForm(entry, preparing.input_of(position), partial(preparing.edit, entry))
            for position, entry in enumerate(draft)
        ]
        self._show_settled()
        before = [
            pile(Text(Markup("<h3>First: {}</h3>").format(_lower(entry.kind.title))), form)
            for entry, form in zip(draft[:-1], self._forms, strict=False)
        ]
        self._before.param.update(objects=before, visible=bool(before))
        self._last.param.update(objects=self._forms[-1:], visible=bool(draft))

    def _judge(self) -> str:
        preparing = self._preparing
        if preparing.trying.active:
            return _VERDICT.format("Working…", "A long recording takes some seconds.")
        if preparing.problem:
            return notice(preparing.problem, "warning")
        if preparing.proposing.active:
            return _VERDICT.format("Looking at the data…", "A recording gets a proposed cut.")
        if preparing.draft and preparing.outcome:
            size = preparing.outcome.data.describe()
            aside = _UNCUT * preparing.workspace.source.uncut
            return _VERDICT.format(f"Gives {size}", f"Nothing changes until you apply it. {aside}")
        if preparing.workspace.source.uncut:
            return _VERDICT.format(
                "Not yet cut", f"A search compares series, so choose a cut. {_UNCUT}"
            )
        return _VERDICT.format(f"Ready: {preparing.data.describe()}", "Further steps are optional.")


def _lower(title: str) -> str:
    return title[0].lower() + title[1:]
