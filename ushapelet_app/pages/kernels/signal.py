"""The signal beside its events, and both versions of it to listen to."""

import io

import numpy as np
import panel as pn
import panel_material_ui as pmui
import param
from bokeh.models import BoxZoomTool, PanTool, WheelZoomTool
from markupsafe import Markup

from ushapelet.kernels.plan import is_audio
from ushapelet_app.pages.kernels.chosen import waiting_hint
from ushapelet_app.plots.axes import TimeAxis, shorten
from ushapelet_app.plots.kernels.timeline import timeline_plot
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.state.kernels import Kernels
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.fields import COMPACT, SELECT, offer_channels
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.players import players
from ushapelet_app.widgets.text import Text, swatch
from ushapelet_app.work.kernel_views import Excerpt

_HEARD_SAMPLES = 500_000
_WORTH_A_CLOSE_UP = 20  # kernel lengths
_LINE = Markup('<span style="color: {}">━</span> {}')


class Signal(pn.viewable.Viewer):
    window = param.Parameter(doc="The samples of the excerpt that are zoomed in on; None for all")

    def __init__(self, kernels: Kernels, painter: Painter) -> None:
        super().__init__()
        self._kernels, self._subject = kernels, ()
        self._channel = pmui.Select(label="Channel", width=150, **SELECT)
        self._pager = pmui.Pagination(count=1, sibling_count=0, color="primary", **COMPACT)
        self._close = pmui.Switch(label="Close-up", color="primary", **COMPACT)
        controls = self._close, self._channel, self._pager
        self._card = PlotCard("timeline", *controls, on_pick=self._pick, on_zoom=self._zoom)
        self._players = Text(css_classes=["players"])
        self._card.layout.append(self._players)
        self._offer()
        kernels.param.watch(self._offer, "data")
        self._channel.param.watch(lambda e: setattr(kernels, "channel", e.new or 0), "value")
        self._pager.param.watch(lambda e: setattr(kernels, "part", e.new or 0), "value")
        heard = kernels.param.excerpt, kernels.param.channel, self.param.window
        seen = kernels.param.chosen, kernels.param.sort, self._close.param.value
        jobs = kernels.job.param.status, kernels.encoding.param.error
        painter.follow(self._draw, *heard, *seen, *jobs, rest=0.1)
        painter.follow(self._play, *heard, delay=0.3)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._card.layout

    def _offer(self, *_: object) -> None:
        count = len(self._kernels.parts.size)
        offer_channels(self._channel, self._kernels.data)
        self._pager.param.update(count=count, value=0, visible=count > 1)

    def _pick(self, kernel: int) -> None:
        if self._kernels.result:
            self._kernels.chosen = kernel

    def _zoom(self, low: float, high: float) -> None:
        if excerpt := self._kernels.excerpt:
            axis, size = TimeAxis.of(self._kernels.data), len(excerpt.values)
            times = axis.at(excerpt.series, excerpt.first + np.arange(size))
            first, end = np.searchsorted(times, [low, high]).tolist()
            self.window = max(first - 1, 0), min(end + 1, size)

    def _draw(self) -> None:
        kernels, excerpt, data = self._kernels, self._kernels.excerpt, self._kernels.data
        if excerpt is None:
            self._close.visible = False
            self._card.explain("The signal and its events")
            what = "The signal, its reconstruction, and when each kernel occurs"
            self._card.hint(waiting_hint(kernels, kernels.encoding, what))
            return
        shortest = int(excerpt.dictionary.lengths.min())
        self._close.visible = len(excerpt.values) > _WORTH_A_CLOSE_UP * shortest
        close = self._close.visible and self._close.value
        extent = excerpt.close_up(kernels.chosen) if close else None
        # These set the ticks, which a live plot cannot change.
        subject = kernels.result, excerpt.part, kernels.channel, kernels.order, extent
        if subject != self._subject:
            self._subject, self.window = subject, extent  # type: ignore[assignment]
        palette, off = SCREEN.palette, len(excerpt.off)
        legend = Markup("{} {} {} {}").format(
            _LINE.format(palette.far, "Signal,"),
            _LINE.format(palette.near, f"reconstruction{f' with {off} switched off' * bool(off)},"),
            swatch(palette.group(kernels.chosen), f"kernel {kernels.chosen + 1} shaded."),
            "A dot is an event, one use of a kernel: click it. Drag to zoom.",
        )
        name = f"in {'series ' * (len(data) > 1)}{shorten(data.ids[excerpt.series], 30)}"
        if len(excerpt.values) < data.lengths[excerpt.series]:
            name += " (a part)"
        self._card.explain("The signal and its events", legend, name)
        plot = timeline_plot(
            data,
            excerpt,
            kernels.order,
            kernels.chosen,
            kernels.channel,
            self.window,
            extent=extent,
        )
        self._card.draw(plot, subject)
        # The lanes keep their height.
        (pane,) = self._card.plot.layout.select(pn.pane.Bokeh)
        for tool in (BoxZoomTool, PanTool, WheelZoomTool):
            pane.object.set_select({"type": tool}, {"dimensions": "width"})

    def _play(self) -> None:
        data, excerpt = self._kernels.data, self._kernels.excerpt
        if excerpt is None or data.time is None or not is_audio(data):
            self._players.say("")
            return
        rate = round(data.time.rate)
        self._players.say(_players(excerpt, self._kernels.channel, self.window, rate))


def _players(excerpt: Excerpt, channel: int, window: tuple[int, int] | None, rate: int) -> Markup:
    """The start of the stretch on show, both versions at one volume."""
    import soundfile

    part = slice(*window or (None,))
    sounds = np.array(
        [a[part, channel][:_HEARD_SAMPLES] for a in (excerpt.values, excerpt.rebuilt)]
    )
    sounds = np.ma.filled(np.ma.masked_invalid(sounds) - np.ma.masked_invalid(sounds[0]).mean(), 0)
    files = {}
    for name, sound in zip(("Original", "Reconstruction"), sounds, strict=True):
        file = io.BytesIO()
        soundfile.write(file, 0.8 * sound / (np.abs(sounds).max() or 1), rate, format="WAV")
        files[name] = file.getvalue()
    return players(files)
