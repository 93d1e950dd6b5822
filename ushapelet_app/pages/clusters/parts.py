"""The Clusters page's small parts."""

from collections.abc import Callable

import numpy as np
from markupsafe import Markup

from ushapelet.clustering.results import ClusterSnapshot
from ushapelet_app.export.spreadsheets import to_csv
from ushapelet_app.export.tables import labels_table
from ushapelet_app.pages import wording
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.clusters.marks import colour_of, group_names, groups_of
from ushapelet_app.state.focus import Focus
from ushapelet_app.state.reports import Report
from ushapelet_app.widgets.download import Download
from ushapelet_app.widgets.text import swatch

NO_RESULT = "This appears when a clustering has finished."


def badge(grouping: ClusterSnapshot, cluster: int, limit: int = 24) -> Markup:
    """A cluster's colour and name."""
    return swatch(colour_of(grouping, cluster), shorten(group_names(grouping)[cluster], limit))


def sized_names(result: ClusterSnapshot) -> dict[str, int]:
    """Each group by its name and size, as the options of a field."""
    names = group_names(result)
    sizes = np.bincount(result.labels + 1, minlength=len(names))
    return {f"{names[group]} ({sizes[group + 1]:,})": group for group in groups_of(result)}


def waiting_for(report: Report, doing: str) -> str:
    """What to show in place of a report that is not complete."""
    share = getattr(report.value, "progress", 0)
    return report.job.error or " · ".join([doing, *wording.progress(report.job, share)])


def labels_download(focus: Focus, label: str, filename: str) -> Download:
    def order() -> tuple[str, Callable[[], bytes]]:
        data, result = focus.data, focus.grouping
        return filename, lambda: to_csv(labels_table(data, result))

    return Download(label, order)
