"""All the kernels beside their spectra, on labelled axes."""

import panel as pn

from ushapelet_app.plots.kernels.waveforms import kernels_plot, spectra_plot
from ushapelet_app.state.kernels import Kernels
from ushapelet_app.widgets.cards import PlotCard, row
from ushapelet_app.widgets.painter import Painter


class Overview(pn.viewable.Viewer):
    def __init__(self, kernels: Kernels, painter: Painter) -> None:
        super().__init__()
        self._kernels = kernels
        self._waveforms, self._spectra = PlotCard("all-kernels"), PlotCard("all-spectra")
        self._spectra.explain("Power spectra", "The frequencies in each kernel.")
        self._layout = row(self._waveforms, self._spectra)
        causes = [kernels.param[name] for name in ("snapshot", "result", "sort", "channel")]
        painter.follow(self._draw, *causes, rest=0.6)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _draw(self) -> None:
        kernels, data = self._kernels, self._kernels.data
        where = f"in {data.channels[kernels.channel]}" * (len(data.channels) > 1)
        self._waveforms.explain("Waveforms", "In the order of the gallery.", where)
        if kernels.snapshot is None:
            self._waveforms.hint("The kernels will show here, on one time axis.")
            self._spectra.hint("Their spectra will show here, on one frequency axis.")
            return
        dictionary, order = kernels.snapshot.dictionary, kernels.order
        subject = data, order, dictionary.lengths.max()
        self._waveforms.draw(kernels_plot(data, dictionary, order, kernels.channel), subject)
        self._spectra.draw(spectra_plot(data, dictionary, order), subject)
