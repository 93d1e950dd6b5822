"""Nearest-neighbour classification on features (sections 3.2.4 and 4.2.4), beside raw data."""

from collections.abc import Generator
from typing import Any

import numpy as np
import pandas as pd
from scipy import fft, stats
from sklearn.metrics import pairwise_distances_argmin

from ushapelet.dataset import Dataset, as_dataset
from ushapelet.discovery.curves import Curves
from ushapelet.discovery.sampling import usual_size
from ushapelet.errors import InputError
from ushapelet.evaluation import dictionaries as books
from ushapelet.evaluation.holdout import HELD_OUT, labelled, split_by_label
from ushapelet.evaluation.results import METHOD_NAMES, StudyResult
from ushapelet.evaluation.runner import Run, Snapshots, study
from ushapelet.kernels.features import learn_bank

DEFAULT, DOT, CROSS, RAW = "Default features", "Dot product", "Cross-correlation", "Raw data"
MOST_SERIES = 10_000
_RAW_POINTS, _KERNEL_POINTS = 4096, 256
_QUERIES = 1000


@study
def classification(
    data: Any,
    *,
    n_kernels: int | None = None,
    held_out: float = HELD_OUT,
    test: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Snapshots:
    """How often an unseen series is nearest to one of another label, by each encoding.

    n_kernels  for the thesis's two encodings, whose kernels are as long as the series
    """
    run = Run("classification", 10, random_state, n_jobs)
    data, test = labelled(data), None if test is None else labelled(test, test=True)
    train, test = (_few(run, part) for part in run.hold_out(split_by_label, data, held_out, test))
    known, truth = (part.table["label"].astype(str).to_numpy(str) for part in (train, test))
    if not np.isin(truth, known).any():
        raise InputError("No label of the test data is in the data. Use the same labels in both.")
    points = min(usual_size(train), _KERNEL_POINTS)
    count, _ = books.size_for(train, 16 if n_kernels is None else n_kernels, points)
    run.settle(n_kernels=count, length=points)
    guesses = {}

    def classify(run: Run, method: str, encoding: str, rows: list[np.ndarray]) -> Snapshots:
        nearest = []
        for first in range(0, len(truth), _QUERIES):
            yield run.report(f"{encoding}: finding nearest neighbours")
            nearest += [pairwise_distances_argmin(rows[1][first : first + _QUERIES], rows[0])]
        guesses[method, encoding] = guess = known[np.concatenate(nearest)]
        wrong = int((guess != truth).sum())
        low, high = stats.binomtest(wrong, len(truth)).proportion_ci(method="wilson")
        row = {"method": method, "encoding": encoding, "error": wrong / len(truth)}
        run.extend(errors=pd.DataFrame([row | {"low": low, "high": high}]))

    yield run.step("Reading the series")
    raw = _on_grid(train, test, min(usual_size(train), _RAW_POINTS))
    yield from classify(run, RAW, RAW, [one.reshape(len(one), -1) for one in raw])
    grids = [one - one.mean(axis=1, keepdims=True) for one in _on_grid(train, test, points)]

    def encodings(run: Run, method: str) -> Snapshots:
        name = METHOD_NAMES[method]
        yield from classify(run, name, DEFAULT, (yield from _features(run, method, train, test)))
        dictionary = yield from run.learn(as_dataset(grids[0]), method, count, points)
        kernels = np.array(dictionary.kernels).reshape(count, points, -1)
        yield from classify(
            run, name, DOT, [np.einsum("stc,ktc->sk", one, kernels) for one in grids]
        )
        yield from classify(
            run, name, CROSS, _standardised([_peaks(one, kernels) for one in grids])
        )

    yield from run.each_method(encodings)
    ours, plain = guesses[METHOD_NAMES["sparse"], DEFAULT], guesses[RAW, RAW]
    pairs = pd.DataFrame({"label": truth, "default": ours != truth, "raw": plain != truth})
    wrong = pairs.groupby("label").agg(
        series=("raw", "size"), default_error=("default", "mean"), raw_error=("raw", "mean")
    )
    run.keep(summary=_summary(run.table("errors")), labels=wrong.reset_index())
    yield run.finish(_finding(ours != truth, plain != truth))


def _few(run: Run, part: Dataset) -> Dataset:
    if len(part) <= MOST_SERIES:
        return part
    run.note(f"Of the {len(part):,} series, {MOST_SERIES:,} were drawn at random.")
    return part.take(np.sort(run.rng.permutation(len(part))[:MOST_SERIES]))


def _on_grid(train: Dataset, test: Dataset, points: int) -> list[np.ndarray]:
    """(series, point, channel), each channel on the scale of its training part; gaps are 0."""
    channels = range(len(train.channels))
    grids = [
        np.stack([Curves.of(part, c).on_grid(points) for c in channels], axis=2)
        for part in (train, test)
    ]
    return _standardised(grids, axis=(0, 1))


def _standardised(parts: list[np.ndarray], axis: tuple[int, ...] = (0,)) -> list[np.ndarray]:
    known = np.ma.masked_invalid(parts[0])
    mean, spread = (np.ma.filled(v, 0) for v in (known.mean(axis), known.std(axis)))
    return [np.nan_to_num((part - mean) / np.where(spread > 0, spread, 1)) for part in parts]


def _peaks(grid: np.ndarray, kernels: np.ndarray) -> np.ndarray:
    """Each kernel's highest cross-correlation with each series, and its lag."""
    points = grid.shape[1]
    spectra, columns = fft.rfft(grid.astype("f4"), 2 * points, axis=1), []
    for kernel in fft.rfft(kernels.astype("f4"), 2 * points, axis=1).conj():
        lagged = np.roll(fft.irfft(np.einsum("sfc,fc->sf", spectra, kernel)), points, axis=1)
        columns += [lagged.max(axis=1), lagged.argmax(axis=1) - points]
    return np.column_stack(columns)


def _features(
    run: Run, method: str, train: Dataset, test: Dataset
) -> Generator[StudyResult, None, list[np.ndarray]]:
    """Two steps: what `KernelLearner(method).fit(train).transform` gives for both parts."""
    name = METHOD_NAMES[method]
    for progress, bank in learn_bank(train, method, random_state=run.seed, n_jobs=run.n_jobs):  # noqa: B007
        yield run.report(f"{name}: learning kernels of many lengths", progress)
    assert bank
    run.advance()
    yield run.step(f"{name}: measuring features")
    parts: list[list[np.ndarray]] = [[], []]
    for rows, part in zip(parts, (train, test), strict=True):
        for block in bank.rows(part, run.workers):
            rows.append(block)
            yield run.report(f"{name}: measuring features")
    return [np.vstack(rows) for rows in parts]


def _summary(errors: pd.DataFrame) -> pd.DataFrame:
    table = 100 * errors.pivot(index="method", columns="encoding", values="error")
    table = table.loc[[*METHOD_NAMES.values(), RAW], [DEFAULT, DOT, CROSS, RAW]]
    table.columns = [f"{name}: errors (%)" for name in table.columns]
    return table.rename_axis("Method").reset_index()


def _finding(ours: np.ndarray, plain: np.ndarray) -> str:
    """Of the default features alone: the best of nine would look good by luck. McNemar's test."""
    won, lost = int((plain & ~ours).sum()), int((ours & ~plain).sum())
    opening = (
        f"The default features mislabel {ours.sum():,} of {len(ours):,} unseen series "
        f"({ours.mean():.1%})"
    )
    if won == lost:
        return f"{opening}, and so does the raw data."
    clear = stats.binomtest(won, won + lost).pvalue < 0.05
    verdict = f"the {'kernels do' if won > lost else 'raw data does'} clearly better"
    return (
        f"{opening} and the raw data {plain.sum():,} ({plain.mean():.1%}): "
        f"{verdict if clear else 'a difference that may be chance'}."
    )
