"""The encoding step: a tape as events, and what they leave unexplained."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import fft

from ushapelet.distance.vectors import LANES, aligned
from ushapelet.kernels import loops
from ushapelet.kernels.loops import BLOCK, GROUP, Codebook, Events, Scratch
from ushapelet.kernels.tape import Tape, energy


class Rules(NamedTuple):
    """How a method encodes; see `Codebook`."""

    flip: float
    spacing: float
    reviews: int


RULES = {
    "spherical": Rules(flip=1.0, spacing=0.75, reviews=0),
    "sparse": Rules(flip=-1.0, spacing=0.0, reviews=1),
    "nmf": Rules(flip=1.0, spacing=0.0, reviews=2),
}
STRETCH = 4096


class Coded(NamedTuple):
    """A tape's events. The residual is 0 where there is no data."""

    tape: Tape
    events: Events
    residual: np.ndarray


def support(frame: int, length: int) -> slice:
    """Where in its frame an atom lies."""
    return slice((frame - length) // 2, (frame - length) // 2 + length)


def framed(shapes: Iterable[np.ndarray], frame: int) -> np.ndarray:
    """(channel, length) shapes as unit-norm atoms. An empty one becomes an impulse."""
    shapes = list(shapes)
    atoms = np.zeros((len(shapes), len(shapes[0]), frame), np.float32)
    for atom, shape in zip(atoms, shapes, strict=True):
        atom[:, support(frame, shape.shape[1])] = shape / (np.linalg.norm(shape) or 1)
        if not shape.any():
            atom[0, (frame - 1) // 2] = 1
    return atoms


def grouped(atoms: np.ndarray) -> np.ndarray:
    return np.concatenate([atoms, np.zeros((-len(atoms) % GROUP, *atoms.shape[1:]), np.float32)])


def codebook(atoms: np.ndarray, lengths: np.ndarray, threshold: float, rules: Rules) -> Codebook:
    count, _, frame = atoms.shape
    size = fft.next_fast_len(2 * frame - 1, real=True)
    spectra = fft.rfft(atoms, size)
    circular = fft.irfft(np.einsum("kcf,jcf->kjf", spectra, spectra.conj()), size)
    overlaps = np.zeros((count, count, 2 * frame - 1 + 2 * BLOCK), np.float32)
    overlaps[:, :, BLOCK : BLOCK + frame - 1] = circular[:, :, size - frame + 1 :]
    overlaps[:, :, BLOCK + frame - 1 : -BLOCK] = circular[:, :, :frame]
    return Codebook(grouped(atoms), lengths, overlaps, float(threshold), *rules)


def encode_tape(shared: tuple[Codebook, np.ndarray], tape: Tape) -> Coded:
    """Pursue a tape, less a background level for each channel."""
    book, background = shared
    residual = tape.values - background.astype(np.float32)[:, np.newaxis] * tape.present
    blocks = max(STRETCH, 12 * book.atoms.shape[2]) // BLOCK
    peaks = aligned(blocks * BLOCK)
    work = Scratch(
        correlations=aligned((len(book.atoms), blocks * BLOCK + LANES)),
        peaks=peaks,
        peak_bits=peaks.view(np.int32),
        tops=np.empty(blocks, np.int32),
        free=aligned(blocks * BLOCK),
    )
    room = 2 * len(tape.free)
    events = Events(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.float32))
    count = loops.pursue(residual, tape.free.copy(), book, work, events)
    residual *= tape.present
    return Coded(tape, Events(*(column[:count].copy() for column in events)), residual)


class Tally(NamedTuple):
    """Sums over tapes: each kernel's events and what they account for, and two energies."""

    uses: np.ndarray
    credit: np.ndarray
    residual: float
    variation: float

    @classmethod
    def of(cls, coded: Coded, atoms: np.ndarray) -> "Tally":
        tape, events, residual = coded
        # x² - r² = (x - r)(x + r), and x - r is the sum of the events.
        sums = np.zeros_like(atoms)
        loops.gather(tape.values + residual, sums, events)
        return cls(
            np.bincount(events.kernel, minlength=len(atoms)),
            np.einsum("kcs,kcs->k", sums, atoms).astype(float),
            energy(tape.fold(residual)),
            tape.variation,
        )

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(self, other, strict=True)))  # type: ignore[operator]

    @property
    def shares(self) -> np.ndarray:
        """Each kernel's share of the variance. They add up to what all explain together."""
        credit = np.maximum(self.credit, 0)
        explained = max(1 - self.residual / self.variation, 0) if self.variation > 0 else 0
        return explained * credit / (credit.sum() or 1)
