"""The Export page's layout."""

from collections.abc import Callable
from functools import partial

import panel as pn
from markupsafe import Markup

from ushapelet_app.export.bundle import Bundle
from ushapelet_app.export.files import REPORT, WORKBOOK
from ushapelet_app.pages.export.views import Figures, ReportView, Script, Tables
from ushapelet_app.state.exporting import Exporting
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.widgets.download import Download
from ushapelet_app.widgets.layout import pile, row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.style import SURFACE
from ushapelet_app.widgets.style_fields import StyleFields
from ushapelet_app.widgets.switcher import Builder, Switcher, view_tabs
from ushapelet_app.widgets.text import Text, notice

_EMPTY = Markup(
    '<div class="empty"><h2>Nothing to export yet</h2><p>Run a search, find clusters or learn '
    "kernels. The report, figures, tables and a Python script then appear here. Any plot can also "
    "be downloaded where it stands, with the arrow in its corner.</p></div>"
)
_PART = Markup("<h3>{}</h3><p>{}</p>")
_PADDED = SURFACE | {"padding": "12px 14px"}


class ExportPage(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace, painter: Painter) -> None:
        super().__init__()
        self._workspace = workspace
        self._exporting = exporting = Exporting(workspace)
        self._style = StyleFields(self._refresh)
        self._included, self._notice = Text(css_classes=["included"]), Text()
        wide = {"sizing_mode": "stretch_width"}
        everything = "The report, all figures and tables, and the script, as one zip."
        side = stack(
            pile(
                Text(_PART.format("Take it away", everything)),
                Download("Export everything", self._order_archive, "contained", **wide),
                Download("Download the report", self._order_report, "outlined", **wide),
                Download("Download the workbook", self._order_workbook, "outlined", **wide),
                styles=_PADDED,
            ),
            pile(
                Text(_PART.format("Figures", "The colours apply to the report too.")),
                *self._style.fields.values(),
                gap=14,
                styles=_PADDED,
            ),
            stack(self._included, styles=_PADDED),
            width=270,
            sizing_mode="stretch_height",
        )
        views: dict[str, Builder] = {
            "Report": partial(ReportView, exporting),
            "Figures": partial(Figures, exporting, self._style),
            "Tables": partial(Tables, exporting),
            "Python": partial(Script, exporting),
        }
        tabs = view_tabs(views, margin=(0, 0, -4, 0))
        main = stack(tabs, self._notice, Switcher(tabs, list(views.values()), painter))
        self._results = row(side, main, min_height=560)
        self._empty = Text(_EMPTY, sizing_mode="stretch_both", styles=SURFACE)
        self._layout = stack(self._empty, self._results)
        self._refresh()
        causes = workspace.param.page, workspace.param.source, workspace.param.activity
        painter.follow(self._refresh, *causes, rest=0)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _refresh(self) -> None:
        self._exporting.refresh(self._style.style.palette)
        bundle, analyses = self._exporting.export.bundle, self._workspace.analyses
        self._results.visible, self._empty.visible = bool(bundle.analyses), not bundle.analyses
        lines = Markup().join(Markup("<p>{}</p>").format(line) for line in _included(bundle))
        self._included.say(Markup("<h3>What is in it</h3>{}").format(lines))
        warning = ""
        if any(analysis.job.status == "running" for analysis in analyses):
            warning = "A run is still going. Its result will be added when it ends."
        elif any(analysis.stale for analysis in analyses):
            warning = "Some settings have changed since their run. The export has those of the run."
        self._notice.say(notice(self._exporting.job.error) or notice(warning, "warning"))

    def _order_archive(self) -> tuple[str, Callable[[], bytes]]:
        return "ushapelet-export.zip", partial(self._exporting.export.archive, self._style.style)

    def _order_report(self) -> tuple[str, Callable[[], bytes]]:
        return REPORT, partial(self._exporting.export.report, self._style.style.palette)

    def _order_workbook(self) -> tuple[str, Callable[[], bytes]]:
        return WORKBOOK, self._exporting.export.workbook


def _included(bundle: Bundle) -> list[str]:
    lines = []
    if run := bundle.clusters:
        edited = ", with your changes" * bool(run.result.previous)
        lines.append(f"Clusters: {run.result.n_clusters or 'none found'}{edited}")
    if search := bundle.search:
        count = bool(search.result.best) + len(search.result.runners_up)
        lines.append(f"U-shapelets of the search: {count or 'none found'}")
    if bundle.kernels:
        lines.append(f"Kernels: {len(bundle.kernels.result.kernels)}")
    return lines + [study.question for study in bundle.studies]
