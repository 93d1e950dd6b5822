"""How the best gap changed while a search ran."""

from collections.abc import Sequence

import holoviews as hv
import numpy as np

from ushapelet_app.plots.look import SCREEN, Look


def progress_plot(
    history: Sequence[tuple[float, float, int]], now: float, look: Look = SCREEN
) -> hv.Overlay:
    """`history` has the (seconds, gap, length) of each u-shapelet that has been the best."""
    seconds, gaps, lengths = np.array(history, dtype=float).T
    steps = np.repeat([0, *seconds, max(now, seconds[-1])], 2)[1:-1], np.repeat([0, *gaps], 2)
    tooltips = [("Gap", "@y{0.000}"), ("Length", "@length{0}"), ("After", "@x{0.00} s")]
    layers = [
        look.line(*steps, look.palette.near, width=2),
        look.dots({"x": seconds, "y": gaps, "length": lengths}, look.palette.near, 7, 1, tooltips),
    ]
    return look.figure(layers, "Search time (s)", "Gap of the best", padding=0.06)
