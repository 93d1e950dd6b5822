"""The time and memory of a clustering, from the sizes of its panel and of the rest."""

from dataclasses import replace
from typing import Any

import numpy as np

from ushapelet.clustering.auto import PANEL
from ushapelet.clustering.consensus.features import MOST_SOURCES, queries_of_a_length
from ushapelet.clustering.explanation import SAMPLE_VALUES
from ushapelet.clustering.request import Request
from ushapelet.costs import Need
from ushapelet.dataset import Dataset
from ushapelet.discovery.cost import kept_bytes, search_need
from ushapelet.discovery.lengths import SHORTEST_WINDOW, Length, ladder, require_room
from ushapelet.discovery.sampling import bank_lengths
from ushapelet.discovery.settings import SearchSettings

_USUAL_SPLITS = 3
_FINE_LENGTHS = 7
# Seconds for a sample that is read, that is packed at a scale, and that meets a u-shapelet.
_READ, _PACK, _MATCH = 1e-7, 3e-8, 8e-10
# Seconds for a sample that is explained, and that is tested against surrogates.
_EXPLAIN, _TEST = 4e-7, 1.5e-6
# Seconds for a series' part in the views, for each u-shapelet.
_VIEW = 5e-7
# Patterns are assigned about eight times as fast as a consensus, and the data decides which it is.
_MAY_BE_PATTERNS = 0.55


def need_of_call(
    data: Dataset,
    n_clusters: int | None,
    method: str,
    length: Length,
    strategy: str,
    matters: Any,
    balance: float,
    effort: float,
    **_: Any,
) -> Need:
    settings = SearchSettings.check(data, length, strategy, balance, effort, 0)
    return clustering_need(data, Request.check(data, n_clusters, method, matters), settings)


def clustering_need(data: Dataset, request: Request, settings: SearchSettings) -> Need:
    if request.method == "split":
        return _split_need(data, request.n_clusters or _USUAL_SPLITS, settings)
    require_room(SHORTEST_WINDOW, data.lengths, "samples")
    count, channels, size = min(len(data), PANEL), len(data.channels), data.lengths.mean()
    by_shape, chooses = "shape" in request.matters, request.n_clusters is None
    lengths = len(settings.lengths or bank_lengths(data.lengths))
    # Each is drawn from the series and from their differences.
    scales = 2 * lengths * channels * by_shape
    queries = scales * queries_of_a_length(channels)

    # Further lengths are long ones, which are matched on coarsened series at little cost.
    matching = min(1, _FINE_LENGTHS / lengths) * (_PACK * scales + _MATCH * queries)
    a_series = size * (_READ * channels + matching)
    explained = channels * min(count * size, SAMPLE_VALUES)
    serial = 0.3 + 0.25 * channels + _EXPLAIN * explained
    parallel = count * (a_series + _VIEW * (1000 + queries))
    if request.method == "auto" and by_shape:  # a search for patterns, which may not be needed
        parallel += min(2 * settings.effort, 4e-5 * count * size) * np.sqrt(channels)
    if chooses:
        parallel += 1e-3 * count + 7e-5 * count**1.5
        serial += _TEST * min(count, 30) * size * channels * (request.method == "auto")
    if len(data) > PANEL:
        parallel += len(data) * a_series * (_MAY_BE_PATTERNS if request.method == "auto" else 1)

    # The stages follow each other, so the largest counts.
    measuring = 56 * count * (queries + 100 * channels) + 4 * count**2
    drawing = 48 * min(count, MOST_SOURCES) * size * by_shape
    testing = count * size * (8 * channels + 24) * (chooses and request.method == "auto")
    explaining = kept_bytes(data) + 8 * explained + 200 * len(data)
    held = max(measuring, drawing, testing, explaining)
    return Need(serial, parallel, held, 150 * max(min(count * size, 1 << 16), data.lengths.max()))


def _split_need(data: Dataset, clusters: int, settings: SearchSettings) -> Need:
    """A whole search, and for each further cluster one at a single length, of what is left."""
    first, lengths = search_need(data, settings), settings.lengths or ladder(data.lengths)
    later = search_need(data, replace(settings, lengths=(lengths[len(lengths) // 2],)))
    times = 0.5 * (clusters - 1)
    return first._replace(
        serial=first.serial + times * later.serial, parallel=first.parallel + times * later.parallel
    )
