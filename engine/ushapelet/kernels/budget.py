"""Encoding to a number of events or to an error tolerance, rather than to a threshold."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ushapelet.checks import number_above, whole_number
from ushapelet.compiling import loop
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.kernels.encoding import coder_for, events_in
from ushapelet.kernels.loops import Events
from ushapelet.kernels.results import Dictionary
from ushapelet.memory import require_memory
from ushapelet.runs import spans
from ushapelet.workers import Workers

# The threshold is halved this often before a series is given up: 72 dB.
_HALVINGS = 12
_ROUNDING = 1e-6
_RANKING_BYTES = 28  # for each value, at the least


class Ranking(NamedTuple):
    """Each series' events from the strongest down, so that any first few are a code for it.

    events     as from `encode`, with `gain`: the squared error that the event takes away, and
               `left`: what it leaves of its series'
    energy     each series' squared error with no event
    variation  each series' sum of squares about its mean

    Channels are weighed as in learning.
    """

    events: pd.DataFrame
    energy: np.ndarray
    variation: np.ndarray


def encode_within(
    dictionary: Dictionary,
    data: Any,
    *,
    budget: int | None = None,
    tolerance: float | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """The strongest events of each series, in the form of `encode`, up to the first limit met.

    budget     the most events for a series
    tolerance  the residual's root mean square at which to stop, as a share of the series'
               standard deviation. It is missed where an event for each sample does not reach it.
    """
    data = as_dataset(data)
    if budget is None and tolerance is None:
        raise InputError("Give a budget of events, an error tolerance, or both.")
    most = data.lengths
    if budget is not None:
        most = np.minimum(most, whole_number("budget of events", budget, 1, 2**62))
    error = 0.0 if tolerance is None else number_above("error tolerance", tolerance, 0)
    events = rank(dictionary, data, most, error, Workers.create(n_jobs)).events
    events = events.drop(columns=["gain", "left"])
    return events.sort_values(["series", "time", "kernel"], ignore_index=True)


def rank(
    dictionary: Dictionary, data: Dataset, budgets: np.ndarray, tolerance: float, workers: Workers
) -> Ranking:
    """Plain greedy pursuit of each series, with a threshold that is halved until it has enough."""
    need = _RANKING_BYTES * data.lengths.sum() * len(data.channels)
    require_memory(need, "Encoding to a budget or tolerance", "Take a part of the data at a time")
    coder = coder_for(dictionary, data)
    (signal, origins), parts = coder.canvas(), coder.reel.everything()
    values = data.values[spans(data.starts, data.lengths)]
    values = (values - np.repeat(coder.levels, data.lengths, axis=0)) / coder.reel.scales
    present, places = np.zeros_like(signal), spans(origins, data.lengths)
    signal[:, places], present[:, places] = np.nan_to_num(values).T, ~np.isnan(values).T
    counts, sums, squares = (
        np.add.reduceat(plane, origins, 1, float) for plane in (present, signal, signal**2)
    )
    energy = squares.sum(axis=0)
    variation = energy - (sums**2 / np.maximum(counts, 1)).sum(axis=0)
    variation[variation < _ROUNDING * energy] = 0
    goal = tolerance**2 * variation
    pending = (variation > 0) & (energy > goal) & (budgets > 0)
    loudness = np.sqrt(energy / np.maximum(data.lengths, 1)) / dictionary.threshold
    first = np.floor(np.log2(np.where(pending, 2 * loudness, 1))).astype(int)

    found = [_NO_EVENTS]
    for rung in range(first.max(), first.min() - _HALVINGS - 1, -1):
        due = pending & (first >= rung)
        if not due.any():
            continue
        book = coder.book._replace(threshold=dictionary.threshold * 2.0**rung, reviews=0)
        tapes = [part.take(due[part.series]) for part in parts if due[part.series].any()]
        events = pd.concat(workers.stream(events_in, coder._replace(book=book), tapes))
        events = events.iloc[np.lexsort((-events["amplitude"].abs(), events["series"]))]
        series, gain = events["series"].to_numpy(), np.empty(len(events))
        _descend(signal.copy(), present, book.atoms, coder.placed(events, origins), gain)
        events = events.assign(gain=gain).reset_index(drop=True)
        grouped = events.groupby("series")["gain"]
        events["left"] = left = np.maximum(energy[series] - grouped.cumsum(), 0)
        enough = (left <= goal[series]) | (grouped.cumcount() + 1 >= budgets[series])
        settled = due & ((np.bincount(series, enough, len(data)) > 0) | (rung <= first - _HALVINGS))
        spare = enough.groupby(series).cumsum() > enough
        found.append(events[settled[series] & ~spare])
        pending &= ~settled
    events = pd.concat(found[1:] or found).sort_values("series", kind="stable", ignore_index=True)
    return Ranking(events, energy, variation)


_NO_EVENTS = pd.DataFrame(
    dict.fromkeys(("series", "kernel", "time"), np.empty(0, np.int64))
    | dict.fromkeys(("amplitude", "gain", "left"), np.empty(0))
)


@loop
def _descend(
    residual: np.ndarray, present: np.ndarray, atoms: np.ndarray, events: Events, gain: np.ndarray
) -> None:
    """Subtract the events in turn, and note by how much each lowers the squared residual."""
    for i in range(len(gain)):
        total, place = 0.0, events.place[i]
        for channel in range(len(residual)):
            target, mask = residual[channel, place:], present[channel, place:]
            atom = atoms[events.kernel[i], channel]
            for s in range(len(atom)):
                change = events.amplitude[i] * atom[s] * mask[s]
                total += change * (2 * target[s] - change)
                target[s] -= change
        gain[i] = total
