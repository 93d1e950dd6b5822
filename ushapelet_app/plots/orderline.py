"""A u-shapelet's distance to every series, with the cut and the gap."""

import holoviews as hv
import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Shapelet
from ushapelet_app.plots.axes import label_codes, shorten
from ushapelet_app.plots.look import KEY, SCREEN, Look
from ushapelet_app.plots.thinning import joined, scatter, spread

DOTS = 1500
_ROWS = 8


def orderline_plot(
    data: Dataset, shapelet: Shapelet, selected: int | None = None, look: Look = SCREEN
) -> hv.Overlay:
    """A dot for each series, in a row for each label where there are few labels."""
    palette, distances = look.palette, shapelet.orderline
    codes, names = label_codes(data)
    rows, ticks = _rows(codes, names)
    # The scatter within a row depends on the series alone, so a dot only ever moves sideways.
    heights = (rows + scatter(np.arange(len(data)))) / max(len(ticks), 1)

    ranked = np.argsort(distances)[: len(data) - len(shapelet.skipped)]
    ringed = [selected] if selected is not None and not np.isnan(distances[selected]) else []
    drawn = np.union1d(spread(ranked, DOTS), ringed).astype(int)
    columns = {
        "x": distances[drawn],
        "y": heights[drawn],
        "near": np.isin(drawn, shapelet.members).astype(float),
        "side": np.array(["Far", "Near"], object)[np.isin(drawn, shapelet.members).astype(int)],
        "id": data.table["id"].iloc[drawn].to_numpy(object),
        KEY: drawn,
    }
    tooltips = [("Series", "@id"), ("Distance", "@x{0.000}")]
    if names:
        columns["known"] = np.array([*names, "none"], dtype=object)[codes[drawn]]
        tooltips.append(("Label", "@known"))
    size, sides = 7 if len(drawn) < 500 else 5, [palette.far, palette.near]
    layers = [
        *_cut_layers(shapelet, distances[ranked], look),
        look.dots(columns, "near", size, 0.8, tooltips, "@side", cmap=sides, clim=(0, 1)),
        look.rings(distances[ringed], heights[ringed], palette.shapelet),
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


def _cut_layers(shapelet: Shapelet, ordered: np.ndarray, look: Look) -> list[hv.Element]:
    """Each side's band and mean, the cut, and the gap. Without a cut the layers are empty."""
    palette, cut = look.palette, shapelet.cut
    means = np.array([cut.near_mean, cut.far_mean] if cut else [])
    spreads = np.array([cut.near_std, cut.far_std] if cut else [])
    low, high = means - spreads, means + spreads
    divide, bracket, centre, caption = [], [], [], []
    if cut:
        near = len(shapelet.members)
        divide = [ordered[near - 1 : near + 1].mean()]
        bracket = [(np.repeat([high[0], low[1]], 2), np.array([1.02, 1.07, 1.07, 1.02]))]
        centre = [np.clip((high[0] + low[1]) / 2, 0.22 * ordered[-1], 0.78 * ordered[-1])]
        caption = [f"{near:,} near  ·  gap {cut.gap:.2f}  ·  {len(ordered) - near:,} far"]
    upright = np.array([0, 1])
    return [
        look.boxes((low[:1], 0, high[:1], 1), palette.near, alpha=0.14, legend="Near: mean ± SD"),
        look.boxes((low[1:], 0, high[1:], 1), palette.far, alpha=0.18, legend="Far: mean ± SD"),
        look.line(*joined((np.full(2, x), upright) for x in means), palette.ink, width=1),
        look.line(
            *joined((np.full(2, x), upright) for x in divide),
            palette.ink,
            dashed=True,
            legend="Cut",
        ),
        look.line(*joined(bracket), palette.shapelet, width=2),
        look.words(centre, np.full(len(centre), 1.16), caption, palette.shapelet),
    ]


def _rows(codes: np.ndarray, names: list[str]) -> tuple[np.ndarray, list[str]]:
    """Each series' row, and the rows' names from the bottom up."""
    if not 1 < len(names) <= _ROWS:
        return np.zeros(len(codes)), []
    ticks = [shorten(name) for name in names] + ["none"] * bool((codes < 0).any())
    return len(ticks) - 1 - codes % len(ticks), ticks[::-1]
