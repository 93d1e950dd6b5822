"""Shift-invariant methods beside those that take each sliding window as it comes."""

from functools import partial

import panel as pn

from ushapelet_app.plots.kernels.waveforms import methods_plot
from ushapelet_app.state.kernels import Kernels
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.painter import Painter

# Each card's title, and what it says of the user's data and of the demonstration.
_WORDS = {
    "invariant": (
        "Shift-invariant",
        "A waveform counts as one, wherever it lies.",
        "Clustering returns the plateau, the rise and the fall.",
    ),
    "sliding": (
        "Sliding windows",
        "Each shift of a waveform counts as another, so they blur into sine waves or mixtures.",
        "From the same recording, k-means returns sine waves, which are nowhere in it.",
    ),
}
_EMPTY = {
    "invariant": "Compare runs every method on your data, with up to five kernels each.",
    "sliding": "The demonstration joins 90 cylinders, bells and funnels into one recording, and "
    "asks each method for three kernels.",
}


class Methods(pn.viewable.Viewer):
    def __init__(self, kernels: Kernels, painter: Painter) -> None:
        super().__init__()
        self._kernels = kernels
        compare = button("Compare on my data", kernels.compare, "outlined")
        demonstrate = button("Demonstration", kernels.demonstrate, "outlined")
        self._cards = {
            "invariant": PlotCard("invariant", compare, demonstrate),
            "sliding": PlotCard("sliding"),
        }
        self._layout = stack(*self._cards.values())
        causes = kernels.param.comparison, kernels.comparing.param.status, kernels.param.channel
        for kind in self._cards:
            painter.follow(partial(self._draw, kind), *causes, rest=0.6)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _draw(self, kind: str) -> None:
        card, job, comparison = self._cards[kind], self._kernels.comparing, self._kernels.comparison
        (title, usual, lesson), methods = _WORDS[kind], getattr(comparison, kind, {})
        demonstration = bool(comparison and comparison.demonstration)
        card.explain(
            title, lesson if demonstration else usual, "on cylinder, bell, funnel" * demonstration
        )
        if job.error or not methods:
            card.hint(job.error or ("Learning…" if job.active else _EMPTY[kind]))
            return
        channel = 0 if demonstration else self._kernels.channel
        card.draw(
            methods_plot(methods, channel),
            [(name, kernels.shape) for name, kernels in methods.items()],
        )
