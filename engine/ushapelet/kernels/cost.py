"""The time and memory of learning kernels: bounded rounds, then one pass over the data."""

from typing import Any

from ushapelet.checks import whole_number
from ushapelet.costs import Need
from ushapelet.dataset import Dataset
from ushapelet.kernels import plan
from ushapelet.kernels.results import SETTLING_ROUNDS

_USUAL_ROUNDS, _BATCHES_A_ROUND = 25, 6
# Seconds for a value that is read, that is encoded, and that meets a sample of a kernel.
_READ, _ENCODE, _CORRELATE = 1.5e-8, 3e-8, 8e-11


def need_of_call(
    data: Dataset, n_kernels: int | None, length: plan.Length, max_rounds: int, **_: Any
) -> Need:
    frame = plan.likely_length(data) if length is None else plan.kernel_lengths(length, data)[-1]
    count = plan.most_chosen(data) // 2 if n_kernels is None else n_kernels  # many are pruned
    count = whole_number("number of kernels", count, 1, plan.MOST_KERNELS)
    return learning_need(data, count, frame, whole_number("number of rounds", max_rounds, 1))


def learning_need(data: Dataset, count: int, frame: int, max_rounds: int) -> Need:
    channels, samples = len(data.channels), float(data.lengths.sum()) + len(data) * frame
    batch = min(samples, plan.batch_size(count, frame))
    a_sample = _ENCODE * channels**0.7 + _CORRELATE * count * frame * channels
    batches = _BATCHES_A_ROUND * min(max_rounds + SETTLING_ROUNDS, _USUAL_ROUNDS)
    table = count * count * frame  # of every kernel against every other
    a_batch = 1e-3 + _READ * (batch * channels**0.7 + table)
    serial = batches * a_batch + _READ * samples * channels
    held = 32 * table + 50 * batch * channels + 100 * len(data)
    return Need(serial, a_sample * (batches * batch + samples), held, 50 * min(samples, 1 << 18))
