"""What is measured of each series: matches of many u-shapelets, levels, spectrum, covariates."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ushapelet.clustering.measures import covariate
from ushapelet.dataset import Dataset
from ushapelet.discovery.curves import Curves, pooling_for
from ushapelet.discovery.sampling import bank_lengths, lively_candidates, usual_size
from ushapelet.distance.probe import probe_matches

_MOST_QUERY_SAMPLES = 64
_QUERIES = 96
_FEWEST_QUERIES = 32
MOST_SOURCES = 300
_MOST_GRID_POINTS = 128
_MOST_SPECTRUM_POINTS = 1024
_QUANTILES = 32


class Key(NamedTuple):
    """Names a block of feature columns. `share` is a u-shapelet's length over the series'."""

    measure: str
    channel: int = 0
    differenced: bool = False
    share: float = 0.0


Features = dict[Key, np.ndarray]
# The logarithm of each series' length.
SIZE = Key("size")


@dataclass(frozen=True, eq=False)
class Queries:
    """U-shapelets of one length, taken from one channel after pooling and perhaps differencing."""

    channel: int
    differenced: bool
    share: float
    pooling: int
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Bank:
    """The recipe for the features. `size` is the usual length of the series that it came from."""

    queries: tuple[Queries, ...]
    size: int
    covariates: tuple[str, ...]


def queries_of_a_length(channels: int) -> int:
    return _FEWEST_QUERIES * max(1, round(_QUERIES / _FEWEST_QUERIES / np.sqrt(channels)))


def draw_bank(
    data: Dataset,
    lengths: tuple[int, ...] | None,
    covariates: tuple[str, ...],
    rng: np.random.Generator,
) -> Generator[float, None, Bank]:
    """A wide random sample, which clusters better than the top gaps: those are all alike.

    Empty `lengths` are chosen from the data; None draws no u-shapelets. Yields the share done.
    """
    size, channels = usual_size(data), len(data.channels)
    count = queries_of_a_length(channels)
    found, sources = [], data.take(rng.permutation(len(data))[:MOST_SOURCES])
    for channel in range(0 if lengths is None else channels):
        standard = Curves.of(sources, channel).standardised()
        for length, differenced in product(lengths or bank_lengths(data.lengths), (False, True)):
            pooling = pooling_for(length, _MOST_QUERY_SAMPLES)
            curves = standard.prepared(pooling, differenced)
            samples = max(3, min(length // pooling, size // pooling - differenced))
            values = lively_candidates(curves.windows(samples), count, rng)[2]
            if len(values):
                found.append(Queries(channel, differenced, length / size, pooling, values))
            yield channel / channels
    return Bank(tuple(found), size, covariates)


def extract(bank: Bank, data: Dataset) -> Features:
    """Every feature of these series; NaN where a series is too short or too broken for it."""
    return dict(_blocks(bank, data))


def has_values(features: Features) -> np.ndarray:
    means = [block[:, 0] for key, block in features.items() if key.measure == "moments"]
    return np.asarray(~np.isnan(means).all(axis=0))


def _blocks(bank: Bank, data: Dataset) -> Iterator[tuple[Key, np.ndarray]]:
    yield SIZE, np.log(np.maximum(data.lengths, 1), dtype=np.float32)[:, np.newaxis]
    for channel in range(len(data.channels)):
        curves = Curves.of(data, channel)
        standard = curves.standardised()
        for queries in (queries for queries in bank.queries if queries.channel == channel):
            for measure, block in _match_features(queries, standard):
                yield Key(measure, channel, queries.differenced, queries.share), block
        points = min(bank.size, _MOST_GRID_POINTS)
        yield Key("course", channel), curves.on_grid(points)
        yield Key("outline", channel), standard.on_grid(points)
        yield Key("moments", channel), np.stack([curves.means(), curves.spreads()], axis=1)
        yield Key("quantiles", channel), _quantiles(curves)
        yield Key("spectrum", channel), _spectrum(standard, min(bank.size, _MOST_SPECTRUM_POINTS))
    if bank.covariates:
        yield Key("covariates"), np.stack([covariate(data, name) for name in bank.covariates], 1)


def _match_features(queries: Queries, standard: Curves) -> Iterator[tuple[str, np.ndarray]]:
    curves = standard.prepared(queries.pooling, queries.differenced)
    count, length = queries.values.shape
    windows = curves.windows(length)
    found = probe_matches(windows, queries.values)
    level, spread = curves.running_moments(length)
    places = curves.starts[windows.series, np.newaxis] + found.position
    sizes = (curves.lengths[windows.series, np.newaxis] - length + 1).astype(np.float32)
    for measure, values in (
        ("distance", found.distance),
        ("presence", found.presence / sizes),
        ("amplitude", np.log(spread[places] + 0.01, dtype=np.float32)),
        ("level", level[places]),
    ):
        block = np.full((len(curves.lengths), count), np.nan, np.float32)
        block[windows.series] = values
        yield measure, block


def _quantiles(curves: Curves) -> np.ndarray:
    """Means of equal shares of the sorted values: true quantiles would jump in on/off data."""
    ordered = [np.sort(one[~np.isnan(one)]) for one in np.split(curves.values, curves.starts[1:])]
    return Curves(np.concatenate(ordered), np.array([len(one) for one in ordered])).on_grid(
        _QUANTILES
    )


def _spectrum(standard: Curves, points: int) -> np.ndarray:
    tapered = np.nan_to_num(standard.on_grid(points)) * np.hanning(points)
    return np.sqrt(np.abs(np.fft.rfft(tapered))[:, 1:])
