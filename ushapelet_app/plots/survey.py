"""A sample of all candidates: where they lie for SUSh, and how their gaps are distributed."""

from typing import Any

import holoviews as hv
import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.discovery.results import Survey
from ushapelet_app.plots.look import KEY, SCREEN, Look
from ushapelet_app.plots.thinning import joined, spread

DOTS = 2500
_BINS = 30
_SPLITS = ("Other split", "Same split", "Good enough")


def candidate_map(
    data: Dataset, survey: Survey, selected: int | None = None, look: Look = SCREEN
) -> hv.Overlay:
    """Collision mean against spread, in the zones of SUSh's filter. High gaps are drawn last.

    The mean is on a square-root scale, since in noisy data nearly all candidates have a low one.
    """
    palette, y = look.palette, survey.collision_spread
    x = np.sqrt(survey.collision_mean / len(data))
    gaps = np.nan_to_num(survey.gap, nan=-np.inf)
    drawn = spread(np.argsort(gaps, kind="stable"), DOTS)
    columns = {
        "x": x[drawn],
        "y": y[drawn],
        "mean": survey.collision_mean[drawn],
        "Gap": np.maximum(survey.gap[drawn], 0),
        "score": np.array(
            ["not scored" if np.isnan(g) else f"{g:.3f}" for g in survey.gap[drawn]], object
        ),
        "kind": survey.kind[drawn].astype(object),
        "word": survey.words[drawn].astype(object),
        "id": data.table["id"].iloc[survey.series[drawn]].to_numpy(object),
        KEY: drawn,
    }
    tooltips = [
        ("Series", "@id"),
        ("Kind", "@kind"),
        ("Collisions", "@mean{0.0} ± @y{0.0}"),
        ("SAX word", "@word"),
        ("Gap", "@score"),
    ]
    low, high = np.sqrt(np.array(survey.mean_bounds) / len(data))
    top = max(y.max(), 1) * 1.05
    ringed = [] if selected is None else [selected]
    colouring: dict[str, Any] = {
        "cmap": list(palette.scale),
        "clim": (0, max(gaps.max(), 0.01)),
        "colorbar": True,
        "clipping_colors": {"NaN": palette.far},
    }
    layers = [
        look.boxes(([0, high], 0, [low, 1], top), palette.far, alpha=0.14),
        look.dots(columns, "Gap", size=6, tooltips=tooltips, clabel="Gap", **colouring),
        look.rings(x[ringed], y[ringed], palette.ink),
        look.words([0], [top * 1.08], ["outlier"], palette.ink, "left"),
        look.words([0.6 * low + 0.4 * high], [top * 1.08], ["good"], palette.near),
        look.words([1], [top * 1.08], ["stop-word"], palette.ink, "right"),
    ]
    return look.figure(
        layers,
        "Collision mean (share of the series)",
        "Collision spread",
        xticks=[(np.sqrt(share), f"{share:.0%}") for share in (0, 0.02, 0.1, 0.25, 0.5, 0.9)],
        show_grid=False,
        padding=(0.02, 0.07),
    )


def gap_histogram(survey: Survey, look: Look = SCREEN) -> hv.Overlay:
    """The gaps of the random candidates. Ticks above mark all that split as the best does."""
    palette, scored = look.palette, ~np.isnan(survey.gap)
    edges = np.histogram_bin_edges(survey.gap[scored], _BINS)

    def counts(among: np.ndarray) -> np.ndarray:
        return np.histogram(survey.gap[scored & survey.random & among], edges)[0]

    strip = np.array([1.05, 1.15]) * max(counts(scored).max(), 1)
    layers = []
    kinds = scored, survey.same_split, survey.good_enough
    colours = palette.far, palette.near, palette.shapelet
    for among, colour, legend in zip(kinds, colours, _SPLITS, strict=True):
        layers.append(look.boxes((edges[:-1], 0, edges[1:], counts(among)), colour, 1, legend))
        if among is not scored:
            ticks = ((np.full(2, gap), strip) for gap in spread(np.sort(survey.gap[among]), 300))
            layers.append(look.line(*joined(ticks), colour, width=1))
    return look.figure(layers, "Gap", "Candidates")


def rand_index_plot(survey: Survey, look: Look = SCREEN) -> hv.Overlay:
    """Each candidate's Rand index, and the lowest of those with at least a given gap."""
    palette = look.palette
    known = np.flatnonzero(~np.isnan(survey.gap) & ~np.isnan(survey.rand_index))
    known = known[np.argsort(survey.gap[known])]
    lowest = np.minimum.accumulate(survey.rand_index[known][::-1])[::-1]
    kept = spread(np.arange(len(known)), DOTS)
    drawn = known[kept]
    splits = survey.same_split[drawn].astype(int) + survey.good_enough[drawn]
    columns = {
        "x": survey.gap[drawn],
        "y": survey.rand_index[drawn],
        "colour": np.array([palette.far, palette.near, palette.shapelet], object)[splits],
        "split": np.array(_SPLITS, object)[splits],
        KEY: drawn,
    }
    tooltips = [("Gap", "@x{0.000}"), ("Rand index", "@y{0.000}")]
    layers = [
        look.dots(columns, "colour", 5, 0.6, tooltips, "@split"),
        look.line(survey.gap[drawn], lowest[kept], palette.ink, legend="Lowest from here on"),
    ]
    return look.figure(layers, "Gap", "Rand index", padding=0.06)
