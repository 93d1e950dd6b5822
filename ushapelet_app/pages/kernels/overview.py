"""All the kernels beside their spectra, on labelled axes."""

import panel as pn

from ushapelet_app.plots.kernels.waveforms import kernels_plot, spectra_plot
from ushapelet_app.state.kernels import Kernels
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.layout import row
from ushapelet_app.widgets.painter import Painter


class Overview(pn.viewable.Viewer):
    def __init__(self, kernels: Kernels, painter: Painter) -> None:
        super().__init__()
        self._kernels = kernels
        self._waveforms, self._spectra = PlotCard("all-kernels"), PlotCard("all-spectra")
        self._spectra.explain("Power spectra", "The frequencies in each kernel.")
        self._layout = row(self._waveforms, self._spectra)
        causes = [kernels.param[name] for name in ("dictionary", "result", "sort")]
        painter.follow(self._draw_waveforms, *causes, kernels.param.channel, rest=0.6)
        painter.follow(self._draw_spectra, *causes, rest=0.6)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    @property
    def _subject(self) -> object:
        kernels = self._kernels
        return kernels.data, kernels.order, kernels.dictionary.lengths.max()

    def _draw_waveforms(self) -> None:
        kernels, data = self._kernels, self._kernels.data
        where = f"in {data.channels[kernels.channel]}" * (len(data.channels) > 1)
        self._waveforms.explain("Waveforms", "In the order of the gallery.", where)
        if kernels.dictionary is None:
            self._waveforms.hint("The kernels will show here, on one time axis.")
        else:
            plot = kernels_plot(data, kernels.dictionary, kernels.order, kernels.channel)
            self._waveforms.draw(plot, self._subject)

    def _draw_spectra(self) -> None:
        kernels = self._kernels
        if kernels.dictionary is None:
            self._spectra.hint("Their spectra will show here, on one frequency axis.")
        else:
            plot = spectra_plot(kernels.data, kernels.dictionary, kernels.order)
            self._spectra.draw(plot, self._subject)
