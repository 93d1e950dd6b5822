"""The compiled loops: correlation, matching pursuit, and sums over events.

Signals are (channel, sample) and atoms (kernel, channel, frame), both float32. An event's place
is the sample at which its frame begins.
"""

# mypy takes the typing context of an intrinsic for an argument.
# mypy: disable-error-code="call-arg, var-annotated"

from typing import Any, NamedTuple

import numpy as np

from ushapelet.compiling import inner_loop, loop
from ushapelet.distance import vectors as v
from ushapelet.distance.vectors import LANES

# Places are handled a block at a time, and atoms a group at a time.
BLOCK = 4 * LANES
GROUP = 4


class Events(NamedTuple):
    kernel: np.ndarray
    place: np.ndarray
    amplitude: np.ndarray


class Codebook(NamedTuple):
    """Atoms, and how they are to be pursued.

    atoms     padded with empty ones to whole groups
    lengths   of each real atom, which lies in the middle of its frame
    overlaps  [k, j, BLOCK + frame - 1 + lag]: atom k against atom j placed `lag` later
    flip      -1 where an amplitude may be negative, else 1
    spacing   the share of its length that a winner keeps clear on either side; 0 for none
    reviews   how often every event is taken back and chosen again
    """

    atoms: np.ndarray
    lengths: np.ndarray
    overlaps: np.ndarray
    threshold: float
    flip: float
    spacing: float
    reviews: int


class Scratch(NamedTuple):
    """A stretch's correlations, and the best at each place (also as bits) and in each block."""

    correlations: np.ndarray
    peaks: np.ndarray
    peak_bits: np.ndarray
    tops: np.ndarray
    free: np.ndarray


@loop
def correlate(
    signal: np.ndarray,
    first: int,
    blocks: int,
    atoms: np.ndarray,
    lengths: np.ndarray,
    out: np.ndarray,
) -> None:
    """Each atom against the signal, at `blocks` blocks of places from `first`."""
    count, channels, frame = atoms.shape
    size, row = channels * frame, out.shape[1]
    for k in range(0, count, GROUP):
        longest = 0
        for j in range(k, min(k + GROUP, len(lengths))):
            longest = max(longest, lengths[j])
        skip = (frame - longest) // 2
        for at in range(0, blocks * BLOCK, BLOCK):
            a = b = c = d = v.constant(0.0, 4)
            for channel in range(channels):
                source = channel * signal.shape[1] + first + at
                weights = k * size + channel * frame
                for s in range(skip, skip + longest):
                    x = v.load(signal, source + s, LANES, 4)
                    a = v.multiply_add(x, v.spread(atoms, weights + s, 0, 1), a)
                    b = v.multiply_add(x, v.spread(atoms, weights + size + s, 0, 1), b)
                    c = v.multiply_add(x, v.spread(atoms, weights + 2 * size + s, 0, 1), c)
                    d = v.multiply_add(x, v.spread(atoms, weights + 3 * size + s, 0, 1), d)
            v.store(out, k * row + at, LANES, a)
            v.store(out, (k + 1) * row + at, LANES, b)
            v.store(out, (k + 2) * row + at, LANES, c)
            v.store(out, (k + 3) * row + at, LANES, d)


@inner_loop
def _rank(work: Scratch, block: int, best: Any) -> None:
    at = block * BLOCK
    v.store(work.peaks, at, LANES, v.multiply(best, v.load(work.free, at, LANES, 4)))
    # Floats that are not negative order like their bits, whose maximum vectorises.
    top, bits = np.int32(0), work.peak_bits[at:]
    for i in range(BLOCK):
        top = max(top, bits[i])
    work.tops[block] = top


@inner_loop
def _subtract(
    book: Codebook, work: Scratch, blocks: int, kernel: int, place: int, amplitude: float
) -> None:
    """Bring the correlations up to date with an event, from the table of overlaps."""
    count, frame = len(book.lengths), book.atoms.shape[2]
    row, width = work.correlations.shape[1], book.overlaps.shape[2]
    reach = (frame + book.lengths[kernel] + 1) // 2
    reach = min(reach, frame - 1)
    factor, flip = v.constant(-amplitude, 1), v.constant(book.flip, 1)
    for block in range(max(place - reach, 0) // BLOCK, min((place + reach) // BLOCK + 1, blocks)):
        at, best = block * BLOCK, v.constant(0.0, 4)
        lag = kernel * count * width + BLOCK + frame - 1 + at - place
        for j in range(count):
            before = v.load(work.correlations, j * row + at, LANES, 4)
            after = v.multiply_add(v.load(book.overlaps, lag + j * width, LANES, 4), factor, before)
            v.store(work.correlations, j * row + at, LANES, after)
            best = v.maximum(v.maximum(best, after), v.multiply(after, flip))
        _rank(work, block, best)


@inner_loop
def _strongest(book: Codebook, work: Scratch, low: int, high: int) -> tuple[int, int, float]:
    """The best event in a range of blocks. Its amplitude is 0 if it is too weak."""
    block = low
    for other in range(low + 1, high):
        if work.tops[other] > work.tops[block]:
            block = other
    place = block * BLOCK
    while work.peak_bits[place] < work.tops[block]:
        place += 1
    if work.peaks[place] > book.threshold:
        for kernel in range(len(book.lengths)):
            found = work.correlations[kernel, place]
            if max(found, found * book.flip) >= work.peaks[place]:
                return kernel, place, found
    return 0, place, work.peaks[place] * np.float32(0)


@inner_loop
def _close(free: np.ndarray, place: int, radius: int) -> None:
    for at in range(max(place - radius + 1, 0), min(place + radius, len(free))):
        free[at] = 0


@inner_loop
def _pursue_stretch(book: Codebook, work: Scratch, blocks: int, events: Events, first: int) -> int:
    count, half = first, book.atoms.shape[2] // 2
    limit = min(first + blocks * BLOCK, len(events.place))
    for review in range(book.reviews + 1):
        # A review goes through the events so far. After them come new ones, strongest first.
        slot = first if review else count
        while slot < limit:
            low, high = 0, blocks
            if slot < count:
                place = events.place[slot]
                _subtract(book, work, blocks, events.kernel[slot], place, -events.amplitude[slot])
                low, high = max(place - half, 0) // BLOCK, min((place + half) // BLOCK + 1, blocks)
            kernel, place, amplitude = _strongest(book, work, low, high)
            if amplitude == 0 and slot >= count:
                break
            _close(work.free, place, int(book.spacing * book.lengths[kernel]))
            _subtract(book, work, blocks, kernel, place, amplitude)
            events.kernel[slot], events.place[slot] = kernel, place
            events.amplitude[slot] = amplitude
            slot += 1
        count = slot
    return count


@inner_loop
def _add(signal: np.ndarray, atom: np.ndarray, place: int, amplitude: float) -> None:
    for channel in range(len(signal)):
        target, source = signal[channel, place:], atom[channel]
        for s in range(len(source)):
            target[s] += amplitude * source[s]


@loop
def pursue(
    residual: np.ndarray, free: np.ndarray, book: Codebook, work: Scratch, events: Events
) -> int:
    """Matching pursuit at the places that are `free`. Returns the number of events.

    A stretch that fits the cache is pursued to the end, and its last events, which could not see
    what follows, are left for the next stretch.
    """
    frame, total = book.atoms.shape[2], 0
    row, flip = work.correlations.shape[1], v.constant(book.flip, 1)
    start = 0
    while start < len(free):
        blocks = min(len(work.tops), (len(free) - start) // BLOCK)
        last = start + blocks * BLOCK == len(free)
        settled = blocks * BLOCK if last else (blocks - 2 * frame // BLOCK - 1) * BLOCK
        correlate(residual, start, blocks, book.atoms, book.lengths, work.correlations)
        for block in range(blocks):
            at, best = block * BLOCK, v.constant(0.0, 4)
            v.store(work.free, at, LANES, v.load(free, start + at, LANES, 4))
            for j in range(len(book.lengths)):
                found = v.load(work.correlations, j * row + at, LANES, 4)
                best = v.maximum(v.maximum(best, found), v.multiply(found, flip))
            _rank(work, block, best)
        for i in range(total, _pursue_stretch(book, work, blocks, events, total)):
            kernel, place, amplitude = events.kernel[i], events.place[i], events.amplitude[i]
            if amplitude != 0 and place < settled:
                _add(residual, book.atoms[kernel], start + place, -amplitude)
                _close(free, start + place, int(book.spacing * book.lengths[kernel]))
                events.kernel[total], events.place[total] = kernel, start + place
                events.amplitude[total] = amplitude
                total += 1
        start += settled
    return total


@loop
def scatter(signal: np.ndarray, atoms: np.ndarray, events: Events) -> None:
    """Add each event's atom to the signal."""
    for i in range(len(events.place)):
        _add(signal, atoms[events.kernel[i]], events.place[i], events.amplitude[i])


@loop
def gather(signal: np.ndarray, sums: np.ndarray, events: Events) -> None:
    """Add each event's window, times its amplitude, to its kernel's sum: `scatter` transposed."""
    for i in range(len(events.place)):
        place, amplitude = events.place[i], events.amplitude[i]
        for channel in range(len(signal)):
            target, source = sums[events.kernel[i], channel], signal[channel, place:]
            for s in range(len(target)):
                target[s] += amplitude * source[s]


@loop
def pool(correlations: np.ndarray, free: np.ndarray, flip: float, out: np.ndarray) -> None:
    """`out[atom, stretch]` becomes the atom's best correlation at a free place of the stretch."""
    size = len(free) // out.shape[1]
    for k in range(len(out)):
        for stretch in range(out.shape[1]):
            found, allowed = correlations[k, stretch * size :], free[stretch * size :]
            top = np.int32(0)
            for i in range(size):
                value = max(found[i], found[i] * np.float32(flip)) * allowed[i]
                top = max(top, np.float32(value).view(np.int32))
            out[k, stretch] = np.int32(top).view(np.float32)
