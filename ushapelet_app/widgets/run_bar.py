"""The strip above an analysis: its settings, Start, Pause and Stop, and how it is going."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from ushapelet_app.state.analysis import Analysis
from ushapelet_app.state.warmup import engine_ready
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.buttons import button, on_click
from ushapelet_app.widgets.fields import COMPACT, LABEL_ABOVE
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style import DIALOG, SURFACE
from ushapelet_app.widgets.text import Text, notice

_COMPILING = (
    "Waiting for the search code to be made ready for this computer. "
    "That takes some seconds the first time, and a moment from then on."
)
# In a narrow window the status takes a line of its own.
_WRAPPING = {"flex": "1 1 400px"}
_STALE = Markup('<span class="tag warning">Out of date</span>')
_WAIT = Markup("<b>A run takes about {}.</b> {}")
_NOTICED_SECONDS = 8
_SPANS = {
    **{f"{n} seconds": n for n in (10, 20, 30)},
    "a minute": 60,
    **{f"{n} minutes": 60 * n for n in (2, 3, 5, 10, 20, 30)},
    "an hour": 3600,
    **{f"{n} hours": 3600 * n for n in (2, 3, 5, 10)},
    "a day": 86_400,
}


def roughly(seconds: float) -> str:
    """A wait, in words no more exact than an estimate is; nothing for a few seconds."""
    if seconds < _NOTICED_SECONDS:
        return ""
    if (days := float(f"{seconds / 86_400:.1g}")) > 1:
        return f"{days:,.0f} days"
    return min(_SPANS, key=lambda words: abs(math.log(_SPANS[words] / seconds)))


def length_field(analysis: Analysis) -> pmui.TextInput:
    return pmui.TextInput.from_param(
        analysis.settings.param.length,
        placeholder="Automatic",
        width=120,
        sx=LABEL_ABOVE,
        **COMPACT,
    )


def next_page(workspace: Workspace, page: str) -> pmui.Button:
    return button(f"Next: {page}", lambda: setattr(workspace, "page", page))


class RunBar(pn.viewable.Viewer):
    """`describe` gives the status as a headline and a line of detail.

    `onward` is the way to the next page, which shows once a run has finished.
    """

    def __init__(
        self,
        analysis: Analysis,
        painter: Painter,
        start_label: str,
        describe: Callable[[], tuple[str, str]],
        fields: Sequence[Any],
        advanced: Sequence[str],
        onward: pmui.Button,
    ) -> None:
        super().__init__()
        self._analysis, self._describe, self._advanced = analysis, describe, advanced
        job, self._onward = analysis.job, onward
        place = {"margin": 0, "align": "center", "height": 36, "disable_elevation": True}
        self._start = pmui.Button(
            label=start_label, icon="play_arrow", color="primary", width=160, **place
        )
        self._pause = pmui.Button(variant="outlined", color="primary", width=80, **place)
        self._stop = pmui.Button(label="Stop", color="primary", width=70, **place)
        more = pmui.Button(label="Advanced", variant="text", color="primary", **place)
        on_click(self._start, analysis.start)
        on_click(self._pause, lambda: job.resume() if job.status == "paused" else job.pause())
        on_click(self._stop, job.stop)
        on_click(more, self._open_advanced)

        self._status = Text(align="center", css_classes=["status"], styles={"margin-left": "8px"})
        self._error = Text()
        self._progress = pmui.LinearProgress(
            variant="determinate",
            value=0,
            margin=0,
            sizing_mode="stretch_width",
            styles={
                "position": "absolute",
                "inset": "auto 0 0 8px",
                "max-width": "calc(100% - 16px)",
            },
            sx={"height": 3},
        )
        self._dialog: pmui.Dialog | None = None
        self._bar = row(
            *(self._start, self._pause, self._stop, *fields, more),
            row(
                self._status, onward, sizing_mode="stretch_width", align="center", styles=_WRAPPING
            ),
            self._progress,
            sizing_mode="stretch_width",
            styles=SURFACE | {"padding": "10px 14px", "min-height": "64px", "flex-wrap": "wrap"},
        )
        self._dialogs = pn.Column(margin=0, styles={"position": "absolute"})
        self._layout = stack(self._bar, self._error, self._dialogs, sizing_mode="stretch_width")
        self._draw_all()
        # A click is answered at once; only the stream of progress waits for its turn.
        job.param.watch(self._draw_all, ["status", "error"])
        causes = analysis.param.news, analysis.param.stale, analysis.param.expected
        painter.follow(self._draw_status, *causes, analysis.param.data, rest=0.2)
        settings = analysis.settings.param
        painter.when_idle(analysis.foresee, analysis.param.data, *(settings[n] for n in settings))

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    @pn.io.hold()
    def _draw_all(self, *_: object) -> None:
        job = self._analysis.job
        self._start.visible = not job.active
        self._onward.visible = job.status == "done"
        self._stop.visible = self._progress.visible = job.active
        self._pause.param.update(
            visible=job.active, label="Resume" if job.status == "paused" else "Pause"
        )
        self._error.say(notice(job.error))
        self._draw_status()

    def _draw_status(self) -> None:
        analysis = self._analysis
        headline, detail = self._describe()
        started = analysis.snapshot is not None and not analysis.waiting
        progress = analysis.snapshot.progress if started else 0
        stale = analysis.stale and not analysis.job.active
        stopped = analysis.job.status == "stopped"
        if analysis.job.status == "running" and not progress and not engine_ready.is_set():
            headline, detail = "Getting ready…", _COMPILING
        elif stale:
            detail = "The settings have changed since this result. Start again to use them."
        # Not beside a result of these very settings, nor once a run tells its own pace.
        if (wait := roughly(analysis.expected)) and (stale or not progress or stopped):
            detail = _WAIT.format(wait, detail)
        status = Markup('<div role="status"><h2 class="line">{}{}</h2><p>{}</p></div>')
        self._status.say(status.format(_STALE if stale else "", headline, detail))
        self._progress.value = int(100 * progress)

    def _open_advanced(self) -> None:
        if self._dialog is None:
            self._dialog = pmui.Dialog(
                stack(*map(self._field, self._advanced), width=380, sizing_mode=None, margin=8),
                title="Advanced settings",
                title_variant="h6",
                show_close_button=True,
                close_on_click=True,
                open=True,
                sx=DIALOG,
            )
            self._dialogs.append(self._dialog)
        self._dialog.open = True

    def _field(self, name: str) -> pn.Column:
        setting = self._analysis.settings.param[name]
        kinds = {"Selector": pmui.Select, "Number": pmui.FloatInput, "Integer": pmui.IntInput}
        kinds["String"] = pmui.TextInput
        field = kinds[type(setting).__name__].from_param(
            setting, description="", sizing_mode="stretch_width", **COMPACT
        )
        help_text = Text(Markup("<p>{}</p>").format(setting.doc), margin=(0, 0, 8, 0))
        return stack(field, help_text, sizing_mode="stretch_width", styles={"gap": "4px"})
