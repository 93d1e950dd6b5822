"""One study: its run bar over its outcome or, until there is one, over what it will do."""

from functools import partial

import panel as pn
from markupsafe import Markup

from ushapelet.evaluation import QUESTIONS, StudyResult
from ushapelet_app.pages import wording
from ushapelet_app.pages.evaluate.fields import field
from ushapelet_app.pages.evaluate.outcome import Outcome
from ushapelet_app.pages.evaluate.wording import ABOUT, TERMS
from ushapelet_app.pages.sound import lost_sound
from ushapelet_app.state.evaluate import FIELDS
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.layout import stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.run_bar import RunBar, next_page
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.text import Text, notice

_EMPTY = Markup(
    '<div class="empty"><h2>{}</h2><p>{}</p><p>{}</p>'
    '<div style="max-width: 60ch; text-align: left">{}</div></div>'
)


class StudyView(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, name: str, painter: Painter) -> None:
        super().__init__()
        self._workspace = workspace
        self._evaluate = evaluate = workspace.evaluate
        self._study = evaluate.studies[name]
        shown, advanced = FIELDS[name]
        fields = [field(self._study, one, workspace.uploads) for one in shown]
        onward = next_page(workspace, "Export")
        bar = RunBar(
            self._study, painter, "Run the study", self._describe, fields, advanced, onward
        )
        self._empty = Text(sizing_mode="stretch_both", styles=SURFACE, css_classes=["about"])
        self._holder = stack(visible=False)
        self._outcome = Outcome(name, partial(apply, workspace), painter.within(self._holder))
        self._holder.append(self._outcome)
        self._layout = stack(bar, self._empty, self._holder)
        painter.follow(self._draw, evaluate.param.results, self._study.param.data, rest=0)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _describe(self) -> tuple[str, str]:
        study = self._study
        job, snapshot, question = study.job, study.snapshot, QUESTIONS[study.study]
        if job.active:
            if study.waiting:
                return "Paused" if job.status == "paused" else "Starting…", question
            steps = wording.progress(job, snapshot.progress)
            return "Paused" if job.status == "paused" else " · ".join(steps), snapshot.stage
        if job.status == "stopped":
            earlier = study.study in self._evaluate.results
            return question, "Stopped before the end." + " Below is the earlier result." * earlier
        if job.status != "done":
            return question, ""
        settings, used = snapshot.settings, ""
        if "length" in settings and study.study not in ("advice", "classification"):
            used = f" {settings['n_kernels']} kernels of {settings['length']:,} samples."
        return question, f"Finished in {wording.duration(job.elapsed)}.{used}"

    def _draw(self) -> None:
        name = self._study.study
        result = self._evaluate.results.get(name)
        if result is not self._outcome.result:
            self._outcome.result = result
        self._holder.visible = result is not None
        if result:
            self._empty.say("")
            return
        (about, sample), obstacle = ABOUT[name], self._study.obstacle
        if name != "classification" and (lost := lost_sound(self._workspace.source)):
            obstacle = lost
        elif obstacle and sample:
            obstacle += f" To see the study at work, open the sample “{sample}” on the Data page."
        terms = "" if name == "structure" else TERMS
        self._empty.say(_EMPTY.format(QUESTIONS[name], about, terms, notice(obstacle, "warning")))


def apply(workspace: Workspace, result: StudyResult) -> None:
    """Open the Kernels page, and learn there with the recommended settings."""
    workspace.page, kernels = "Kernels", workspace.kernels
    chosen = {name: result.settings[name] for name in ("method", "n_kernels")}
    kernels.settings.param.update(**chosen, length=str(result.settings["length"]), origin="signal")
    kernels.start()
