"""Cut recordings around their peaks or annotations."""

# ruff: noqa: RUF009  (`setting` makes a dataclasses.field)

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.prepare.cuts import SHORTEST, window_for
from ushapelet.prepare.pieces import cut, intervals, missing_between
from ushapelet.prepare.spans import Span, as_span, in_samples, in_words, whole_samples
from ushapelet.prepare.step import Step, channel_position, listed, setting

# WFDB's annotation codes, split by whether they mark a heartbeat.
_BEATS = frozenset("NLRBAaJSVrFejnE/fQ?!")
_REMARKS = frozenset(' ~|sT*D"=p^t+u[]@x()')
_SHARE_BEFORE, _SHARE_AFTER = 0.35, 0.6  # of the usual interval: a beat's P wave to its T wave


@dataclass(frozen=True)
class _CutAround(Step):
    before: Span | None = setting(
        None, "span", "Keep before", "By default it follows from the usual interval."
    )
    after: Span | None = setting(
        None, "span", "Keep after", "By default most of the way to the next one."
    )

    def _reach(self) -> str:
        if self.before is None and self.after is None:
            return ""
        before, after = (
            "a fitting span" if s is None else in_words(s) for s in (self.before, self.after)
        )
        return f", from {before} before to {after} after"

    def _around(
        self, data: Dataset, marks: pd.DataFrame, usual: float, shares: tuple[float, float]
    ) -> tuple[Self, Dataset]:
        """`marks` has the columns `series`, `sample` and `interval`, and any for the table.

        A span that is not given is its share of the `usual` interval.
        """
        usual = max(usual, 2 * SHORTEST)
        before = as_span(shares[0] * usual, data.time) if self.before is None else self.before
        after = as_span(shares[1] * usual, data.time) if self.after is None else self.after
        lead = whole_samples(before, data.time, "The span before")
        length = lead + whole_samples(after, data.time, "The span after")
        if length < SHORTEST:
            raise InputError(f"Each series needs {SHORTEST} samples. Keep more before or after.")
        pieces = marks.assign(first=marks["sample"] - lead, length=length).drop(columns="sample")
        if_none = (
            f"No series from {in_words(before)} before to {in_words(after)} after fits into "
            f"{data.describe()}. Keep less before or after."
        )
        return replace(self, before=before, after=after), cut(data, pieces, if_none)


@dataclass(frozen=True)
class CutAtPeaks(_CutAround):
    """A series around each peak: a heartbeat, a footfall, a breath, a spike.

    shape      "sharp" for brief events, "waves" for smooth ups and downs
    direction  "auto" takes sharp events of either sign, and the crests of waves
    """

    name = "cut_at_peaks"
    title = "Cut around peaks"

    channel: str | None = setting(
        None, "choice", "Find peaks in", "By default the first channel.", lambda data: data.channels
    )
    shape: str = setting(
        "auto",
        "choice",
        "Kind of peak",
        "Sharp like heartbeats, or waves like breathing.",
        ("auto", "sharp", "waves"),
        advanced=True,
    )
    direction: str = setting(
        "auto",
        "choice",
        "Direction",
        "Take only peaks that point this way.",
        ("auto", "up", "down"),
        advanced=True,
    )
    sensitivity: float = setting(
        1.0,
        "number",
        "Sensitivity",
        "2 also takes peaks half as high; 0.5 only clear ones.",
        advanced=True,
    )

    def describe(self) -> str:
        kind = {"sharp": "sharp peak", "waves": "wave"}.get(self.shape, "peak")
        way = {"up": "upward ", "down": "downward "}.get(self.direction, "")
        channel = "" if self.channel is None else f" in {self.channel}"
        return f"Cut around each {way}{kind}{channel}{self._reach()}."

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        from ushapelet.prepare.peaks import detect_peaks

        channel = 0 if self.channel is None else channel_position(data, self.channel)
        options: dict[str, Any] = {
            k: getattr(self, k) for k in ("shape", "direction", "sensitivity")
        }
        found = [detect_peaks(data.signal(i, channel), **options) for i in range(len(data))]
        samples = np.concatenate([peaks.positions for peaks in found])
        if not len(samples):
            raise InputError(
                f"No peaks stand out in {data.channels[channel]}. Raise the sensitivity, choose "
                "another channel, or cut into windows."
            )
        series = np.repeat(np.arange(len(data)), [len(peaks.positions) for peaks in found])
        since = intervals(series, samples)
        # A gap may hide peaks, so the interval across one is unknown.
        rows = data.starts[series] + samples
        searched = replace(data, values=data.values[:, channel : channel + 1])
        hidden = missing_between(searched, rows - np.nan_to_num(since).astype(np.int64), rows)
        since[hidden > since / 10] = np.nan
        marks = pd.DataFrame({"series": series, "sample": samples, "interval": since})
        marks["relative interval"] = _against_neighbours(marks)
        extent = max(peaks.extent for peaks in found if len(peaks.positions))
        sharp = any(peaks.sharp for peaks in found)
        shares = (_SHARE_BEFORE, _SHARE_AFTER) if sharp else (0.5, 0.5)
        return self._around(data, marks, min(_usual_interval(data, marks), extent), shares)


def annotation_symbols(data: Dataset) -> list[str]:
    """The symbols of the annotations, the commonest first."""
    if data.events is None:
        return []
    return data.events["symbol"].astype(str).value_counts().index.tolist()


def marks_beats(data: Dataset) -> bool:
    """The annotations are WFDB's, and include heartbeats."""
    if data.events is None or not len(data.events):
        return False
    symbols = data.events["symbol"].astype(str)
    return bool(symbols.isin(_BEATS | _REMARKS).mean() > 0.99 and symbols.isin(_BEATS).any())


def usual_symbols(data: Dataset) -> list[str]:
    """The symbols to cut at by default: all but WFDB's remarks on rhythm, noise and the like."""
    remarks = _REMARKS if marks_beats(data) else frozenset()
    return [symbol for symbol in annotation_symbols(data) if symbol not in remarks]


@dataclass(frozen=True)
class CutAtAnnotations(_CutAround):
    """A series around each annotation, labelled with its symbol.

    A heartbeat is cut with its waves on both sides. Any other annotation is taken to mark an
    onset, so that by default its series begins there.
    """

    name = "cut_at_annotations"
    title = "Cut at annotations"

    symbols: tuple[str, ...] = setting(
        (),
        "choices",
        "Annotations",
        "By default all, except an ECG's remarks on rhythm and noise.",
        annotation_symbols,
    )

    def describe(self) -> str:
        which = f" {listed(self.symbols, 'or')}" if self.symbols else ""
        return f"Cut at each annotation{which}{self._reach()}, with its symbol as the label."

    @classmethod
    def _obstacle(cls, data: Dataset) -> str | None:
        if data.events is None or not len(data.events):
            return "The data has no annotations. Load their file too, or cut around peaks."
        return None

    def _run(self, data: Dataset) -> tuple[Self, Dataset]:
        assert data.events is not None
        usual, present = usual_symbols(data), annotation_symbols(data)
        wanted = set(self.symbols or usual)
        if wanted.isdisjoint(present):
            raise InputError(
                f"No annotation is {listed(self.symbols, 'or')}. "
                f"Choose from {listed(present, 'or', 20)}."
            )
        marks = data.events[["series", "sample"]].assign(label=data.events["symbol"].astype(str))
        # A premature beat is early against the beat before it, whether or not that one is wanted.
        marks = marks[marks["label"].isin(wanted.union(usual))]
        marks = marks.sort_values(["series", "sample"], kind="stable")
        marks["interval"] = intervals(marks["series"].to_numpy(), marks["sample"].to_numpy())
        marks["relative interval"] = _against_neighbours(marks)
        shares = (_SHARE_BEFORE, _SHARE_AFTER) if marks_beats(data) else (0, 1)
        chosen = marks[marks["label"].isin(wanted)]
        return self._around(data, chosen, _usual_interval(data, marks), shares)


def _against_neighbours(marks: pd.DataFrame) -> pd.Series:
    """Each interval over the median of the nine around it: a premature beat, at any heart rate."""
    nearby = marks.groupby("series")["interval"].rolling(9, center=True, min_periods=1).median()
    return marks["interval"] / nearby.droplevel(0).replace(0, np.nan)


def _usual_interval(data: Dataset, marks: pd.DataFrame) -> float:
    known = marks["interval"][marks["interval"] > 0]
    return known.median() if len(known) else in_samples(window_for(data), data.time)
