"""The update step: better atoms from the events of a batch.

Each method estimates its atoms with a margin on both sides, so that an atom whose waveform sticks
out of it can move over.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from ushapelet.kernels import loops
from ushapelet.kernels.loops import Events
from ushapelet.kernels.pursuit import Coded, framed, support
from ushapelet.kernels.tape import energy

# How much of its energy an atom gives up in order to be centred. The margins of a mean of
# windows may hold neighbouring waveforms, and the more they do, the stronger the pull.
_PULL, _CROWDED_PULL = 0.05, 8.0
_MOVING = 0.002
_TINY = 1e-20
_TIMED_EVENTS = 400


def update(
    method: str, atoms: np.ndarray, lengths: np.ndarray, batch: Sequence[Coded], past: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """New atoms, and the weight of evidence behind each. `past` is the weight of the old ones."""
    frame = atoms.shape[2]
    wide = np.zeros((*atoms.shape[:2], frame + 2 * (frame // 2)), np.float32)
    wide[:, :, support(wide.shape[2], frame)] = atoms
    estimate = _mean_direction if method == "spherical" else _least_squares
    change, weights = estimate(wide, lengths, batch)
    wide += change * (weights / (weights + past + _TINY))[:, np.newaxis, np.newaxis]
    if method == "nmf":
        np.maximum(wide, 0, out=wide)
    shapes = [
        _centred(shape, length, frame, _CROWDED_PULL * (method == "spherical"))
        if weight and shape.any()
        else old[:, support(frame, length)]
        for shape, old, length, weight in zip(wide, atoms, lengths, weights, strict=True)
    ]
    return framed(shapes, frame), weights + past


def on_the_grid(atoms: np.ndarray, lengths: np.ndarray, batch: Sequence[Coded]) -> np.ndarray:
    """Atoms moved by the fraction of a sample by which all their events are early or late.

    Half a sample off, an atom fits as well one place earlier as one later. It is then the mean of
    both, and the updates hardly move it.
    """
    frame, slopes, shapes = atoms.shape[2], np.gradient(atoms, axis=2), []
    for k, (atom, slope) in enumerate(zip(atoms, slopes, strict=True)):
        votes, steepness = 0j, energy(slope) + _TINY
        for _, events, residual in batch:
            own = np.flatnonzero(events.kernel == k)[: _TIMED_EVENTS // len(batch) + 1]
            sizes = events.amplitude[own].astype(float)
            windows = residual[:, events.place[own, np.newaxis] + np.arange(frame)]
            delays = -np.einsum("ces,cs->e", windows, slope) / (sizes * steepness)
            votes += np.sum(sizes**2 * np.exp(2j * np.pi * delays))
        ramp = np.exp(-1j * np.angle(votes) * fft.rfftfreq(2 * frame))
        shapes.append(fft.irfft(fft.rfft(atom, 2 * frame) * ramp)[:, support(frame, lengths[k])])
    return framed(shapes, frame)


def _widened(events: Events, wide: np.ndarray, lengths: np.ndarray) -> Events:
    return events._replace(place=events.place - (wide.shape[2] - lengths.max()) // 2)


def _mean_direction(
    wide: np.ndarray, lengths: np.ndarray, batch: Sequence[Coded]
) -> tuple[np.ndarray, np.ndarray]:
    """Equation 3.1: towards the mean of the unit-norm windows that each atom has won."""
    sums, seen, weights = np.zeros_like(wide), np.zeros_like(wide), np.zeros(len(wide))
    for tape, events, _ in batch:
        size = lengths[events.kernel]
        first = events.place + (lengths.max() - size) // 2
        norms = np.sqrt(tape.running_energy[first + size] - tape.running_energy[first] + _TINY)
        votes = _votes(events.kernel, events.amplitude / norms, len(wide))
        events = _widened(events, wide, lengths)
        loops.gather(tape.values, sums, events._replace(amplitude=(votes / norms).astype("f4")))
        loops.gather(tape.present, seen, events._replace(amplitude=votes.astype("f4")))
        weights += np.bincount(events.kernel, votes, len(wide))
    # Where few windows have data, the mean is shrunk rather than left to those few.
    means = sums / np.maximum(seen, 0.5 * weights[:, np.newaxis, np.newaxis] + _TINY)
    return means - wide, weights


def _votes(kernel: np.ndarray, cosines: np.ndarray, count: int) -> np.ndarray:
    """1 for the better half of an atom's windows; less, by signal to noise, for the others.

    So a window that straddles two waveforms does not blur either.
    """
    clarity = cosines**2 / np.maximum(1 - cosines**2, 1e-5)
    uses = np.bincount(kernel, minlength=count)
    middles = (np.cumsum(uses) - uses // 2 - 1)[kernel]
    return np.minimum(clarity / clarity[np.lexsort((clarity, kernel))][middles], 1)


def _least_squares(
    wide: np.ndarray, lengths: np.ndarray, batch: Sequence[Coded]
) -> tuple[np.ndarray, np.ndarray]:
    """Equations 3.2 and 3.3: down the gradient of the squared residual, as far as is best."""
    gradient, weights = np.zeros_like(wide), np.zeros(len(wide))
    for _, events, residual in batch:
        loops.gather(residual, gradient, _widened(events, wide, lengths))
        weights += np.bincount(events.kernel, events.amplitude**2, len(wide))
    change = (gradient / (weights + _TINY)[:, np.newaxis, np.newaxis]).astype(np.float32)
    curvature = _TINY
    for tape, events, _ in batch:
        effect = np.zeros_like(tape.values)
        loops.scatter(effect, change, _widened(events, wide, lengths))
        curvature += energy(effect * tape.present)
    return change * (float(np.sum(gradient * change)) / curvature), weights


def _centred(shape: np.ndarray, length: int, frame: int, crowded_pull: float) -> np.ndarray:
    """The window that holds the most energy, less a price for having it far from the middle."""
    power = np.square(shape, dtype=float).sum(axis=0)
    here = (len(power) - frame) // 2 + support(frame, length).start
    starts = here + np.arange(-(length // 2), length // 2 + 1)
    starts = starts[(starts >= 0) & (starts + length <= len(power))]
    running = np.zeros((3, len(power) + 1))
    np.cumsum(power * np.arange(len(power)) ** np.arange(3)[:, np.newaxis], 1, out=running[:, 1:])
    held, first, second = running[:, starts + length] - running[:, starts]
    middle = starts + (length - 1) / 2
    spread = (second - 2 * middle * first + middle**2 * held) / (held + 1e-9 * held.max() + _TINY)
    pull = _PULL + crowded_pull * (1 - held.max() / (running[0, -1] + _TINY))
    # The small price on moving keeps a steady oscillation, which has no middle, where it is.
    costs = pull * spread / length**2 + _MOVING * np.abs(starts - here) / length
    start = starts[(held / (held.max() + _TINY) - costs).argmax()]
    return shape[:, start : start + length]
