"""A clustering's status line."""

import numpy as np

from ushapelet.clustering.results import UNMATCHED, summary
from ushapelet_app.pages import wording
from ushapelet_app.state.clusters import Clusters, has_clustered

_COMPILING = "The first clustering on a computer takes some seconds longer, to make its code ready."
_STALLED = 1.0


def describe(clusters: Clusters) -> tuple[str, str]:
    """A headline, and a line of detail."""
    job, snapshot = clusters.job, clusters.snapshot
    stalled = job.status == "running" and job.elapsed - clusters.reported_at > _STALLED
    excuse = [_COMPILING] * (stalled and not has_clustered.is_set())
    if clusters.waiting:
        headline = "Paused" if job.status == "paused" else "Clustering…"
        return headline, " · ".join(["Preparing the series", *excuse])
    if snapshot is None:
        return (
            "Sort your series into kinds",
            "Each cluster comes with the reason for it. Labels play no part in finding them.",
        )
    count = snapshot.n_clusters
    headline = f"{count or 'No'} cluster{'' if count == 1 else 's'}"
    if not snapshot.done:
        if not job.active:
            return (
                "Stopped before the end",
                "Start again for clusters that are final and explained.",
            )
        stage = "Paused" if job.status == "paused" else snapshot.note.rstrip(".")
        parts = [stage, *(excuse or wording.progress(job, snapshot.progress))]
        return f"{headline} so far" if count else "Clustering…", " · ".join(parts)
    if not count:
        return "No cluster structure found", "Every series is unmatched."
    if unmatched := np.count_nonzero(snapshot.labels == UNMATCHED):
        headline += f", {unmatched:,} unmatched"
    detail = snapshot.note.removeprefix(summary(snapshot.labels, count)).strip()
    if scores := clusters.scores:
        headline += f" · Rand index {scores['rand_index']:.2f}, ARI {scores['ari']:z.2f}"
        detail += " Rand index and ARI compare them with your labels: 1 is a match."
    return headline, "Applying your change…" if clusters.editing.active else detail
