"""A u-shapelet's distance to every series, with the cut and the gap."""

import holoviews as hv
import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet_app.plots.axes import label_codes, shorten
from ushapelet_app.plots.look import KEY, SCREEN, Look
from ushapelet_app.plots.thinning import joined, spread

DOTS = 1500
_ROWS = 10
_GOLDEN = 0.6180339887


def orderline_plot(
    data: Dataset, shapelet: Shapelet, selected: int | None = None, look: Look = SCREEN
) -> hv.Overlay:
    """A dot for each series, in a row for each label where there are few labels."""
    palette, distances, cut = look.palette, shapelet.orderline, shapelet.cut
    codes, names = label_codes(data)
    rows, ticks = _rows(codes, names)
    # The scatter within a row depends on the series alone, so a dot only ever moves sideways.
    heights = (rows + 0.2 + 0.6 * (np.arange(len(data)) * _GOLDEN % 1)) / max(len(ticks), 1)

    ranked = np.argsort(distances)[: len(data) - len(shapelet.skipped)]
    ringed = [selected] if selected is not None and not np.isnan(distances[selected]) else []
    drawn = np.union1d(spread(ranked, DOTS), ringed).astype(int)
    near = np.isin(drawn, shapelet.members)
    columns = {
        "x": distances[drawn],
        "y": heights[drawn],
        "side": near.astype(float),
        "id": data.table["id"].iloc[drawn].to_numpy(object),
        "known": np.array([*names, "none"], dtype=object)[codes[drawn]],
        KEY: drawn,
    }
    tooltips = [("Series", "@id"), ("Distance", "@x{0.000}"), ("Label", "@known")]

    means = np.array([cut.near_mean, cut.far_mean] if cut else [])
    spreads = np.array([cut.near_std, cut.far_std] if cut else [])
    low, high = means - spreads, means + spreads
    gap, divide, sides = [], [], []
    if cut:
        gap = [(np.repeat([high[0], low[1]], 2), np.array([1.02, 1.07, 1.07, 1.02]))]
        between = (
            distances[shapelet.members].max() + distances[distances > cut.threshold].min()
        ) / 2
        divide = [(np.full(2, between), np.array([0, 1]))]
        sides = [f"{len(shapelet.members):,} near", f"{len(ranked) - len(shapelet.members):,} far"]
    ends = distances[ranked[[0, -1]]] if cut else np.empty(0)
    middle = [(high[0] + low[1]) / 2] if cut else []
    layers = [
        look.boxes((low[:1], 0, high[:1], 1), palette.near, alpha=0.14),
        look.boxes((low[1:], 0, high[1:], 1), palette.far, alpha=0.18),
        look.line(*joined((np.full(2, mean), np.array([0, 1])) for mean in means), palette.ink, 1),
        look.line(*joined(divide), palette.ink, dashed=True),
        look.line(*joined(gap), palette.shapelet, width=2),
        look.dots(
            columns,
            "side",
            7 if len(drawn) < 500 else 5,
            tooltips=tooltips[: 2 + bool(names)],
            cmap=[palette.far, palette.near],
            clim=(0, 1),
        ),
        look.rings(distances[ringed], heights[ringed], palette.shapelet),
        look.words(
            middle,
            [1.14] * len(middle),
            [f"gap {shapelet.gap:.2f}"] * len(middle),
            palette.shapelet,
        ),
        look.words(ends[:1], [1.14] * len(middle), sides[:1], palette.near, "left"),
        look.words(ends[1:], [1.14] * len(middle), sides[1:], palette.ink, "right"),
    ]
    marks = [((row + 0.5) / len(ticks), look.plain(name)) for row, name in enumerate(ticks)]
    return look.figure(
        layers,
        "Distance to the u-shapelet (0 is the same shape)",
        "Label" if ticks else "Series",
        yticks=marks or [(0.5, " ")],
        show_grid=False,
        padding=(0.04, 0.08),
    )


def _rows(codes: np.ndarray, names: list[str]) -> tuple[np.ndarray, list[str]]:
    """Each series' row, and the rows' names from the bottom up."""
    if not 1 < len(names) <= _ROWS:
        return np.zeros(len(codes)), []
    ticks = [shorten(name) for name in names] + ["none"] * bool((codes < 0).any())
    return len(ticks) - 1 - codes % len(ticks), ticks[::-1]
