"""One series of any length, detailed where it is looked at, with the pieces of a cut on it."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.prepare import is_dated
from ushapelet_app.plots.axes import TimeAxis, label_codes, shorten, value_label
from ushapelet_app.plots.look import SCREEN, Look
from ushapelet_app.plots.series import DETAIL
from ushapelet_app.plots.thinning import extent, outline

MOST_PIECES = 400
_MOST_NAMED = 40
_CLOSE_UP = 10
_ONE_DAY = 86_400
Window = tuple[float, float]


class Clock:
    """Places a series' samples on an axis: in local milliseconds since 1970, if it is dated."""

    def __init__(self, data: Dataset, series: int) -> None:
        self._data, self._series = data, series
        self.size = int(data.lengths[series])
        self._axis = TimeAxis.of(data, self.size)
        # A close-up of seconds would read badly in hours, and one of days in months.
        for unit, seconds in ("s", 1), ("days", _ONE_DAY):
            if data.time and self._axis.per_sample < data.time.step / seconds < 1:
                self._axis = TimeAxis(data, unit, data.time.step / seconds)
        self.dated = data.time is not None and is_dated(data)
        self.label = self._axis.label
        if data.time and self.dated:
            self._start = data.table["start"].iloc[series]
            self._axis = TimeAxis(data, "ms", 1000 * data.time.step)
            brief = self.size * data.time.step <= _ONE_DAY
            self.label = f"Time, from {self._start:%Y-%m-%d %H:%M}" if brief else "Date"

    def at(self, samples: np.ndarray) -> np.ndarray:
        """The sample after the last has a place too, as the end of the last piece."""
        within = np.minimum(samples, max(self.size - 1, 0))
        places = self._axis.at(self._series, within) + (samples - within) * self._axis.per_sample
        if not self.dated:
            return places.astype(float)
        moments = self._start.as_unit("us") + pd.TimedeltaIndex(_microseconds(places, "m8[us]"))
        return moments.tz_localize(None).to_numpy("M8[us]").astype(np.int64) / 1000

    def sample(self, place: float) -> int:
        """The first sample at or after a place."""
        return bisect_left(range(self.size), place, key=lambda one: self.at(np.array([one]))[0])

    def window(self, first: int, last: int) -> Window:
        low, high = self.at(np.array([first, last]))
        return float(low), float(max(high, low + self._axis.per_sample))


@dataclass(frozen=True, eq=False)
class Excerpt:
    """What is to be drawn, which is small however long the series is.

    pieces   `left`, `right`, `group` (a colour's number), `name` and `chosen`, near the window
    crowded  the window holds too many pieces to draw them
    """

    x: np.ndarray
    y: np.ndarray
    whole: Window
    window: Window
    heights: Window
    pieces: pd.DataFrame
    crowded: bool
    dated: bool
    labels: tuple[str, str]


def pieces_within(data: Dataset, series: int, cut: Dataset) -> np.ndarray:
    """The positions in `cut` of the pieces of a series. A cut shares its recordings' buffer."""
    first = cut.starts - data.starts[series]
    return np.flatnonzero((first >= 0) & (first + cut.lengths <= data.lengths[series]))


def close_up(data: Dataset, cut: Dataset, piece: int) -> tuple[int, Window]:
    """The series that a piece is cut from, and a window on it and its neighbours."""
    start, end = cut.starts[piece], cut.starts[piece] + cut.lengths[piece]
    series = int(np.argmax((data.starts <= start) & (end <= data.starts + data.lengths)))
    own = pieces_within(data, series, cut)
    place = min(np.searchsorted(own, piece) - _CLOSE_UP // 2, len(own) - _CLOSE_UP)
    near = own[max(place, 0) :][:_CLOSE_UP]
    firsts = cut.starts[near] - data.starts[series]
    margin = cut.lengths[piece] // 4
    last = min((firsts + cut.lengths[near]).max() + margin, data.lengths[series])
    return series, Clock(data, series).window(max(firsts.min() - margin, 0), last)


def excerpt_of(
    data: Dataset,
    series: int,
    channel: int = 0,
    window: Window | None = None,
    cut: Dataset | None = None,
    chosen: int = -1,
) -> Excerpt:
    """The whole in outline, the window in detail, and enough on both sides to pan into."""
    clock = Clock(data, series)
    values = np.ascontiguousarray(data.signal(series, channel))
    whole = clock.window(0, max(len(values) - 1, 0))
    first, last = map(clock.sample, window) if window else (0, len(values))
    first, last = max(first - 1, 0), last + 1
    low, high = max(2 * first - last, 0), 2 * last - first
    seen = first + outline(values[first:last], DETAIL)
    kept = np.union1d(seen, low + outline(values[low:high], 2 * DETAIL)) if window else seen
    if window and (low or high < len(values)):
        kept = np.union1d(kept, outline(values, DETAIL))
    bottom, top = extent(values[seen])
    room = (top - bottom) or abs(top) or 1.0

    cut = data.take([]) if cut is None else cut
    own = pieces_within(data, series, cut)
    begins = cut.starts[own] - data.starts[series]
    ends = begins + cut.lengths[own]
    visible = np.count_nonzero((ends > first) & (begins < last))
    drawn = np.flatnonzero((ends > low) & (begins < high) & (visible <= MOST_PIECES))
    codes, names = label_codes(cut)
    varied = len(np.unique(codes[own])) > 1
    codes = codes[own[drawn]]
    pieces = pd.DataFrame(
        {
            "left": clock.at(begins[drawn]),
            "right": clock.at(ends[drawn]),
            "group": codes if varied else 0,
            "name": [names[code] if code >= 0 else "" for code in codes]
            if varied and visible <= _MOST_NAMED
            else "",
            "chosen": own[drawn] == chosen,
            "odd": drawn % 2 == 1,
        }
    )
    return Excerpt(
        clock.at(kept),
        values[kept],
        whole,
        window or whole,
        (bottom - 0.08 * room, top + (0.22 if varied else 0.08) * room),
        pieces,
        bool(visible > MOST_PIECES),
        clock.dated,
        (clock.label, value_label(data, channel)),
    )


def recording_plot(excerpt: Excerpt, look: Look = SCREEN) -> hv.Overlay:
    """The series over a band for each piece, in the colour of its label."""
    pieces, palette = excerpt.pieces, look.palette
    bottom, top = excerpt.heights
    named = pieces[pieces["name"] != ""]
    words = look.words(
        (named["left"] + named["right"]) / 2,
        np.full(len(named), top - 0.07 * (top - bottom)),
        [shorten(name, 10) for name in named["name"]],
        palette.ink,
    )
    bands = look.boxes((pieces["left"], bottom, pieces["right"], top), palette.near, alpha=0.2)
    bands = bands.add_dimension("colour", 0, np.array(_fills(pieces, look), object), vdim=True)
    layers = [
        look.styled(bands, alpha=1, fill_color="colour"),
        look.line(excerpt.x, excerpt.y, palette.ink, width=1.2),
        words,
    ]
    return look.figure(list(map(_dated, layers)) if excerpt.dated else layers, *excerpt.labels)


def _fills(pieces: pd.DataFrame, look: Look) -> list[str]:
    """Neighbours differ in strength, so that the border between them shows."""
    return [
        look.palette.group(group) + ("70" if chosen else "20" if odd else "3c")
        for group, chosen, odd in zip(pieces["group"], pieces["chosen"], pieces["odd"], strict=True)
    ]


def _dated(layer: Any) -> Any:
    columns = layer.columns()
    for name in {"x", "right"} & set(columns):
        columns[name] = _microseconds(columns[name], "M8[us]")
    return layer.clone(columns)


def _microseconds(milliseconds: np.ndarray, kind: str) -> np.ndarray:
    return np.round(1000 * milliseconds).astype(np.int64).astype(kind)
