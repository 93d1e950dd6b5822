"""Where atoms start: the windows of the signal that best stand for many others.

The signal is divided into stretches, and a shape's worth in a stretch is the energy of its best
match there. Seeds are chosen one by one, each for what it adds to the worth of those before it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ushapelet.distance.vectors import aligned
from ushapelet.kernels import loops
from ushapelet.kernels.loops import BLOCK
from ushapelet.kernels.pursuit import STRETCH, framed, grouped, support
from ushapelet.kernels.tape import Tape

# Of what each seed would add if all were worth the same.
_WORTH_A_KERNEL = 0.2
# The share of its worth that no other atom could take over.
_DISTINCT = 0.04


class Candidates(NamedTuple):
    atoms: np.ndarray
    lengths: np.ndarray
    worth: np.ndarray


def worth(tapes: Sequence[Tape], atoms: np.ndarray, lengths: np.ndarray, flip: float) -> np.ndarray:
    """(atom, stretch): the energy of the best match, in stretches of about two frames."""
    size = _stretch(atoms.shape[2])
    span, padded = max(STRETCH // size, 1) * size, grouped(atoms)
    correlations, parts = aligned((len(padded), span + BLOCK)), []
    for tape in tapes:
        for first in range(0, len(tape.free), span):
            free = tape.free[first : first + span]
            loops.correlate(tape.values, first, len(free) // BLOCK, padded, lengths, correlations)
            count = -(-len(free) // size)
            correlations[:, len(free) : count * size] = 0
            parts.append(np.empty((len(atoms), count), np.float32))
            whole = np.concatenate([free, np.zeros(count * size - len(free), np.float32)])
            loops.pool(correlations, whole, flip, parts[-1])
    return np.hstack(parts) ** 2


def draw(
    tapes: Sequence[Tape],
    lengths: np.ndarray,
    frame: int,
    flip: float,
    rng: np.random.Generator,
    guides: Sequence[np.ndarray] | None = None,
) -> Candidates:
    """A window of each length, from where the `guides` are high, or else the signal's power."""
    weights = guides or [np.square(tape.values).sum(axis=0, dtype=float) for tape in tapes]
    powers = [
        weight[frame // 2 :][: len(tape.free)] * tape.free
        for tape, weight in zip(tapes, weights, strict=True)
    ]
    running, edges = np.concatenate(powers).cumsum(), np.cumsum([0, *map(len, powers)])
    if guides and not running[-1]:
        return draw(tapes, lengths, frame, flip, rng)
    spots = np.searchsorted(running, running[-1] * (1 - rng.random(len(lengths))))
    shapes, homes, size = [], [], _stretch(frame)
    for spot, length in zip(spots, lengths, strict=True):
        number = int(np.searchsorted(edges, spot, side="right")) - 1
        tape, place = tapes[number], spot - edges[number]
        place = _settle(tape, place + support(frame, length).start, length, compact=flip > 0)
        shapes.append(tape.values[:, place : place + length])
        before = np.sum(-(-np.diff(edges)[:number] // size))
        place = np.clip(place - support(frame, length).start, 0, len(tape.free) - 1)
        homes.append(before + place // size)
    atoms = framed(shapes, frame)
    table = worth(tapes, atoms, lengths, flip)
    table[np.arange(len(atoms)), homes] *= 0.25  # matching itself says little for a window
    return Candidates(atoms, lengths, table)


def choose(
    candidates: Candidates, lengths: Sequence[int], covered: np.ndarray
) -> tuple[list[int], list[float]]:
    """A candidate of each length, and the share of the whole worth that each adds to `covered`."""
    chosen: list[int] = []
    gains = []
    for length in lengths:
        gain = np.maximum(candidates.worth - covered, 0).sum(axis=1)
        gain[chosen] = -1
        chosen.append(int(np.where(candidates.lengths == length, gain, -2).argmax()))
        gains.append(float(gain[chosen[-1]]))
        covered = np.maximum(covered, candidates.worth[chosen[-1]])
    return chosen, [gain / (float(covered.sum()) or 1) for gain in gains]


def worthwhile(gains: Sequence[float]) -> int:
    """How many seeds add enough to deserve a kernel."""
    return sum(gain * len(gains) >= _WORTH_A_KERNEL for gain in gains)


def losses(table: np.ndarray) -> np.ndarray:
    """The worth that would be lost without each atom."""
    if len(table) == 1:
        return table.sum(axis=1)
    second, best = np.sort(table, axis=0)[-2:]
    return np.bincount(table.argmax(axis=0), best - second, len(table))


def distinct(table: np.ndarray) -> np.ndarray:
    """Which atoms are left when each goes whose stretches the others match almost as well."""
    kept = np.ones(len(table), bool)
    while kept.sum() > 1:
        rest = table[kept]
        won = np.bincount(rest.argmax(axis=0), rest.max(axis=0), len(rest))
        own = losses(rest) / np.maximum(won, 1e-20)
        if own.min() >= _DISTINCT:
            break
        kept[np.flatnonzero(kept)[own.argmin()]] = False
    return kept


def _stretch(frame: int) -> int:
    return 1 << round(np.log2(max(1.5 * frame, BLOCK)))


def _settle(tape: Tape, start: int, length: int, compact: bool) -> int:
    """The start nearby whose window has the most energy; if `compact`, its middle counts twice."""
    running = tape.running_energy
    starts = np.arange(max(start - length // 2, 0), start + length // 2 + 1)
    starts = starts[starts + length < len(running)]
    insets = (0, length // 4) if compact else (0,)
    held = sum(running[starts + length - i] - running[starts + i] for i in insets)
    best = starts[held >= 0.98 * np.max(held)]
    return int(best[len(best) // 2])
