"""A tile for each kernel, and the objective."""

from pathlib import Path
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
import param
from markupsafe import Markup
from panel.custom import JSComponent

from ushapelet_app.plots.kernels.waveforms import (
    FrequencyAxis,
    decibels,
    objective_note,
    objective_plot,
)
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.plots.thinning import outline
from ushapelet_app.state.kernels import Kernels
from ushapelet_app.widgets.cards import Card, PlotCard
from ushapelet_app.widgets.fields import SELECT
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.painter import Painter

_CSS = (Path(__file__).parents[2] / "assets" / "kernels.css").read_text()
_CHANNELS = 6
_TILE = Markup(
    '<div class="tile {state}" style="--own: {colour}">'
    '<button data-action="choose" data-kernel="{kernel}" aria-label="Kernel {number}" '
    'aria-pressed="{pressed}"><span class="name"><b>{number}</b> {centre}</span>'
    '<svg class="wave" viewBox="0 -4 200 108" preserveAspectRatio="none">{waves}</svg>'
    '<svg class="power" viewBox="0 0 200 100" preserveAspectRatio="none">'
    '<polygon points="0,100 {power} 200,100"/></svg>'
    '<span class="facts" title="Events, and share of the variance">'
    "{uses:,} uses · {share:.1%}</span></button>"
    '<input type="checkbox" data-action="switch" data-kernel="{kernel}" {checked} '
    'aria-label="Use kernel {number}" title="Use in the reconstruction"></div>'
)


class Tiles(JSComponent):
    """Markup whose controls report (action, kernel). One plot for each would be far too slow."""

    markup = param.String()
    _stylesheets = [_CSS]  # noqa: RUF012 - Panel's own attribute
    _esm = """
    export function render({ model }) {
        const grid = document.createElement("div")
        grid.className = "tiles"
        const draw = () => {
            const focus = grid.getRootNode().activeElement?.ariaLabel
            grid.innerHTML = model.markup
            if (focus) grid.querySelector(`[aria-label="${focus}"]`)?.focus({preventScroll: true})
        }
        grid.addEventListener("click", event => {
            const control = event.target.closest("[data-action]")
            if (control) model.send_msg([control.dataset.action, Number(control.dataset.kernel)])
        })
        model.on("markup", draw)
        draw()
        return grid
    }"""

    def __init__(self, kernels: Kernels, **params: Any) -> None:
        super().__init__(**params)
        self._kernels = kernels

    def _handle_msg(self, message: list[Any]) -> None:
        (action, kernel), kernels = message, self._kernels
        if kernels.snapshot and kernel in range(len(kernels.snapshot.kernels)):
            if action == "switch":
                kernels.switch(kernel)
            else:
                kernels.chosen = kernel


class Gallery(pn.viewable.Viewer):
    def __init__(self, kernels: Kernels, painter: Painter) -> None:
        super().__init__()
        self._kernels = kernels
        self._tiles = Tiles(kernels, sizing_mode="stretch_both", margin=0)
        sort = pmui.Select.from_param(kernels.param.sort, width=120, **SELECT)
        self._card = Card("gallery", self._tiles, sort, share=2.4)
        self._card.explain("Kernels", "Each over its spectrum. Click one.")
        self._objective = PlotCard("objective")
        self._layout = stack(self._card, self._objective, styles={"flex": "1 1 0"})
        causes = [
            kernels.param[n] for n in ("dictionary", "result", "chosen", "off", "sort", "channel")
        ]
        painter.follow(self._draw_tiles, *causes, rest=0.15)
        painter.follow(self._draw_objective, kernels.param.dictionary, rest=0.5)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _draw_tiles(self) -> None:
        if self._kernels.snapshot is None:
            self._card.hint("Press Learn kernels, and watch them take shape here.")
            return
        self._tiles.markup = "".join(map(self._tile, self._kernels.order))
        self._card.hint()

    def _draw_objective(self) -> None:
        snapshot, meaning = (
            self._kernels.snapshot,
            "what is unexplained, plus a price for each event",
        )
        self._objective.explain("Objective", objective_note(snapshot) if snapshot else "", meaning)
        if snapshot and len(snapshot.objective) > 1:
            self._objective.draw(objective_plot(snapshot), self._kernels.data)
        else:
            self._objective.hint("Learning ends when this levels off.")

    def _tile(self, kernel: int) -> str:
        kernels, snapshot = self._kernels, self._kernels.snapshot
        values, spectrum = snapshot.kernels[kernel], snapshot.dictionary.spectra[kernel]
        scales = snapshot.dictionary.scales
        shape = values.reshape(len(values), -1) / (scales / scales.max())
        shape = np.roll(shape, -kernels.channel, axis=1)[:, :_CHANNELS]  # the others are fainter
        shape = (shape - shape.min()) / (np.ptp(shape) or 1)
        waves = Markup("").join(
            Markup('<polyline points="{}"/>').format(_points(kept, channel[kept]))
            for channel in shape.T
            for kept in [outline(channel, 320)]
        )
        frequencies, level = decibels(spectrum, 40)
        return _TILE.format(
            kernel=kernel,
            number=kernel + 1,
            state="off" if kernel in kernels.off else "",
            checked="" if kernel in kernels.off else "checked",
            pressed=str(kernel == kernels.chosen).lower(),
            colour=SCREEN.palette.group(kernel),
            centre=FrequencyAxis.of(kernels.data).name(spectrum.centre),
            waves=waves,
            power=_points(np.log(frequencies), 10 ** (level / 20)),
            uses=snapshot.uses[kernel],
            share=snapshot.shares[kernel],
        )


def _points(x: np.ndarray, y: np.ndarray) -> str:
    """For a box of 200 by 100, from any x and a y of 0 to 1."""
    x = 200 * (x - x[0]) / (x[-1] - x[0] or 1)
    return " ".join(f"{a:.1f},{b:.0f}" for a, b in zip(x, 100 - 100 * y, strict=True))
