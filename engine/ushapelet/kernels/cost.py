"""The time and memory of learning kernels: bounded rounds, then one pass over the data."""

from typing import Any

import numpy as np

from ushapelet.costs import Need
from ushapelet.dataset import Dataset
from ushapelet.kernels import plan

_USUAL_ROUNDS, _BATCHES_A_ROUND = 25, 6


def need_of_call(
    data: Dataset, n_kernels: int | None, length: plan.Length, max_rounds: int, **_: Any
) -> Need:
    frame = plan.likely_length(data) if length is None else plan.kernel_lengths(length, data)[-1]
    return learning_need(data, n_kernels or plan.most_chosen(data) // 2, frame, max_rounds)


def learning_need(data: Dataset, count: int, frame: int, max_rounds: int) -> Need:
    channels, samples = len(data.channels), float(data.lengths.sum()) + len(data) * frame
    batch = min(samples, plan.batch_size(count, frame))
    a_sample = 3e-8 * channels + 8e-11 * count * frame * np.sqrt(channels)
    batches = _BATCHES_A_ROUND * min(max_rounds + 3, _USUAL_ROUNDS)
    serial = batches * (1e-3 + 2e-8 * batch * channels) + 2e-8 * samples * channels
    table = count * count * frame
    held = 40 * table + 200 * batch * channels + 100 * len(data)
    return Need(serial, a_sample * (batches * batch + samples), held, 2e7)
