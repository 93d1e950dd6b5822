"""One candidate scored in float64, as everything that is reported is."""

from typing import Any

import numpy as np

from ushapelet.checks import number_above, whole_number
from ushapelet.dataset import as_dataset
from ushapelet.discovery.gap import best_cut
from ushapelet.discovery.lengths import SHORTEST_WINDOW
from ushapelet.discovery.results import Shapelet
from ushapelet.distance.matching import match
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows, holds_candidate
from ushapelet.errors import InputError
from ushapelet.timebase import to_samples
from ushapelet.workers import Workers

# An orderline with no groups at all has a gap, which grows with its spread and so with the
# length. Evenly spread distances have the largest: this many standard deviations.
_CHANCE_GAP = np.sqrt(3) - 1


def score(
    data: Any, series: int, start: int, length: int | str, channel: int = 0, *, balance: float = 5
) -> Shapelet:
    """The orderline and gap of one stretch of one series."""
    data = as_dataset(data)
    series = whole_number("series", series, 0, len(data) - 1)
    channel = whole_number("channel", channel, 0, len(data.channels) - 1)
    size = int(data.lengths[series])
    length = whole_number("length", to_samples(length, data.time), SHORTEST_WINDOW, size)
    start = whole_number("start", start, 0, size - length)
    signals = Signals.of(data, channel)
    if np.isnan(data.signal(series, channel)[start : start + length]).any():
        raise InputError("That stretch has missing values. Choose an unbroken one.")
    if not holds_candidate(signals, series, start, length):
        raise InputError("That stretch is flat, so it has no shape. Choose one that varies.")
    balance = number_above("balance", balance, 1)
    return verify(Windows(signals, length), series, start, balance, Workers.create())


def verify(windows: Windows, series: int, start: int, balance: float, workers: Workers) -> Shapelet:
    (values,) = windows.signals.cut(np.array([series]), np.array([start]), windows.length)
    orderline, positions = match(windows, values, workers)
    orderline[series], positions[series] = 0.0, start
    cut = best_cut(orderline, balance)
    strength = cut.gap - _CHANCE_GAP * orderline[windows.series].std() if cut else -np.inf
    for array in (values, orderline, positions):
        array.flags.writeable = False
    return Shapelet(
        series=int(series),
        start=int(start),
        length=windows.length,
        channel=windows.signals.samples.channel,
        values=values,
        orderline=orderline,
        positions=positions,
        cut=cut,
        strength=float(strength),
    )
