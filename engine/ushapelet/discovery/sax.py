"""SAX words of windows (section 2.2), two bits to a symbol."""

from typing import NamedTuple

import numpy as np

from ushapelet.compiling import loop
from ushapelet.distance.packing import INVERSE_NORM, Pack
from ushapelet.distance.vectors import LANES
from ushapelet.runs import spans

MOST_SYMBOLS = 16
# With 0, this divides a standard normal into four equally likely parts.
BREAKPOINT = 0.6744897501960817


class Words(NamedTuple):
    """Candidates in order of series and start, with their words."""

    series: np.ndarray
    start: np.ndarray
    word: np.ndarray


def symbol_count(length: int) -> int:
    return min(MOST_SYMBOLS, length)


def spell(word: int, length: int) -> str:
    """A word as letters, from "a" (low) to "d" (high)."""
    return "".join("abcd"[int(word) >> 2 * k & 3] for k in range(symbol_count(length)))


def sax_words(pack: Pack) -> Words:
    windows = pack.windows.ravel()
    pieces = np.lexsort((pack.start.ravel(), pack.series.ravel()))
    pieces = pieces[windows[pieces] > 0]
    counts = windows[pieces]
    words = np.zeros(counts.sum(), np.uint32)
    scratch = np.empty((3, counts.max(initial=0) + pack.length + 2))
    _encode(pack, pieces, symbol_count(pack.length), scratch, words)
    starts = spans(pack.start.ravel()[pieces], counts)
    return Words(np.repeat(pack.series.ravel()[pieces], counts), starts, words)


@loop
def _encode(
    pack: Pack, pieces: np.ndarray, symbols: int, scratch: np.ndarray, words: np.ndarray
) -> None:
    """A segment's mean comes from running sums; a sample on its border counts in proportion."""
    length, done = pack.length, 0
    sums, shares, steps = scratch[0], scratch[1], scratch[2]
    for piece in pieces:
        group, lane = piece // LANES, piece % LANES
        count = pack.windows[group, lane]
        values, terms = pack.values[pack.value_rows[group] :], pack.terms[pack.term_rows[group] :]
        sums[0] = 0.0
        for k in range(count + length):
            sums[k + 1] = sums[k] + values[k, lane]
        for row in range(count):
            shares[row] = (sums[row + length] - sums[row]) / symbols
            steps[row] = BREAKPOINT * np.sqrt(length) / (symbols * terms[row, INVERSE_NORM, lane])
        encoded = words[done:]
        for symbol in range(symbols):
            begin, end = symbol * length / symbols, (symbol + 1) * length / symbols
            before, before_next = sums[int(begin) :], sums[int(begin) + 1 :]
            upto, upto_next = sums[int(end) :], sums[int(end) + 1 :]
            begin, end = begin - int(begin), end - int(end)
            for row in range(count):
                excess = upto[row] + end * (upto_next[row] - upto[row]) - shares[row]
                excess -= before[row] + begin * (before_next[row] - before[row])
                letter = int(excess >= -steps[row]) + int(excess >= 0) + int(excess >= steps[row])
                encoded[row] |= letter << 2 * symbol
        done += count
