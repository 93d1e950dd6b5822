"""What the user can set before a search or a clustering."""

import re
from typing import Any

import param

from ushapelet.timebase import THOUSANDS

_SEPARATOR = re.compile(r";|,\s")


def parse_lengths(text: str) -> list[str] | None:
    """The lengths in "30, 50" or "200 ms; 1 s"; None for an empty field.

    "12,500" stays whole, so that a run refuses it as ambiguous.
    """
    lengths = []
    for part in map(str.strip, _SEPARATOR.split(text)):
        several = re.fullmatch(r"[\d, ]+", part) and not THOUSANDS.fullmatch(part)
        lengths += part.split(",") if several else [part]
    return [one.strip() for one in lengths if one.strip()] or None


class SearchSettings(param.Parameterized):
    length = param.String(
        "", label="Length", doc="In samples (50) or as a duration (200 ms). Empty tries several."
    )
    strategy: param.Selector[str] = param.Selector(
        label="Strategy",
        objects={"Automatic": "auto", "Quick (SUSh)": "sush", "Exact": "exact"},
        doc="Quick scores the most promising 1% of the candidates and Exact scores them all. "
        "Automatic starts like Quick and goes on towards Exact.",
    )
    effort: param.Selector[float] = param.Selector(
        label="Effort",
        default=1.0,
        objects={"Low": 0.25, "Normal": 1.0, "High": 4.0, "Very high": 16.0},
        doc="How far Automatic goes. Each step allows four times the work.",
    )
    balance = param.Number(
        5.0,
        bounds=(1.1, None),
        step=1,
        label="Balance",
        doc="The larger side of a cut must be less than this many times the smaller. "
        "Raise it to find rarer kinds.",
    )
    random_state = param.Integer(
        0, bounds=(0, None), label="Seed", doc="The same seed gives the same result."
    )

    def arguments(self) -> dict[str, Any]:
        """The settings as the engine's keyword arguments."""
        values = {name: getattr(self, name) for name in self.param if name != "name"}
        return values | {"length": parse_lengths(self.length)}


class ClusterSettings(SearchSettings):
    n_clusters: param.Selector[int] = param.Selector(
        label="Clusters", objects={"Automatic": 0, **{str(k): k for k in range(2, 61)}}
    )
    method: param.Selector[str] = param.Selector(
        label="Method",
        objects={"Automatic": "auto", "Consensus": "consensus", "Split": "split"},
        doc="Consensus joins many views of the series. Automatic also finds rare clusters and "
        "leaves background unmatched. Split peels off the near side of the best u-shapelet, and "
        "repeats on the rest; Strategy and Balance apply to it alone.",
    )
    matters = param.String("", doc='Such as "shape level"; empty lets the data decide')

    def arguments(self) -> dict[str, Any]:
        chosen = {"n_clusters": self.n_clusters or None, "matters": self.matters.split() or None}
        return super().arguments() | chosen
