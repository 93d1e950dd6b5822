"""Which part of the data the kernels learn from, and which part scores them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ushapelet.checks import number_above, whole_number
from ushapelet.dataset import Dataset, as_dataset, class_codes
from ushapelet.errors import InputError
from ushapelet.kernels.sampling import excerpts
from ushapelet.kernels.tape import Pieces
from ushapelet.prepare.clock import is_cut, offsets

HELD_OUT = 0.3
_A_SET = 5


class Parts(NamedTuple):
    """`note` says how they were made."""

    train: Dataset
    test: Dataset
    note: str


def held_share(share: Any) -> float:
    if not number_above("share held out", share, 0) < 1:
        raise InputError(f"The share held out must be below 1, such as {HELD_OUT}, not {share!r}.")
    return float(share)


def split(data: Dataset, share: float, test: Any, rng: np.random.Generator) -> Parts:
    """A set of series is split at random; recordings, and series cut from them, in time."""
    if test is not None:
        return _given(data, test)
    share, data = held_share(share), data.take(data.lengths > 0)
    if len(data) >= _A_SET and not is_cut(data):
        count = int(np.clip(round(share * len(data)), 1, len(data) - 1))
        return _by_series(data, rng.permutation(len(data)) < count)
    edges = edges_in_time(data, share)
    parts = between(data, 0, edges), between(data, edges, data.lengths)
    if not all(map(len, parts)):
        raise InputError("There is too little data to hold a part of it out. Give more.")
    whole = "each recording" if _recordings(data).max() else "the recording"
    return Parts(*parts, f"Scored on the last {share:.0%} of {whole}, which was not learned from.")


def split_by_label(data: Dataset, share: float, test: Any, rng: np.random.Generator) -> Parts:
    """The same share of each label. Of series cut from a recording, the latest are held out."""
    if test is not None:
        return _given(data, test)
    keys = _places(data) if is_cut(data) else rng.permutation(len(data))
    groups = pd.Series(keys).groupby(data.labels)
    sizes = groups.transform("size")
    counts = (held_share(share) * sizes).round().clip(lower=1).clip(upper=sizes - 1)
    return _by_series(data, (groups.rank(method="first", ascending=False) <= counts).to_numpy())


def labelled(data: Any, test: bool = False) -> Dataset:
    """The series that have a label, if there are enough of them to learn from or to `test` on."""
    data = as_dataset(data)
    if data.labels is None:
        raise InputError(
            f"This study needs a label for each series, and the {'test ' * test}data has none. Add "
            "labels: a label column, a table of labels, or a folder for each kind."
        )
    data = data.take((class_codes(data.labels)[0] >= 0) & (data.lengths > 0))
    sizes = pd.Series(data.labels).value_counts()
    if not len(data) or (not test and (len(sizes) < 2 or sizes.max() < 2)):
        raise InputError(
            "This study needs two labels or more, shared by several series, and there are "
            f"{len(sizes):,} for {len(data):,} series. Choose another column for the labels."
        )
    return data


def edges_in_time(data: Dataset, share: float) -> np.ndarray:
    """For each series, how many of its samples lie before the last `share` of its recording."""
    first, recording = offsets(data), _recordings(data)
    begin = pd.Series(first).groupby(recording).transform("min").to_numpy()
    end = pd.Series(first + data.lengths).groupby(recording).transform("max").to_numpy()
    return np.clip(np.round(end - share * (end - begin)).astype(np.int64) - first, 0, data.lengths)


def between(data: Dataset, first: np.ndarray | int, end: np.ndarray) -> Dataset:
    """Each series from `first` up to `end`, less those that are left empty."""
    pieces = Pieces(np.arange(len(data)), np.broadcast_to(first, len(data)), end - first)
    return excerpts(data, pieces.take(pieces.size > 0))


def one_channel(data: Dataset, channel: int) -> Dataset:
    return data.with_channels([whole_number("channel", channel, 0, len(data.channels) - 1)])


def _given(data: Dataset, test: Any) -> Parts:
    test = as_dataset(test)
    if len(test.channels) != len(data.channels):
        raise InputError(
            f"The test data has {len(test.channels)} channel(s), and the data has "
            f"{len(data.channels)}. Give both with the same channels."
        )
    if test.channels != data.channels and set(test.channels) == set(data.channels):
        test = test.with_channels([test.channels.index(name) for name in data.channels])
    if data.time and test.time and not np.isclose(data.time.step, test.time.step, 1e-3, 0):
        raise InputError("The test data has another sampling rate. Resample it to the data's.")
    test = test.take(test.lengths > 0)
    return Parts(data.take(data.lengths > 0), test, f"Scored on the test data: {test.describe()}.")


def _by_series(data: Dataset, held: np.ndarray) -> Parts:
    """A series that shares samples with one that is held out is not learned from."""
    kept = ~held
    if is_cut(data) and held.any():
        places = _places(data)
        order = np.flatnonzero(held)[np.argsort(places[held])]
        reach = np.maximum.accumulate(places[order] + data.lengths[order])
        before = np.searchsorted(places[order], places + data.lengths)
        kept &= np.append(0, reach)[before] <= places
    if not (kept.any() and held.any()):
        raise InputError(
            "There are too few separate series to hold some out. Give more, or cut the recording "
            "into pieces that overlap less."
        )
    note = f"Scored on {held.sum():,} series that were held out; learned from {kept.sum():,}."
    return Parts(data.take(kept), data.take(held), note)


def _recordings(data: Dataset) -> np.ndarray:
    return pd.factorize(data.table["source"])[0] if is_cut(data) else np.arange(len(data))


def _places(data: Dataset) -> np.ndarray:
    """Where each series begins, with its recordings laid end to end."""
    first = offsets(data)
    return _recordings(data) * int((first + data.lengths).max()) + first
