"""Kernels of sound against the ear's filters (sections 3.2.5 and 4.2.5)."""

from collections.abc import Generator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.evaluation import dictionaries as books
from ushapelet.evaluation.gammachirp import best_filters
from ushapelet.evaluation.holdout import HELD_OUT, held_share, split
from ushapelet.evaluation.results import METHOD_NAMES, StudyResult
from ushapelet.evaluation.runner import Run, Snapshots, in_sentence, study
from ushapelet.evaluation.sound import as_sound, by_label, sound_rate
from ushapelet.kernels.results import Dictionary
from ushapelet.timebase import TimeBase

NOISE = "White noise"
MOST_KINDS = 12
_LEVEL = 0.015
_NOISE_SAMPLES = 1 << 15
_Waves = Generator[StudyResult, None, list[np.ndarray]]


@study
def auditory(
    data: Any,
    *,
    n_kernels: int | None = None,
    length: int | str | None = None,
    held_out: float = HELD_OUT,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Snapshots:
    """How well gammatones and gammachirps fit the kernels of each kind of sound, and of noise.

    The kinds are the labels. A kernel counts if it is active in sound that it did not learn from.
    """
    data, share = as_dataset(data), held_share(held_out)
    rate, kinds = sound_rate(data), by_label(data) or {"Your sound": data}
    if len(kinds) > MOST_KINDS:
        raise InputError(
            f"The labels name {len(kinds):,} kinds of sound, and this study takes up to "
            f"{MOST_KINDS}. Leave some out, or give none."
        )
    run = Run("auditory", 4.5 * len(kinds) + 1.5, random_state, n_jobs, held_out=share, rate=rate)
    run.note(
        f"Kernels count if they are active in the {share:.0%} of the sound that they did not "
        "learn from. The baseline is sparse coding of white noise."
    )
    run.note_unlabelled(data)
    sounds = {kind: as_sound(part, rate, run.rng) for kind, part in kinds.items()}
    parts = {kind: split(sound, share, None, run.rng) for kind, sound in sounds.items()}
    count, size = min(books.size_for(part.train, n_kernels, length) for part in parts.values())
    run.settle(n_kernels=count, length=size)

    def filters_of(kind: str, train: Dataset, test: Dataset, run: Run, method: str) -> _Waves:
        dictionary = yield from run.learn(train, method, count, size)
        kept = books.active(books.uses_in(dictionary, test, run.workers))
        return (yield from _fit(run, kind, METHOD_NAMES[method], dictionary, kept))

    waves: list[np.ndarray] = []
    for kind, (train, test, _) in parts.items():
        test = books.scored_part(run, test, size, quietly=True)
        found = yield from run.each_method(partial(filters_of, kind, train, test))
        waves += chain(*found.values())
    values = run.rng.standard_normal(max(_NOISE_SAMPLES, 16 * size))
    noise = Dataset.from_series([values], time=TimeBase(1 / rate))
    dictionary = yield from run.learn(noise, "sparse", count, size)
    waves += yield from _fit(run, NOISE, NOISE, dictionary, np.ones(count, bool))
    summary = _summary(run.table("filters"))
    if len(summary) < 2:
        raise InputError("No kernel is active in the part held out. Hold out a larger share.")
    run.keep(summary=summary)
    kernels, filters = np.swapaxes(waves, 0, 1)
    yield run.finish(_finding(run.table("filters"), len(kinds)), kernels=kernels, filters=filters)


def _fit(run: Run, kind: str, method: str, dictionary: Dictionary, kept: np.ndarray) -> _Waves:
    """Half a step: a row of the table for each kernel kept. Returns each with its filter."""
    rows, waves, rate = [], [], dictionary.time.rate if dictionary.time else 1.0
    for number in np.flatnonzero(kept):
        yield run.step(f"{method}: fitting filters", 0.5 / kept.sum())
        kernel = dictionary.kernels[number]
        tone, chirp = best_filters(kernel, rate)
        centred = kernel - kernel.mean()
        waves.append(np.array([centred, chirp.values * np.linalg.norm(centred)]))
        fits = {"gammatone": tone.correlation, "gammachirp": chirp.correlation}
        shape = {"frequency": chirp.frequency, "width": chirp.width, "chirp": chirp.chirp}
        rows.append({"sound": kind, "method": method, "kernel": number + 1, **fits, **shape})
    if rows:
        run.extend(filters=pd.DataFrame(rows))
    return waves


def _summary(filters: pd.DataFrame) -> pd.DataFrame:
    grouped = filters.groupby(["sound", "method"], sort=False)
    columns = {
        "Active kernels": grouped.size(),
        "Gammatone, median": grouped["gammatone"].median(),
        "Gammachirp, median": grouped["gammachirp"].median(),
        "Gammachirp, 5th percentile": grouped["gammachirp"].quantile(0.05),
        "Gammachirp, 95th percentile": grouped["gammachirp"].quantile(0.95),
    }
    return pd.DataFrame(columns).rename_axis(["Sound", "Method"]).reset_index()


def _finding(filters: pd.DataFrame, kinds: int) -> str:
    medians = filters.groupby(["method", "sound"])["gammachirp"].median().round(2)
    noise, (method, kind) = medians[NOISE, NOISE], medians.drop(NOISE).idxmax()
    best = medians[method, kind]
    if best <= noise:
        return (
            "The kernels resemble the ear’s filters no more than those of white noise do: the "
            f"median correlation is at best {best:.2f}, against {noise:.2f}."
        )
    of = f' of "{kind}"' * (kinds > 1)
    rivals = medians.drop(NOISE).xs(kind, level="sound")
    by = " and by ".join(map(in_sentence, rivals.index[rivals >= best - _LEVEL]))
    return (
        f"The kernels{of} by {by} are closest to the ear’s filters, with a median "
        f"correlation of {best:.2f}, against {noise:.2f} for those of white noise."
    )
