"""The strip that offers an earlier tab's work again, and says if this tab's cannot be kept."""

from datetime import date, datetime

import panel as pn
from markupsafe import Markup

from ushapelet_app.project.kept import Copy
from ushapelet_app.state.keeping import Keeping
from ushapelet_app.state.outcomes import PAGES
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.text import Text, notice

_STRIP = SURFACE | {
    "padding": "5px 8px 5px 14px",
    "border-color": "var(--mui-palette-primary-main)",
}
_OFFER = Markup('<div class="line" role="status"><b>Pick up where you left off?</b> {}</div>')


def when(moment: datetime) -> str:
    moment = moment.astimezone()
    day = "today" if moment.date() == date.today() else f"{moment.day} {moment:%b %Y}"
    return f"{day} at {moment:%H:%M}"


def contents(copy: Copy) -> str:
    """Such as "search, clusters and studies, today at 11:42"."""
    *others, last = dict.fromkeys(a if a in PAGES else "studies" for a in copy.analyses) or ["data"]
    held = f"{', '.join(others)} and {last}" if others else last
    return f"{held}, {when(datetime.fromtimestamp(copy.time))}"


class Offer(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, keeping: Keeping) -> None:
        super().__init__()
        self._workspace, self._keeping = workspace, keeping
        self._answered = self._asked = False
        self._layout = stack(sizing_mode="stretch_width", styles={"flex": "none"})
        self._draw()
        keeping.param.watch(self._draw, ["copies", "problem"])
        workspace.loading.param.watch(self._report, "status")
        workspace.param.watch(self._follow_source, "source")

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _restore(self, copy: Copy) -> None:
        self._keeping.restore(copy)
        self._asked = True

    def _dismiss(self) -> None:
        self._keeping.dismiss()
        self._follow_source()

    def _follow_source(self, *_: object) -> None:
        """Whoever opens something has moved on. The copies stay on the Project page."""
        self._answered = True
        self._draw()

    def _report(self, _: object) -> None:
        if self._asked and self._workspace.loading.error:
            self._workspace.page = "Data"  # which shows the message
        self._asked = False

    def _draw(self, *_: object) -> None:
        keeping = self._keeping
        parts: list[pn.viewable.Viewable] = []
        offered = [] if self._answered else [c for c in keeping.copies if not c.dismissed]
        if offered:
            copy, more = offered[0], " The Project page lists more." * (len(offered) > 1)
            strip = row(
                Text(_OFFER.format(f"{copy.name}: {contents(copy)}.{more}"), align="center"),
                button("Restore", lambda: self._restore(copy), "contained"),
                button("Not now", self._dismiss),
                sizing_mode="stretch_width",
                css_classes=["offer"],
                styles=_STRIP,
            )
            parts.append(strip)
        if keeping.problem:
            warning = f"A reload would lose your latest work, so save it. {keeping.problem}"
            parts.append(Text(notice(warning, "warning")))
        self._layout.param.update(objects=parts, visible=bool(parts))
