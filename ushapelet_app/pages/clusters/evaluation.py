"""How good the clusters are: against labels, on their own, and beside k-means."""

from functools import partial

import numpy as np
import panel as pn
from markupsafe import Markup

from ushapelet.clustering.results import UNMATCHED, ClusterSnapshot
from ushapelet_app.export.tables import SCORES, SILHOUETTE, STABILITY
from ushapelet_app.pages.clusters.parts import NO_RESULT, badge, waiting_for
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.clusters.marks import colour_of
from ushapelet_app.state import judging
from ushapelet_app.state.clusters import Clusters
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.tables import SheetCard
from ushapelet_app.work.labels import known_labels

_MOST_LABELS = 40


class Evaluation(pn.viewable.Viewer):
    def __init__(self, clusters: Clusters, painter: Painter) -> None:
        super().__init__()
        self._clusters = clusters
        self._refit = button("Test stability", partial(judging.test_stability, clusters))
        self._compare = button(
            "Compare with k-means", partial(judging.compare, clusters), "outlined"
        )
        self._scores = SheetCard("scores", self._refit)
        self._confusion = SheetCard("confusion")
        self._comparison = SheetCard("comparison", self._compare)
        self._top = row(self._scores, self._confusion)
        self._layout = stack(self._top, row(self._comparison, styles={"flex": "1 0 180px"}))
        grouping, separation = clusters.param.grouping, clusters.separation.causes
        painter.follow(self._draw_scores, grouping, *separation, *clusters.stability.causes)
        painter.follow(self._draw_confusion, grouping, *separation)
        painter.follow(self._draw_comparison, grouping, *clusters.comparison.causes)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _judged(self, card: SheetCard) -> ClusterSnapshot | None:
        """The result, if there is one to judge. Otherwise the card says why not."""
        result = self._clusters.result
        if result and result.n_clusters:
            return result
        card.hint("There are no clusters to judge." if result else NO_RESULT)
        return None

    def _draw_scores(self) -> None:
        clusters, result = self._clusters, self._judged(self._scores)
        scores, stability = clusters.scores or {}, clusters.stability
        self._scores.explain(
            "Scores",
            "Your labels played no part in finding the clusters. The unmatched count as one group."
            if scores
            else "With no labels to compare with, the clusters are judged on their own.",
        )
        if result:
            judging.measure_separation(clusters)
            if not scores:
                judging.test_stability(clusters)
        self._refit.visible = bool(result) and stability.job.status == "idle"
        if result is None:
            return
        rows = [(SCORES[key][0], _figure(value), SCORES[key][1]) for key, value in scores.items()]
        if separation := clusters.separation.value:
            rows.append(("Silhouette", _figure(separation.silhouette), SILHOUETTE))
        else:
            rows.append(("Silhouette", "", clusters.separation.job.error or "Measuring…"))
        if stability.job.status == "done":
            rows.append(("Stability", _figure(stability.value.mean), STABILITY))
        elif stability.job.status != "idle":
            rows.append(("Stability", "", waiting_for(stability, "Clustering parts of the data")))
        self._scores.fill([], rows, "prose")

    def _draw_confusion(self) -> None:
        card, separation = self._confusion, self._clusters.separation.value
        card.layout.visible = labelled = known_labels(self._clusters.data) is not None
        self._top.styles = self._top.styles | {"flex": "1 0 350px" if labelled else "0 0 150px"}
        table = separation.confusion if separation else None
        card.explain(
            "Confusion matrix",
            "How many series of each label are in each cluster.",
            f"the {_MOST_LABELS} commonest labels"
            if table is not None and len(table) > _MOST_LABELS
            else "",
        )
        result = self._judged(card)
        if result and table is None:
            card.hint(self._clusters.separation.job.error or "Counting…")
        elif result and table is not None:
            commonest = np.argsort(-table.sum(axis=1).to_numpy(), kind="stable")[:_MOST_LABELS]
            groups = sorted(table.columns, key=lambda cluster: cluster == UNMATCHED)
            colours = {c: colour_of(result, c) for c in groups}
            rows = (
                [
                    shorten(str(label), 24),
                    *(_count(counts[c], counts.sum(), colours[c]) for c in groups),
                ]
                for label, counts in table.iloc[np.sort(commonest)].iterrows()
            )
            card.fill(["Label", *(badge(result, c, 14) for c in groups)], rows, "matrix")

    def _draw_comparison(self) -> None:
        card, report = self._comparison, self._clusters.comparison
        result = self._judged(card)
        self._compare.visible = bool(result) and report.job.status == "idle"
        known = known_labels(self._clusters.data)
        against = (
            "Each method is scored against your labels."
            if known is not None
            else "With no labels, this shows how alike the methods’ clusters are to these, not "
            "which are better."
        )
        unfinished = report.job.status in ("running", "failed")
        card.explain(
            "Beside k-means",
            report.job.error
            or "k-means, with as many groups, on the whole series and on their distances to "
            f"u-shapelets (orderlines). {against}",
            waiting_for(report, "Comparing") if unfinished and not report.job.error else "",
        )
        if result and report.value:
            rows = (
                [method, *(f"{scores[key]:z.2f}" for key in SCORES)]
                for method, scores in report.value.table(known).iterrows()
            )
            card.fill(["Method", *(name for name, _ in SCORES.values())], rows)
        elif result:
            card.hint("See how two classic methods do on the same series.")


def _figure(value: float) -> str:
    if np.isnan(value):
        return "not defined"
    return Markup('<span class="figure">{:z.2f}</span>').format(value)


def _count(count: int, total: int, colour: str) -> Markup:
    cell = Markup('<div class="count" style="--tint: {}; --share: {:.0%}">{}</div>')
    share = 0.08 + 0.47 * count / total if count else 0
    return cell.format(colour, share, f"{count:,}" if count else "·")
