"""A shape, small enough for a row of a table."""

import numpy as np
from markupsafe import Markup

from ushapelet_app.plots.thinning import outline


def sparkline(values: np.ndarray, colour: str) -> Markup:
    kept = outline(values, 60)
    x = 1 + 54 * kept / kept[-1]
    y = np.interp(values[kept], (values.min(), values.max()), (17, 1))
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))
    return Markup(
        '<svg width="56" height="18" style="display:block"><polyline points="{}" '
        'fill="none" stroke="{}" stroke-width="1.5"/></svg>'
    ).format(points, colour)
