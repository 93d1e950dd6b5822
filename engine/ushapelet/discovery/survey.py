"""A look at the candidates around a search: the paper's three kinds, and figure 5."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from ushapelet import checks
from ushapelet.dataset import as_dataset, class_codes
from ushapelet.discovery.collisions import count_collisions, draw_masks, mean_bounds
from ushapelet.discovery.gap import best_cut
from ushapelet.discovery.results import Shapelet, Survey
from ushapelet.discovery.sax import Words, sax_words, spell
from ushapelet.discovery.work import probe_work
from ushapelet.distance.probe import probe_distances
from ushapelet.distance.signals import Signals
from ushapelet.distance.windows import Windows
from ushapelet.metrics import side_rand_index
from ushapelet.workers import Workers, finish

_DRAWN = 2000
_MATCHES = 48
_BATCH = 32
_BUDGET = 3e10


def survey(
    data: Any,
    shapelet: Shapelet,
    *,
    balance: float = 5,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Generator[Survey, None, None]:
    """Place a sample of the candidates of a shapelet's length, and score as many as is quick."""
    data, workers = as_dataset(data), Workers.create(n_jobs)
    balance = checks.number_above("balance", balance, 1)
    windows = Windows(Signals.of(data, shapelet.channel), shapelet.length)
    # Seeded as a search is, so that these are the masks that SUSh used.
    rng = np.random.default_rng([checks.seed_from(random_state), shapelet.length, shapelet.channel])
    masks = draw_masks(shapelet.length, rng)
    affordable = max(2 * _BATCH, int(_BUDGET / probe_work(windows)))
    words, random = _draw(windows, shapelet, min(_MATCHES, affordable // 4), rng)
    mean, spread = finish(count_collisions(windows, words.word, masks, workers))
    low, high = mean_bounds(len(windows))
    count = len(random)
    gap, rand_index = np.full((2, count), np.nan)
    same_split = np.zeros(count, bool)
    result = Survey(
        length=shapelet.length,
        channel=shapelet.channel,
        series=words.series,
        start=words.start,
        collision_mean=mean,
        collision_spread=spread,
        kind=np.select([mean < low, mean > high], ["outlier", "stop-word"], "good"),
        mean_bounds=(low, high),
        words=np.array([spell(word, shapelet.length) for word in words.word]),
        gap=gap.copy(),
        same_split=same_split.copy(),
        good_enough=same_split.copy(),
        rand_index=rand_index.copy(),
        random=random,
        progress=0.0,
    )
    yield result

    classes = None if data.labels is None else class_codes(data.labels)[0][windows.series]
    members = np.isin(windows.series, shapelet.members)
    planned = min(count, affordable)
    batches = np.array_split(np.arange(planned), -(-planned // _BATCH))
    blocks = ((words.series[batch], words.start[batch]) for batch in batches)
    results = workers.stream(_near_sides, (windows, balance), blocks)
    for batch, (gaps, near) in zip(batches, results, strict=True):
        gap[batch], same_split[batch] = gaps, (near == members).all(axis=1) & (gaps > 0)
        if classes is not None:
            rand_index[batch] = [side_rand_index(classes, side) for side in near]
        rival = np.nanmax(np.where(same_split, 0, gap), initial=0)
        yield replace(
            result,
            gap=gap.copy(),
            same_split=same_split.copy(),
            good_enough=same_split & (gap >= rival),
            rand_index=rand_index.copy(),
            progress=(batch[-1] + 1) / planned,
        )


def _draw(
    windows: Windows, shapelet: Shapelet, matches: int, rng: np.random.Generator
) -> tuple[Words, np.ndarray]:
    """The shapelet and its closest matches, then other candidates in random order."""
    wanted = np.full(len(shapelet.orderline), -1)
    closest = np.union1d(np.argsort(shapelet.orderline)[:matches], [shapelet.series])
    wanted[closest] = shapelet.positions[closest]
    parts = []
    for shard in windows.shards:
        words = sax_words(windows.pack(shard))
        lots = np.where(words.start == wanted[words.series], -1, rng.random(len(words.word)))
        lots[(words.series == shapelet.series) & (words.start == shapelet.start)] = -2
        kept = np.argpartition(lots, _DRAWN)[:_DRAWN] if len(lots) > _DRAWN else slice(None)
        parts.append([column[kept] for column in (lots, *words)])
    lots, *columns = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(lots, kind="stable")[:_DRAWN]
    return Words(*(column[order] for column in columns)), lots[order] >= 0


def _near_sides(
    shared: tuple[Windows, float], chosen: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    windows, balance = shared
    series, starts = chosen
    queries = windows.signals.cut(series, starts, windows.length)
    orderlines = probe_distances(windows, queries).astype(float)
    orderlines[np.arange(len(series)), windows.rows[series]] = 0
    cuts = [best_cut(orderline, balance) for orderline in orderlines]
    gaps, thresholds = np.array([(cut.gap, cut.threshold) if cut else (0, -1) for cut in cuts]).T
    return gaps, orderlines <= thresholds[:, np.newaxis]
