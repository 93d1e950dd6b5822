"""The most promising of any number of screened candidates, in fixed memory."""

import numpy as np

from ushapelet.compiling import loop
from ushapelet.discovery.screening import Scored

_SLOTS = 1 << 14
_TOP = 64


class Shortlist:
    """The top gaps, which are mostly one shape shifted, and the peak of each stretch."""

    def __init__(self, length: int) -> None:
        self._stretch = max(1, length // 2)
        self._peaks = Scored(*(np.zeros(_SLOTS, kind) for kind in (np.int64, np.int64, np.float32)))
        self.top = Scored.join([])

    def add(self, scored: Scored) -> None:
        _keep_peaks(scored, self._stretch, self._peaks)
        floor = self.top.gap[-1] if len(self.top.gap) == _TOP else np.finfo(np.float32).tiny
        contending = scored.gap >= floor
        if contending.any():
            self.top = Scored.join([self.top, scored.take(contending)]).best(_TOP)

    def peaks(self, count: int = _SLOTS) -> Scored:
        """The best candidates of separate stretches, best first."""
        return self._peaks.take(self._peaks.gap > 0).best(count)


@loop
def _keep_peaks(scored: Scored, stretch: int, peaks: Scored) -> None:
    """Stretches that hash to one slot compete for it."""
    for k in range(len(scored.gap)):
        series, start = scored.series[k], scored.start[k]
        slot = (series * 10_125 + start // stretch) & (_SLOTS - 1)
        if scored.gap[k] > peaks.gap[slot]:
            peaks.series[slot], peaks.start[slot], peaks.gap[slot] = series, start, scored.gap[k]
