"""Which series the Data page lists, and which stretch of one it draws."""

from functools import partial

import numpy as np
import param

from ushapelet_app.plots.axes import label_codes
from ushapelet_app.plots.recording import Excerpt, Window, close_up, excerpt_of
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.preparing import Outcome, Preparing

ORDERS = ("In order", "Shortest first", "Longest first", "Most gaps first")


class Browsing(param.Parameterized):
    """While a cut is drafted, `series` is one of its pieces, and the recording is drawn."""

    label = param.String(None, allow_None=True, doc="List only the series with this label")
    name_part = param.String(doc="List only the series with this in their name")
    order: param.Selector[str] = param.Selector(objects=list(ORDERS))
    channel = param.Integer(0)
    series = param.Integer(0, doc="The position of the series on show")
    listed = param.Parameter(doc="The outcome, and the positions in it of the series to list")
    excerpt = param.Parameter(doc="What to draw of the series on show")

    def __init__(self, preparing: Preparing) -> None:
        super().__init__()
        self.preparing = preparing
        self.listing, self.drawing = Job(), Job()
        self.jobs = [self.listing, self.drawing]
        preparing.workspace.track(*self.jobs)
        self.outcome: Outcome | None = None
        self.drawn = 0  # the series, or the recording that it is a piece of
        self.window: Window | None = None
        self.moved = True  # the window was set here, and the browser has yet to follow
        preparing.param.watch(self._adopt_outcome, "outcome")
        self.param.watch(self._list, ["label", "name_part", "order"])
        self.param.watch(lambda _: self._draw(), "channel")

    def show(self, series: int) -> None:
        outcome = self.outcome
        if outcome is None:
            return
        self.drawn, self.window = (
            close_up(outcome.cut_from, outcome.data, series) if outcome.cut_from else (series, None)
        )
        self.series, self.moved = series, True
        self._draw()

    def show_all(self) -> None:
        self.window, self.moved = None, True
        self._draw()

    def zoom(self, low: float, high: float) -> None:
        """Follow the user's own zoom."""
        if not self.moved:
            self.window = (low, high)
            self._draw()

    def _adopt_outcome(self, event: param.parameterized.Event) -> None:
        self.outcome = new = event.new
        if new is None:
            for job in self.jobs:
                job.reset()
            return
        if self.channel >= len(new.data.channels):
            with param.discard_events(self):
                self.channel = 0
        self._list()
        self.show(0)

    def _list(self, *_: object) -> None:
        if self.outcome:
            work = partial(_choose, self.outcome, self.label, self.name_part, self.order)
            self.listing.call(work, self._receive_list)

    def _receive_list(self, listed: tuple[Outcome, np.ndarray]) -> None:
        self.listed = listed
        _, positions = listed
        if len(positions) and self.series not in positions:
            self.show(int(positions[0]))

    def _draw(self) -> None:
        if outcome := self.outcome:
            data, cut = (
                (outcome.cut_from, outcome.data) if outcome.cut_from else (outcome.data, None)
            )
            work = partial(
                excerpt_of, data, self.drawn, self.channel, self.window, cut, self.series
            )
            self.drawing.call(work, self._receive_excerpt)

    def _receive_excerpt(self, excerpt: Excerpt) -> None:
        self.excerpt = excerpt


def _choose(
    outcome: Outcome, label: str | None, name_part: str, order: str
) -> tuple[Outcome, np.ndarray]:
    """A label that the data does not have is ignored: it was chosen for earlier data."""
    data = outcome.data
    wanted = np.ones(len(data), dtype=bool)
    codes, names = label_codes(data)
    if label in names:
        wanted &= codes == names.index(label)
    if part := name_part.strip():
        wanted &= data.table["id"].str.contains(part, case=False, regex=False).to_numpy()
    positions = np.flatnonzero(wanted)
    keys = (np.arange(len(data)), data.lengths, -data.lengths, -outcome.missing)
    return outcome, positions[np.argsort(keys[ORDERS.index(order)][positions], kind="stable")]
