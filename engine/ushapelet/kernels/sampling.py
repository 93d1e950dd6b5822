"""Parts of the data as data of their own, with nothing copied."""

from dataclasses import replace

import numpy as np

from ushapelet.dataset import Dataset
from ushapelet.kernels.tape import Pieces, cut
from ushapelet.prepare.clock import is_cut


def excerpts(data: Dataset, pieces: Pieces) -> Dataset:
    """Each piece as a series, which keeps its place in a recording but has no times or events."""
    table = data.table.iloc[pieces.series].reset_index(drop=True)
    table = table.drop(columns="start", errors="ignore")
    if is_cut(data):
        table["offset"] += pieces.first
    starts = data.starts[pieces.series] + pieces.first
    return replace(data, starts=starts, lengths=pieces.size, table=table, events=None, stamps=None)


def at_most(data: Dataset, samples: int, piece: int, rng: np.random.Generator) -> Dataset:
    """The data or, where it has over `samples`, random pieces of up to `piece`, in their order."""
    if data.lengths.sum() <= samples:
        return data
    pieces = cut(data, piece)
    order = rng.permutation(len(pieces.size))
    count = max(int(np.searchsorted(np.cumsum(pieces.size[order]), samples, side="right")), 1)
    return excerpts(data, pieces.take(np.sort(order[:count])))
