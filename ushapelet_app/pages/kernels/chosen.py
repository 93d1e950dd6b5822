"""The chosen kernel: close up, and as a u-shapelet."""

import panel as pn

from ushapelet.kernels.spectra import Spectrum, describe_period, spectrum
from ushapelet_app.pages import wording
from ushapelet_app.plots.kernels.waveforms import FrequencyAxis, aligned_plot, spectrum_plot
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.plots.orderline import orderline_plot
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.kernels import Kernels
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.painter import Painter


def waiting_hint(kernels: Kernels, job: Job, what: str) -> str:
    if job.error or kernels.result:
        return job.error or "Working…"
    when = "when learning ends or is paused" if kernels.job.active else "once kernels are learned"
    return f"{what} will show here {when}."


class Chosen(pn.viewable.Viewer):
    def __init__(self, kernels: Kernels, painter: Painter) -> None:
        super().__init__()
        self._kernels = kernels
        self._aligned, self._spectrum = PlotCard("aligned", share=1.3), PlotCard("spectrum")
        self._layout = stack(self._aligned, self._spectrum)
        state, errors = kernels.param, kernels.aligning.param.error
        causes = state.occurrences, state.chosen, state.channel, kernels.job.param.status, errors
        painter.follow(self._draw_aligned, *causes)
        painter.follow(self._draw_spectrum, state.dictionary, state.chosen, rest=0.5)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _draw_aligned(self) -> None:
        kernels, card, number = self._kernels, self._aligned, self._kernels.chosen
        if kernels.occurrences is None:
            card.explain("Occurrences, aligned")
            what = "The stretches in which a kernel occurs"
            card.hint(waiting_hint(kernels, kernels.aligning, what))
            return
        data, kernel = kernels.data, kernels.result.kernels[number]
        windows = kernels.occurrences[number]
        grey = (
            f"In grey, {len(windows)} of its clearest occurrences, brought to its level and size."
        )
        card.explain(
            f"Kernel {number + 1}",
            grey if len(windows) else "It is too rare to be shown among its occurrences.",
            f"in {data.channels[kernels.channel]}" * (len(data.channels) > 1),
        )
        plot = aligned_plot(data, kernel, number, windows, kernels.channel)
        card.draw(plot, (kernels.result, len(kernel)))

    def _draw_spectrum(self) -> None:
        kernels, card, number = self._kernels, self._spectrum, self._kernels.chosen
        if kernels.snapshot is None:
            card.explain("Power spectrum")
            card.hint("The frequencies in the chosen kernel will show here.")
            return
        _show_spectrum(card, kernels, kernels.snapshot.dictionary.spectra[number], number)


def _show_spectrum(card: PlotCard, kernels: Kernels, found: Spectrum, kernel: int | None) -> None:
    """Of a kernel or, with None, of the Search page's u-shapelet."""
    data, axis, palette = kernels.data, FrequencyAxis.of(kernels.data), SCREEN.palette
    if kernel is None:
        assert kernels.search.shown
        colour = palette.shapelet
        name = f"of the u-shapelet in {wording.place(data, kernels.search.shown)}"
    else:
        colour, name = palette.group(kernel), f"of kernel {kernel + 1}"
    facts = (
        f"Centre {axis.describe(found.centre)} (period {describe_period(found.centre, data.time)})"
        f", bandwidth {axis.describe(found.bandwidth)}."
    )
    card.explain("Power spectrum", facts, name)
    card.draw(spectrum_plot(data, found, colour), data)


class Shapelets(pn.viewable.Viewer):
    def __init__(self, kernels: Kernels, painter: Painter) -> None:
        super().__init__()
        self._kernels = kernels
        self._start = button(
            "Start kernels from the u-shapelets", kernels.start_from_shapelets, "outlined"
        )
        self._orderline = PlotCard("kernel-orderline", share=1.2)
        self._spectrum = PlotCard("shapelet-spectrum", self._start)
        self._layout = stack(self._orderline, self._spectrum)
        statuses = kernels.scoring.param.status, kernels.job.param.status
        painter.follow(self._draw_orderline, kernels.param.scored, *statuses)
        painter.follow(
            self._draw_spectrum, kernels.search.param.shown, kernels.search.param.ranking
        )

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _draw_orderline(self) -> None:
        kernels, card, scored = self._kernels, self._orderline, self._kernels.scored
        if kernels.scoring.active and scored:
            return
        if scored is None or kernels.scoring.error:
            card.explain("A kernel as a u-shapelet")
            what = "How well the chosen kernel divides your series"
            card.hint(waiting_hint(kernels, kernels.scoring, what))
            return
        verdict = f"Gap {scored.gap:.2f}" if scored.cut else "No cut is balanced"
        if scored.cut and scored.gap <= 0:
            verdict += ", so it does not set any series apart"
        if best := kernels.search.ranking[:1]:
            verdict += f"; the best u-shapelet has {best[0].gap:.2f}"
        explanation = f"{verdict}. Each dot is a series, at its distance from the kernel."
        card.explain(f"Kernel {kernels.chosen + 1}", explanation, "as a u-shapelet")
        card.draw(orderline_plot(kernels.data, scored), kernels.data)

    def _draw_spectrum(self) -> None:
        kernels, shown = self._kernels, self._kernels.search.shown
        self._start.visible = bool(kernels.search.ranking)
        if shown is None:
            self._spectrum.explain("A u-shapelet's spectrum")
            self._spectrum.hint(
                "Find u-shapelets on the Search page. You can then see their frequencies here, "
                "and start kernels from them."
            )
            return
        _show_spectrum(self._spectrum, kernels, spectrum(shown.values, kernels.data.time), None)
