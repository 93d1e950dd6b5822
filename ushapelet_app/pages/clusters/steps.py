"""How the result came about: what counted, the number of clusters, and the splits."""

import numpy as np
import panel as pn
from markupsafe import Markup

from ushapelet.clustering.measures import Shape
from ushapelet.display import sparkline
from ushapelet.distance.windows import LARGEST_DISTANCE
from ushapelet_app.pages.clusters.parts import NO_RESULT
from ushapelet_app.plots.clusters.decisions import (
    MOST_SPLITS,
    agreement_plot,
    split_steps,
    splits_plot,
)
from ushapelet_app.plots.clusters.marks import colour_of
from ushapelet_app.plots.look import SCREEN
from ushapelet_app.state.clusters import Clusters, varying_covariates
from ushapelet_app.widgets.buttons import button
from ushapelet_app.widgets.cards import PlotCard
from ushapelet_app.widgets.layout import row, stack
from ushapelet_app.widgets.painter import Painter
from ushapelet_app.widgets.tables import SheetCard

_ASPECTS = {
    "shape": "The form of a stretch, wherever and however large it is",
    "level": "How high the values are",
    "timing": "When in a series things happen",
}
_NO_AGREEMENT = {
    "patterns": "These clusters were found one by one, as patterns that stand out from noise, so "
    "no numbers had to be compared.",
    "split": "The method Split goes on until the gaps shrink, so it compares no numbers.",
}


class Steps(pn.viewable.Viewer):
    def __init__(self, clusters: Clusters, painter: Painter) -> None:
        super().__init__()
        self._clusters = clusters
        self._agreement = PlotCard("agreement", on_pick=self._choose_count)
        self._aspects = SheetCard("aspects")
        self._split = button("Cluster by splitting", self._start_splitting)
        self._splits = PlotCard("splits", self._split)
        self._sequence = SheetCard("sequence")
        self._top = row(self._agreement, self._aspects, styles={"flex": "2 1 0"}, min_height=200)
        self._bottom = row(self._splits, self._sequence)
        self._layout = stack(self._top, self._bottom)
        self._agreement.explain(
            "Agreement against number of clusters",
            "How well many views of the data agree. That is easier on few clusters, so the choice "
            "(ringed) also asks whether one more would only cut a cluster in two. Click a number.",
        )
        self._aspects.explain("What counted", "The share of each kind of view in the result.")
        self._sequence.explain("What each split took")
        painter.follow(self._draw_agreement, clusters.param.news, rest=0.6)
        painter.follow(self._draw_aspects, clusters.param.grouping)
        painter.follow(self._draw_splits, clusters.param.grouping, clusters.job.param.status)

    def __panel__(self) -> pn.viewable.Viewable:
        return self._layout

    def _choose_count(self, count: int) -> None:
        settings = self._clusters.settings
        if count in settings.param.n_clusters.objects:
            settings.n_clusters = count

    def _start_splitting(self) -> None:
        self._clusters.settings.param.update(method="split", matters="")
        self._clusters.start()

    def _draw_agreement(self) -> None:
        snapshot = self._clusters.snapshot
        if snapshot and len(snapshot.agreement) > 1:
            self._agreement.draw(agreement_plot(snapshot), self._clusters.data)
        elif snapshot is None or not snapshot.done:
            self._agreement.hint("This fills in while numbers of clusters are tried.")
        elif self._clusters.ran_with["n_clusters"] and snapshot.approach == "consensus":
            self._agreement.hint("Set Clusters to Automatic to compare the numbers.")
        else:
            self._agreement.hint(_NO_AGREEMENT.get(snapshot.approach, "No numbers were compared."))

    def _draw_aspects(self) -> None:
        result, meanings = self._clusters.result, dict(_ASPECTS)
        if result is None or not result.approach:
            self._aspects.hint("Nothing set any series apart." if result else NO_RESULT)
            return
        if names := varying_covariates(self._clusters.data):
            meanings["covariates"] = f"Facts about each series: {', '.join(names)}"
        bar = Markup('<div style="width: 100px"><div class="bar" style="{}"></div></div>')
        shares = {aspect: result.aspects.get(aspect, 0) for aspect in meanings}
        rows = (
            (
                aspect.capitalize(),
                f"{share:.0%}",
                bar.format(f"width: {share:.0%}; background: {SCREEN.palette.ink}"),
                meanings[aspect],
            )
            for aspect, share in shares.items()
        )
        self._aspects.fill(["", "Share", "", "Meaning"], rows, "prose")

    def _draw_splits(self) -> None:
        data, grouping = self._clusters.data, self._clusters.grouping
        count = len(grouping.splits) if grouping else 0
        self._split.visible = not count and not self._clusters.job.active
        self._sequence.layout.visible = count > 0
        self._bottom.styles = self._bottom.styles | {"flex": "3.5 1 0" if count else "0.7 1 0"}
        self._splits.explain(
            "The sequence of splits",
            "Each split takes the series near its u-shapelet (shaded), and passes on the rest.",
            f"the first {MOST_SPLITS} of {count}" if count > MOST_SPLITS else "",
        )
        if not count:
            self._splits.hint("Only the method Split finds clusters this way.")
            return
        self._splits.draw(splits_plot(data, grouping), data)
        rows = []
        for number, (shapelet, threshold, left) in enumerate(split_steps(grouping), 1):
            taken = grouping.labels[left & (shapelet.orderline <= threshold)]
            cluster = int(np.bincount(taken + 1, minlength=1).argmax()) - 1
            phrase = Shape.of(shapelet, data).phrase(data, False, threshold)
            rows.append(
                (
                    number,
                    sparkline(shapelet.values, colour_of(grouping, cluster)),
                    f"{len(taken):,} of {left.sum():,}",
                    "All that were left" if threshold >= LARGEST_DISTANCE else f"Each {phrase}",
                )
            )
        self._sequence.fill(["Split", "U-shapelet", "Took", "Rule"], rows, "prose")
