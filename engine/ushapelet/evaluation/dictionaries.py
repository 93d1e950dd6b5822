"""The dictionaries that studies compare, and the measures that several of them take."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from ushapelet.checks import whole_number
from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.evaluation.results import METHOD_NAMES, StudyResult
from ushapelet.evaluation.runner import Run
from ushapelet.evaluation.sound import lively_windows
from ushapelet.kernels import plan
from ushapelet.kernels.budget import rank
from ushapelet.kernels.encoding import tallies
from ushapelet.kernels.results import Dictionary
from ushapelet.kernels.sampling import at_most
from ushapelet.workers import Workers, drain

RANDOM = "Random kernels"
_SCORED_SAMPLES, _HEARD_SAMPLES = 1 << 17, 1 << 21
_ACTIVE = 0.1
_BEST_DB = 80.0


def size_for(data: Dataset, n_kernels: int | None, length: int | str | None) -> tuple[int, int]:
    """The number of kernels and their length in samples, chosen where they are left open."""
    usual = plan.most_chosen(data)
    count = whole_number(
        "number of kernels", usual if n_kernels is None else n_kernels, 1, plan.MOST_KERNELS
    )
    sizes = plan.kernel_lengths(length, data)
    if len(sizes) > 1:
        raise InputError("A study takes one kernel length. Give one, or leave it to be chosen.")
    return count, sizes[0]


def scored_part(run: Run, test: Dataset, length: int, quietly: bool = False) -> Dataset:
    """As much of the held-out data as a score needs."""
    samples = max(_SCORED_SAMPLES // len(test.channels), 32 * length)
    part = at_most(test, samples, max(samples // 16, 8 * length), run.rng)
    if part is not test and not quietly:
        run.note(f"Of that, {part.lengths.sum():,} samples were drawn at random.")
    return part


def learn_each(
    run: Run, train: Dataset, count: int, length: int
) -> Generator[StudyResult, None, dict[str, Dictionary]]:
    """Three steps: each method's kernels, and random ones, all set up to be encoded alike.

    As in the thesis, every dictionary is then used by plain matching pursuit.
    """
    sparsity = 1.0
    if plan.is_audio(train):
        # Or every kernel would go to the loud vowels, and none to the quiet, high sounds.
        train = at_most(train, _HEARD_SAMPLES, _HEARD_SAMPLES // 64, run.rng)
        train, sparsity = lively_windows(train, 2 * length), 0.5
    found = yield from run.each_method(
        lambda run, method: run.learn(train, method, count, length, sparsity=sparsity)
    )
    sparse = replace(found[METHOD_NAMES["sparse"]], background=np.zeros(len(train.channels)))
    alike = {name: replace(sparse, kernels=own.kernels) for name, own in found.items()}
    return alike | {RANDOM: random_like(sparse, run.rng)}


def random_like(dictionary: Dictionary, rng: np.random.Generator) -> Dictionary:
    """The same number and lengths of kernels, of Gaussian noise."""
    weights = dictionary.scales / dictionary.scales.max()
    kernels = [rng.standard_normal(kernel.shape) * weights for kernel in dictionary.kernels]
    return replace(dictionary, kernels=tuple(one / np.linalg.norm(one) for one in kernels))


def error_left(
    dictionary: Dictionary, data: Dataset, rates: np.ndarray, workers: Workers
) -> np.ndarray:
    """The squared error, over the variance, with the strongest `rates` events a sample."""
    # A loud series may take more than its share.
    budgets = np.minimum(np.ceil(2 * rates.max() * data.lengths), data.lengths)
    events, energy, variation = rank(dictionary, data, budgets, 0.0, workers)
    if not variation.any():
        raise InputError("The part held out is flat or empty. Hold out a larger share.")
    order = np.argsort(-events["amplitude"].abs().to_numpy(), kind="stable")
    left = energy.sum() - np.append(0, np.cumsum(events["gain"].to_numpy()[order]))
    counts = np.round(rates * samples_in(data)).astype(int).clip(1, None)
    return np.maximum(left[np.minimum(counts, len(order))], 0) / variation.sum()


def samples_in(data: Dataset) -> int:
    """Those that have a value in some channel."""
    return sum(int((~np.isnan(one.reshape(len(one), -1))).any(axis=1).sum()) for one in data.series)


def decibels(error: np.ndarray | float) -> np.ndarray:
    """Equation 3.4, of a squared error over the signal's; at most what float32 can tell."""
    return -10 * np.log10(np.maximum(error, 10 ** (-_BEST_DB / 10)))


def uses_in(dictionary: Dictionary, data: Dataset, workers: Workers) -> np.ndarray:
    return drain(tallies(dictionary, data, workers))[1].uses


def active(uses: np.ndarray) -> np.ndarray:
    """Section 4.4: the kernels that are used more than a tenth as often as the median one."""
    return uses > _ACTIVE * np.median(uses)
