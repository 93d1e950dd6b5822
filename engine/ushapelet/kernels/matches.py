"""Kernels against whole series, by the distance of u-shapelets: features, and orderlines."""

from typing import Any

import numpy as np

from ushapelet.checks import number_above, whole_number
from ushapelet.dataset import as_dataset
from ushapelet.discovery.gap import best_cut
from ushapelet.discovery.lengths import require_room, require_series
from ushapelet.discovery.results import Shapelet
from ushapelet.distance.matching import match
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.errors import InputError
from ushapelet.kernels.encoding import require_alike
from ushapelet.kernels.results import Dictionary
from ushapelet.workers import Workers


def features(dictionary: Dictionary, data: Any, n_jobs: int | None = None) -> np.ndarray:
    """(series, kernel): the kernel's highest correlation with any window of the series.

    Channels are matched one by one, and weighed by their part in the kernel. A series with no
    whole window of a kernel's length has 0 for it.
    """
    data, workers = as_dataset(data), Workers.create(n_jobs)
    require_alike(data, len(dictionary.scales), dictionary.time)
    weights, lengths = channel_weights(dictionary), dictionary.lengths
    result = np.zeros((len(data), len(dictionary)))
    for channel in range(len(data.channels)):
        signals = Signals.of(data, channel)
        for length in np.unique(lengths):
            windows = Windows(signals, length)
            for k in np.flatnonzero(
                (lengths == length) & (weights[:, channel] > 0) & bool(windows)
            ):
                shape = dictionary.kernels[k].reshape(length, -1)[:, channel]
                distances, _ = match(windows, shape, workers)
                result[:, k] += weights[k, channel] * np.nan_to_num(1 - distances**2 / 2)
    return result


def channel_weights(dictionary: Dictionary) -> np.ndarray:
    """(kernel, channel): each channel's share of the kernel's variation, on a common scale."""
    scales = dictionary.scales / dictionary.scales.max()
    spread = np.array([(k.reshape(len(k), -1) / scales).var(axis=0) for k in dictionary.kernels])
    spread[spread < 1e-20] = 0
    return spread / np.maximum(spread.sum(axis=1, keepdims=True), 1e-20)


def as_shapelet(dictionary: Dictionary, kernel: int, data: Any, *, balance: float = 5) -> Shapelet:
    """A kernel scored as a u-shapelet, in its strongest channel: its orderline, cut and gap.

    `values` is the kernel, and `series` and `start` are where it matches best.
    """
    data = as_dataset(data)
    require_series(data)
    require_alike(data, len(dictionary.scales), dictionary.time)
    kernel = whole_number("kernel", kernel, 0, len(dictionary) - 1)
    weights, length = channel_weights(dictionary)[kernel], int(dictionary.lengths[kernel])
    if not weights.any():
        raise InputError("This kernel is flat, so it has no shape to match. Choose another.")
    channel = int(weights.argmax())
    signals = Signals.of(data, channel)
    require_room(length, signals.unbroken, "unbroken samples")
    values = dictionary.kernels[kernel].reshape(length, -1)[:, channel]
    orderline, positions = match(Windows(signals, length), values, Workers.create())
    cut, nearest = best_cut(orderline, number_above("balance", balance, 1)), np.nanargmin(orderline)
    return Shapelet(
        series=int(nearest),
        start=int(positions[nearest]),
        length=length,
        channel=channel,
        values=values,
        orderline=orderline,
        positions=positions,
        cut=cut,
        strength=cut.gap if cut else -np.inf,
    )
