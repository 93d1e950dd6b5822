"""Gaps of swept candidates on the GPU, so that one number for each leaves it.

A block of threads takes a candidate. Distances are counted into the screen's steps, which sorts
them, and each thread then scans the cuts within its own range of steps.
"""

import math
from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
from numba import float32, float64, int32, int64, uint32

from ushapelet.discovery.gap import STEPS, ZERO, smallest_side
from ushapelet.distance.gpu.compiling import THREADS, cuda, gpu_loop, inner_gpu_loop
from ushapelet.distance.gpu.sweep import WHOLE, Sweeper
from ushapelet.distance.packing import Pack
from ushapelet.distance.windows import Windows
from ushapelet.errors import InputError

_WORD = 32
_WORDS = 1024  # their bits cover the steps up to the largest distance, 2
_OWN_WORDS = _WORDS // THREADS
_BLOCKS = 1024
_OUT_OF_MEMORY = 2  # the driver's code


class GpuScreen:
    """Scores groups of candidates on `targets`, which go to the GPU at the first call."""

    def __init__(self, targets: Windows, balance: float) -> None:
        self._targets, self._balance = targets, balance
        self._held: tuple[Sweeper, Any] | None = None
        self._lock = Lock()

    def __reduce__(self) -> tuple[type, tuple[Windows, float]]:
        return GpuScreen, (self._targets, self._balance)

    def score(self, groups: Sequence[Pack]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The series, start and gap of each candidate; -inf where no cut is balanced."""
        try:
            with self._lock:  # the calls share their buffers
                return self._score(groups)
        except Exception as error:
            if getattr(error, "code", None) != _OUT_OF_MEMORY:
                raise
            raise InputError(
                "The GPU has too little free memory for these series. Close other programs that "
                'use it, or choose device "cpu".'
            ) from None

    def _score(self, groups: Sequence[Pack]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if self._held is None:
            counts = cuda.device_array((_BLOCKS, _WORDS * _WORD), np.int32)
            _zero[_BLOCKS, THREADS](counts)
            self._held = Sweeper(self._targets), counts
        sweeper, counts = self._held
        series, starts, block = sweeper.sweep(groups)
        own_rows = cuda.to_device(self._targets.rows[series])
        gaps, size = cuda.device_array(len(series), np.float32), len(self._targets)
        least = smallest_side(size, self._balance)
        _screen[_BLOCKS, THREADS](block, size, own_rows, least, counts, gaps)
        return series, starts, gaps.copy_to_host()


@gpu_loop
def _zero(counts: Any) -> None:
    for step in range(cuda.threadIdx.x, counts.shape[1], THREADS):
        counts[cuda.blockIdx.x, step] = 0


@inner_gpu_loop
def _step_of(correlation: int) -> Any:
    short: Any = max(0, WHOLE - int64(correlation))
    squared = float32(short) * float32(2 * STEPS * STEPS / WHOLE)
    distance: Any = math.sqrt(squared) + float32(0.5)
    return int32(distance) if distance > float32(ZERO * STEPS) else int32(0)


@inner_gpu_loop
def _mean_and_std(size: int, total: int, squares: int) -> tuple[float, float]:
    share = 1 / float64(size)
    mean = total * share
    return mean, math.sqrt(max(0.0, squares * share - mean * mean))


@inner_gpu_loop
def _accumulate(sums: Any, thread: int) -> None:
    """Turn each row of `sums` into its running total."""
    reach = 1
    while reach < THREADS:
        cuda.syncthreads()
        size = total = squares = 0
        if thread >= reach:
            earlier = thread - reach
            size, total, squares = sums[0, earlier], sums[1, earlier], sums[2, earlier]
        cuda.syncthreads()
        sums[0, thread] += size
        sums[1, thread] += total
        sums[2, thread] += squares
        reach *= 2
    cuda.syncthreads()


@gpu_loop
def _screen(block: Any, series: int, own_rows: Any, least: int, counts: Any, gaps: Any) -> None:
    """`counts` is all zeros before and after. `taken` has a bit for each step that is counted."""
    taken = cuda.shared.array(_WORDS, uint32)
    sums = cuda.shared.array((3, THREADS), int64)
    bests = cuda.shared.array(THREADS, float32)
    thread, count = cuda.threadIdx.x, counts[cuda.blockIdx.x]
    first_word = thread * _OWN_WORDS
    for candidate in range(cuda.blockIdx.x, len(gaps), cuda.gridDim.x):
        for word in range(thread, _WORDS, THREADS):
            taken[word] = 0
        cuda.syncthreads()
        for row in range(thread, series, THREADS):
            step = 0 if row == own_rows[candidate] else _step_of(block[candidate * series + row])
            cuda.atomic.add(count, step, 1)
            cuda.atomic.or_(taken, step // _WORD, uint32(1 << step % _WORD))
        cuda.syncthreads()

        size = total = squares = 0
        for word in range(first_word, first_word + _OWN_WORDS):
            bits = int64(taken[word])
            while bits:
                step, bits = word * _WORD + int64(cuda.ffs(bits)) - 1, bits & (bits - 1)
                here = int64(count[step])
                size, total, squares = (
                    size + here,
                    total + here * step,
                    squares + here * step * step,
                )
        sums[0, thread], sums[1, thread], sums[2, thread] = size, total, squares
        _accumulate(sums, thread)

        size, total = sums[0, thread] - size, sums[1, thread] - total
        squares, best = sums[2, thread] - squares, -np.inf
        for word in range(first_word, first_word + _OWN_WORDS):
            bits = int64(taken[word])
            while bits:
                step, bits = word * _WORD + int64(cuda.ffs(bits)) - 1, bits & (bits - 1)
                here, count[step] = int64(count[step]), 0
                size, total, squares = (
                    size + here,
                    total + here * step,
                    squares + here * step * step,
                )
                if least <= size <= series - least:
                    near_mean, near_std = _mean_and_std(size, total, squares)
                    far_mean, far_std = _mean_and_std(
                        series - size, sums[1, THREADS - 1] - total, sums[2, THREADS - 1] - squares
                    )
                    best = max(best, far_mean - far_std - near_mean - near_std)
        bests[thread] = best / STEPS
        cuda.syncthreads()
        if thread == 0:
            for other in range(1, THREADS):
                bests[0] = max(bests[0], bests[other])
            gaps[candidate] = bests[0]
