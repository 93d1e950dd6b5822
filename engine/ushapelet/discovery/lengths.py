"""Which window lengths a search tries."""

from collections.abc import Sequence

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.timebase import to_samples

Length = int | str | Sequence[int | str] | None

FEWEST_SERIES = 4
SHORTEST_WINDOW = 3
_RUNG_RATIO = 1.5
_MOST_RUNGS = 10
_LONGEST_RUNG = 1024


def require_series(data: Dataset) -> None:
    if len(data) >= FEWEST_SERIES:
        return
    remedy = "Cut the recording into series first." if len(data) == 1 else "Load more series."
    raise InputError(
        f"There {'is only 1' if len(data) == 1 else f'are only {len(data)}'} series, and it takes "
        f"at least {FEWEST_SERIES} to tell kinds apart. {remedy}"
    )


def requested_lengths(length: Length, data: Dataset) -> tuple[int, ...]:
    """The lengths that the user gave, in samples; empty if the search is to choose."""
    if length is None:
        return ()
    several = isinstance(length, Sequence | np.ndarray) and not isinstance(length, str)
    given: Sequence[int | str] = length if several else [length]  # type: ignore[assignment,list-item]
    lengths = sorted({to_samples(one, data.time) for one in given})
    if not lengths or lengths[0] < SHORTEST_WINDOW:
        raise InputError(
            f"A length of {lengths[0] if lengths else 0} samples is too short to have a shape. "
            f"Use {SHORTEST_WINDOW} or more, or leave the length out to have it chosen."
        )
    require_room(lengths[-1], data.lengths, "samples")
    return tuple(lengths)


def require_room(length: int, sizes: np.ndarray, measure: str) -> None:
    """Refuse a length that too few of the series, with these sizes, can hold."""
    room = int(np.sort(sizes)[-FEWEST_SERIES])
    if length > room:
        remedy = f"Use a length of {room} or less." if room >= SHORTEST_WINDOW else ""
        raise InputError(
            f"A length of {length} is too long: fewer than {FEWEST_SERIES} series have that many "
            f"{measure}. {remedy or 'Load longer series, or fill their gaps.'}"
        )


def ladder(unbroken: np.ndarray) -> tuple[int, ...]:
    """Lengths half as long again as the last, for series with these longest unbroken stretches.

    They run from a twenty-fifth of the usual series to three fifths of it, and fit nine series in
    ten. In shorter windows than 8 samples, chance matches are too close to tell from true ones.
    """
    usable = np.sort(unbroken[unbroken >= SHORTEST_WINDOW])
    usual, fits = np.median(usable), usable[min(len(usable) // 10, len(usable) - FEWEST_SERIES)]
    shortest = min(np.clip(usual / 25, 8, 16), max(usual / 2, SHORTEST_WINDOW))
    longest = np.clip(min(0.6 * usual, fits), shortest, _LONGEST_RUNG)
    rungs = min(_MOST_RUNGS, 1 + round(np.log(longest / shortest) / np.log(_RUNG_RATIO)))
    lengths = np.minimum(np.geomspace(longest, shortest, rungs).round(), usable[-FEWEST_SERIES])
    return tuple(sorted({int(length) for length in lengths}))
