"""All series: drawn together, and listed with their labels, lengths and gaps."""

from typing import Any

import numpy as np
import panel as pn
from markupsafe import Markup

from ushapelet import prepare
from ushapelet.dataset import Dataset
from ushapelet_app.pages.data.controls import select_field, text_field
from ushapelet_app.plots.axes import label_codes, shorten
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.plots.series import OVERVIEW_LINES, overview_plot
from ushapelet_app.state.browsing import ORDERS, Browsing
from ushapelet_app.state.preparing import Outcome
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import Card, PlotCard
from ushapelet_app.widgets.fields import offer
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.tables import Chooser
from ushapelet_app.widgets.text import swatch

_ROWS = 1000
_MOST_LABELS = 200
_COLUMNS = {"Name": "36%", "Label": "auto", "Length": "auto", "Missing": "auto"}
_EVERY_LABEL = -1


class Listing(pn.viewable.Viewer):
    def __init__(self, browsing: Browsing, painter: Painter) -> None:
        super().__init__()
        self._browsing = browsing
        self._outcome: Outcome | None = None
        self._labels: list[str] = []
        self._table = Chooser(_COLUMNS, self._show, several=True)
        self._label = select_field("Label", {"All": _EVERY_LABEL}, _EVERY_LABEL)
        self._label.param.watch(self._filter, "value")
        order = select_field("Order", {one: one for one in ORDERS}, browsing.order)
        order.link(browsing, value="order")
        self._name = text_field("Name contains", "", "")
        self._name.link(browsing, value="name_part")
        self._leave = button("Leave out", self._leave_out)
        filters = row(
            *(self._label, order, self._name),
            sizing_mode="stretch_width",
            margin=(4, 6, 0, 0),
            styles={"gap": "6px", "flex": "none"},
        )
        self._overview = PlotCard("overview")
        self._list = Card(
            "listing", stack(filters, self._table, styles={"gap": "4px"}), self._leave
        )
        self._layout = row(self._overview, self._list)
        browsing.preparing.workspace.param.watch(self._clear_name, "source")
        painter.follow(self._draw_list, browsing.param.listed, rest=0)
        painter.follow(self._draw_overview, browsing.param.listed, browsing.param.channel, rest=0)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _clear_name(self, _: object) -> None:
        self._name.value = ""

    def _filter(self, event: Any) -> None:
        known = event.new is not None and 0 <= event.new < len(self._labels)
        self._browsing.label = self._labels[event.new] if known else None

    def _show(self, series: int) -> None:
        if self._outcome is self._browsing.outcome:
            self._browsing.show(series)

    def _leave_out(self) -> None:
        outcome, marked = self._outcome, self._table.marked
        if outcome and outcome is self._browsing.outcome and marked:
            self._browsing.preparing.leave_out(outcome.data.table["id"].iloc[marked].tolist())

    def _draw_list(self) -> None:
        if self._browsing.listed is None:
            return
        outcome, positions = self._browsing.listed
        data = outcome.data
        if outcome is not self._outcome:
            self._offer_labels(outcome)
        self._outcome, rows = outcome, positions[:_ROWS]
        columns = (
            data.table["id"].iloc[rows].tolist(),
            [""] * len(rows) if data.labels is None else data.labels[rows],
            [_length(outcome, size) for size in data.lengths[rows]],
            [_share(outcome.missing[one], data.lengths[one]) for one in rows],
        )
        hidden = ["Label"] if data.labels is None else []
        self._table.fill(rows.tolist(), zip(*columns, strict=True), hidden)
        self._table.mark(self._browsing.series)
        self._leave.visible = not outcome.trail and len(data) > 1 and len(rows) > 0
        share = f"{len(positions):,} of " if len(positions) < len(data) else ""
        self._list.explain(
            f"{share}{len(data):,} series",
            _health(outcome, positions),
            f"the first {_ROWS:,} listed" if len(positions) > _ROWS else "",
        )
        self._list.hint()

    def _offer_labels(self, outcome: Outcome) -> None:
        codes, names = label_codes(outcome.data)
        counts = np.bincount(codes[codes >= 0], minlength=len(names))
        self._labels, chosen = names[:_MOST_LABELS], self._browsing.label
        options = {f"{name} ({counts[code]:,})": code for code, name in enumerate(self._labels)}
        value = self._labels.index(chosen) if chosen in self._labels else _EVERY_LABEL
        offer(self._label, {"All": _EVERY_LABEL} | options, value, visible=bool(names))

    def _draw_overview(self) -> None:
        browsing, card = self._browsing, self._overview
        if browsing.listed is None or browsing.listed[0] is not browsing.outcome:
            return
        outcome, positions = browsing.listed
        data = outcome.data
        title = "The series it gives" if outcome.trail else "The series together"
        card.explain(
            title,
            _legend(data, positions),
            "a selection" if len(positions) > OVERVIEW_LINES else "",
        )
        if prepare.is_recording(data) and (len(data) == 1 or data.lengths.max() > 1_000_000):
            card.hint("Once the recording is cut, its series are drawn here together.")
        elif not len(positions):
            card.hint(f'No series has "{shorten(browsing.name_part, 40)}" in its name.')
        else:
            plot = overview_plot(data, browsing.channel, among=positions)
            card.draw(
                plot.opts(show_legend=False, backend="bokeh"),
                (outcome, browsing.label, browsing.name_part),
            )


def _legend(data: Dataset, positions: np.ndarray) -> str:
    codes, names = label_codes(data)
    if not 0 < len(names) <= len(SCREEN.palette.groups):
        return ""
    present = np.unique(codes[positions])
    entries = (
        swatch(SCREEN.palette.group(code), shorten(names[code])) for code in present if code >= 0
    )
    return Markup("Labels:&ensp;") + Markup("&ensp;").join(entries)


def _length(outcome: Outcome, samples: int) -> str:
    time = outcome.data.time
    even = time and outcome.data.stamps is None
    return time.describe(samples) if time and even else f"{samples:,}"


def _share(missing: int, length: int) -> str:
    return f"{missing:,} ({100 * missing / length:.3g}%)" if missing else "none"


def _health(outcome: Outcome, positions: np.ndarray) -> str:
    if not len(positions):
        return ""
    lengths = outcome.data.lengths[positions]
    low, high = lengths.min(), lengths.max()
    size = f"{low:,} samples each" if low == high else f"{low:,} to {high:,} samples"
    gappy = np.count_nonzero(outcome.missing[positions])
    return f"{size}; {f'{gappy:,} with gaps' if gappy else 'no gaps'}. Click one to see it."
