"""The time and memory of a clustering, from the sizes of its panel and of the rest."""

from dataclasses import replace
from typing import Any

import numpy as np

from ushapelet.clustering.auto import PANEL
from ushapelet.costs import Need
from ushapelet.dataset import Dataset
from ushapelet.discovery.cost import search_need
from ushapelet.discovery.lengths import ladder
from ushapelet.discovery.settings import SearchSettings

_USUAL_SPLITS = 3


def need_of_call(
    data: Dataset,
    n_clusters: int | None,
    method: str,
    length: Any,
    strategy: str,
    balance: float,
    effort: float,
    **_: Any,
) -> Need:
    settings = SearchSettings.check(data, length, strategy, balance, effort, 0)
    return clustering_need(data, n_clusters, method, settings)


def clustering_need(
    data: Dataset, n_clusters: int | None, method: str, settings: SearchSettings
) -> Need:
    if method == "split":
        return _split_need(data, n_clusters or _USUAL_SPLITS, settings)
    count, channels = min(len(data), PANEL), len(data.channels)
    values = float(data.lengths.sum()) * channels
    in_panel = values * count / len(data)
    serial = 0.6 * channels + 2e-6 * min(in_panel, 5e6)
    parallel = 1.5e-6 * in_panel + 1.5e-3 * count * np.sqrt(channels)
    if n_clusters is None:
        parallel += 1e-4 * count**1.5
    if len(data) > PANEL:  # patterns are assigned far faster than a consensus, and either may come
        parallel += 7e-7 * values
    held = 16 * min(values / channels, 2e7) + 8e4 * count * np.sqrt(channels) + 40 * in_panel
    return Need(serial, parallel, held, 3e7)


def _split_need(data: Dataset, clusters: int, settings: SearchSettings) -> Need:
    """A whole search, and for each further cluster one at a single length, of what is left."""
    first, lengths = search_need(data, settings), settings.lengths or ladder(data.lengths)
    later = search_need(data, replace(settings, lengths=(lengths[len(lengths) // 2],)))
    times = 0.5 * (clusters - 1)
    return first._replace(
        serial=first.serial + times * later.serial, parallel=first.parallel + times * later.parallel
    )
