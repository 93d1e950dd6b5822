"""Data as events, and events as data again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ushapelet.checks import number_above, whole_number
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.kernels import loops
from ushapelet.kernels.loops import Codebook, Events
from ushapelet.kernels.pursuit import RULES, Tally, codebook, encode_tape, framed
from ushapelet.kernels.results import Dictionary
from ushapelet.kernels.tape import Pieces, Reel, resting_levels
from ushapelet.memory import require_memory
from ushapelet.timebase import TimeBase, require_spacing
from ushapelet.workers import Workers

_REBUILT_BYTES = 12  # for each value: the result, and the canvas


class Coder(NamedTuple):
    """`gains` turn the amplitude of an atom into that of its kernel."""

    reel: Reel
    book: Codebook
    background: np.ndarray
    gains: np.ndarray

    @property
    def levels(self) -> np.ndarray:
        """(series, channel): what is left with no event, in the data's units."""
        return self.reel.levels + (0 if self.reel.split else self.background * self.reel.scales)

    def canvas(self) -> tuple[np.ndarray, np.ndarray]:
        """Blank (channel, sample) room for all series, and where each begins.

        They lie two frames apart, so that no event reaches from one into the next.
        """
        sizes, frame = self.reel.data.lengths, self.reel.frame
        origins = np.cumsum(sizes + 2 * frame) - sizes
        width = origins[-1] + sizes[-1] + frame
        return np.zeros((len(self.reel.scales), width), np.float32), origins

    def placed(self, events: pd.DataFrame, origins: np.ndarray) -> Events:
        """A table of events as atoms on the canvas."""
        series, kernel, time = (
            events[name].to_numpy(np.int64) for name in ("series", "kernel", "time")
        )
        sizes, lengths = self.reel.data.lengths, self.book.lengths
        if not (
            np.all((series >= 0) & (series < len(sizes)) & (kernel >= 0) & (kernel < len(lengths)))
            and np.all((time >= -lengths[kernel]) & (time < sizes[series]))
        ):
            raise InputError(
                "The events do not belong to this data and these kernels. Encode it anew."
            )
        amplitude = (events["amplitude"] * events.get("sign", 1)).to_numpy() / self.gains[kernel]
        place = origins[series] + time - (self.reel.frame - lengths[kernel]) // 2
        return Events(kernel.copy(), place, amplitude.astype(np.float32))


def require_alike(data: Dataset, channels: int, time: TimeBase | None) -> None:
    """The data must have the channels and the rate that the kernels were learned on."""
    if len(data.channels) != channels:
        raise InputError(
            f"The kernels were learned on {channels} channel(s), and this data has "
            f"{len(data.channels)}. Give data with the same channels."
        )
    require_spacing(time, data.time)


def coder_for(dictionary: Dictionary, data: Dataset, sparsity: float = 1.0) -> Coder:
    require_alike(data, len(dictionary.scales), dictionary.time)
    scales, lengths, method = dictionary.scales, dictionary.lengths, dictionary.method
    shapes = [(k.reshape(len(k), -1) / (scales / scales.max())).T for k in dictionary.kernels]
    gains = scales.max() / np.array([np.linalg.norm(shape) or 1 for shape in shapes])
    frame = int(lengths.max())
    levels = resting_levels(data, floor=method == "nmf" and not dictionary.split)
    book = codebook(framed(shapes, frame), lengths, sparsity * dictionary.threshold, RULES[method])
    reel = Reel(data, levels, scales, dictionary.split, frame)
    return Coder(reel, book, dictionary.background, gains)


def _tally(coder: Coder, pieces: Pieces) -> Tally:
    coded = encode_tape((coder.book, coder.background), coder.reel.tape(pieces))
    return Tally.of(coded, coder.book.atoms[: len(coder.gains)])


def tallies(
    dictionary: Dictionary, data: Dataset, workers: Workers
) -> Iterator[tuple[float, Tally]]:
    """The share of the data encoded, and the sums so far. No event is kept."""
    coder = coder_for(dictionary, data)
    parts, total = coder.reel.everything(), None
    stream = workers.stream(_tally, coder, parts) if parts[1:] else [_tally(coder, parts[0])]
    for number, tally in enumerate(stream, 1):
        total = tally if total is None else total.plus(tally)
        yield number / len(parts), total


def events_in(coder: Coder, pieces: Pieces) -> pd.DataFrame:
    tape, events, _ = encode_tape((coder.book, coder.background), coder.reel.tape(pieces))
    frame, place = coder.reel.frame, events.place % tape.half if tape.half else events.place
    piece = np.searchsorted(tape.origins, place + frame // 2, side="right") - 1
    start = place + (frame - coder.book.lengths[events.kernel]) // 2 - tape.origins[piece]
    columns = {
        "series": pieces.series[piece],
        "kernel": events.kernel,
        "time": pieces.first[piece] + start,
        "amplitude": events.amplitude * coder.gains[events.kernel],
    }
    if tape.half:
        columns["sign"] = np.where(events.place < tape.half, 1, -1)
    return pd.DataFrame(columns)


def encode(
    dictionary: Dictionary, data: Any, *, sparsity: float = 1.0, n_jobs: int | None = None
) -> pd.DataFrame:
    """A row for each event, in order of time: `series`, `kernel`, `time` and `amplitude`.

    `time` is the sample at which the kernel begins; up to half of it may hang over an end. Where
    NMF has split the signal, `sign` is -1 for an event below the resting level. A `sparsity` below
    1 lets weaker events in.
    """
    return pd.concat(encoded_parts(dictionary, data, sparsity, n_jobs), ignore_index=True)


def encoded_parts(
    dictionary: Dictionary, data: Any, sparsity: float = 1.0, n_jobs: int | None = None
) -> Iterator[pd.DataFrame]:
    """The rows of `encode` a part at a time, for data whose events would fill the memory."""
    coder = coder_for(dictionary, as_dataset(data), number_above("sparsity", sparsity, 0))
    held: list[pd.DataFrame] = []
    # A part waits for the next, whose first events may begin before its own last.
    for part in Workers.create(n_jobs).stream(events_in, coder, coder.reel.everything()):
        both = pd.concat([*held, part]).sort_values(["series", "time", "kernel"])
        if ready := len(both) - len(part):
            yield both.iloc[:ready]
        held = [both.iloc[ready:]]
    yield from held


def reconstruct(
    dictionary: Dictionary,
    data: Any,
    events: pd.DataFrame | None = None,
    kernels: Iterable[int] | None = None,
) -> Dataset:
    """The data as its resting levels plus its events; only those of `kernels`, if given.

    What is missing in the data is missing in the reconstruction.
    """
    data = as_dataset(data)
    need = _REBUILT_BYTES * data.lengths.sum() * len(data.channels)
    require_memory(need, "Rebuilding this data", "Take a part of it at a time")
    events = encode(dictionary, data) if events is None else events
    if kernels is not None:
        chosen = [whole_number("kernel", k, 0, len(dictionary) - 1) for k in kernels]
        events = events[events["kernel"].isin(chosen)]
    coder = coder_for(dictionary, data)
    reel, levels, (canvas, origins) = coder.reel, coder.levels, coder.canvas()
    loops.scatter(canvas, coder.book.atoms, coder.placed(events, origins))
    starts = np.cumsum(data.lengths) - data.lengths
    values = np.empty((data.lengths.sum(), len(reel.scales)))
    for i, (origin, start, size) in enumerate(zip(origins, starts, data.lengths, strict=True)):
        part = values[start : start + size]
        part[:] = canvas[:, origin : origin + size].T * reel.scales + levels[i]
        part[np.isnan(data.values[data.starts[i] : data.starts[i] + size])] = np.nan
    stamps = data.stamps
    if stamps is not None:
        stamps = np.concatenate(
            [stamps[a : a + n] for a, n in zip(data.starts, data.lengths, strict=True)]
        )
    return replace(data, values=values, starts=starts, stamps=stamps)
