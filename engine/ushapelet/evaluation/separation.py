"""Noise separation (sections 3.2.2 and 4.2.2): sparseness of signal and noise, and cleaning."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ushapelet.checks import number_above, one_of
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.evaluation import dictionaries as books
from ushapelet.evaluation import noises
from ushapelet.evaluation.dictionaries import RANDOM
from ushapelet.evaluation.holdout import HELD_OUT, one_channel, split
from ushapelet.evaluation.noises import NOISES, flat, make_noise, shaped_like
from ushapelet.evaluation.results import METHOD_KEYS, StudyResult
from ushapelet.evaluation.runner import Run, Snapshots, in_sentence, study
from ushapelet.evaluation.sound import lively_windows, resampled
from ushapelet.kernels.budget import rank
from ushapelet.kernels.results import Dictionary
from ushapelet.kernels.sampling import at_most
from ushapelet.workers import Workers

TOLERANCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
WIENER = "Wiener filter"
_QUOTED = 0.3
_CAUTIONS = (0.5, 1.0, 1.5, 2.0, 3.0, 4.0)
_SPARSENESS_SAMPLES, _TUNING_SAMPLES, _OWN_SAMPLES = 1 << 15, 1 << 15, 1 << 20
_WINDOW_LENGTHS = 10


class _Mixture(NamedTuple):
    """`signal` and `noise` lie end to end, and `noisy` is their sum as series."""

    signal: np.ndarray
    noise: np.ndarray
    noisy: Dataset

    def snr(self, estimate: np.ndarray) -> float:
        error = np.nansum((estimate.ravel() - self.signal) ** 2) / np.nansum(self.signal**2)
        return float(books.decibels(error))


@study
def noise(
    data: Any,
    *,
    noise: Any = "white",
    snr: float = 5.0,
    channel: int = 0,
    n_kernels: int | None = None,
    length: int | str | None = None,
    held_out: float = HELD_OUT,
    test: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Snapshots:
    """Whether the kernels code the signal more sparsely than noise, and can take noise out.

    noise  what is added and taken out again: "white", "pink", "babble", or a recording
    snr    the signal's power over that of the added noise, in dB
    """
    data = as_dataset(data)
    kind = one_of("noise", noise, NOISES) if isinstance(noise, str) else "own"
    if number_above("signal-to-noise ratio", snr, -40) > 60:
        raise InputError("The signal-to-noise ratio may be up to 60 dB. Give a lower one.")
    run = Run("noise", 9, random_state, n_jobs, noise=kind, snr=float(snr))
    train, test = (one_channel(p, channel) for p in run.hold_out(split, data, held_out, test))
    count, size = books.size_for(train, n_kernels, length)
    run.settle(n_kernels=count, length=size, channel=train.channels[0], unit=train.units[0])
    test = books.scored_part(run, test, size)
    known = at_most(train, max(_TUNING_SAMPLES, 32 * size), 16 * size, run.rng)
    # What each noise is made from: one for choosing settings, and another for the score.
    sources = dict.fromkeys(NOISES, (flat(known), flat(test)))
    if kind == "own":
        sources[kind] = _halves(as_dataset(noise), data, channel, size)
    windows = lively_windows(test, _WINDOW_LENGTHS * size)
    windows = at_most(windows, _SPARSENESS_SAMPLES, _WINDOW_LENGTHS * size, run.rng)
    dictionaries = yield from books.learn_each(run, train, count, size)

    tested = {"signal": windows}
    for name, (_, source) in sources.items():
        values = make_noise(name, source, windows.lengths.sum(), run.rng) + 0 * flat(windows)
        tested[name] = shaped_like(windows, values)
    yield from _sparseness(run, dictionaries, tested)

    level = np.nanstd(flat(test)) * 10 ** (-snr / 20)
    tuning, scoring = (
        _mix(part, level * make_noise(kind, source, max(part.lengths.sum(), 2 * size), run.rng))
        for part, source in zip((known, test), sources[kind], strict=True)
    )
    cleaned = {}
    for name, dictionary in dictionaries.items():
        yield run.step(f"{name}: taking the noise out", 0.5)
        cleaned[name] = _clean(dictionary, tuning, scoring, run.workers)
    cleaned[WIENER] = noises.wiener(scoring.noisy, tuning.signal, tuning.noise, 2 * size)
    after = pd.Series({name: scoring.snr(values) for name, values in cleaned.items()})
    best, before = after.drop([RANDOM, WIENER]).idxmax(), scoring.snr(scoring.noisy.values)
    run.settle(method=METHOD_KEYS[best])
    run.keep(summary=_summary(run.table("sparseness"), after))
    run.note(
        f"ASD is events a sample for an error of {_QUOTED:.0%}; NSS is how many more noise needs."
    )
    yield run.finish(
        _finding(kind, before, after, best),
        signal=scoring.signal,
        noisy=scoring.noisy.values[:, 0],
        separated=cleaned[best],
    )


def sparseness(dictionary: Dictionary, data: Dataset, workers: Workers) -> np.ndarray:
    """ε-ASD at each of `TOLERANCES`: the series' mean of events a sample; 1 where none suffice."""
    events, _, variation = rank(dictionary, data, data.lengths, min(TOLERANCES), workers)
    series, shares = events["series"], np.ones((len(TOLERANCES), len(data)))
    numbers = (events.groupby("series").cumcount() + 1) / data.lengths[series]
    for row, tolerance in zip(shares, TOLERANCES, strict=True):
        met = events["left"] <= tolerance**2 * variation[series]
        np.minimum.at(row, series[met].to_numpy(), numbers[met].to_numpy())
    return shares.mean(axis=1)


def _sparseness(
    run: Run, dictionaries: dict[str, Dictionary], tested: dict[str, Dataset]
) -> Generator[StudyResult, None, None]:
    for name, dictionary in dictionaries.items():
        found, unit = {}, replace(dictionary, scales=np.ones(1))
        for kind, windows in tested.items():
            what = "the signal" if kind == "signal" else _called(kind)
            yield run.step(f"{name}: encoding {what}", 1 / len(tested))
            found[kind] = sparseness(unit, windows, run.workers)
        signal = found.pop("signal")
        for kind, asd in found.items():
            rows = {"method": name, "noise": kind, "tolerance": TOLERANCES}
            measures = {"asd_signal": signal, "asd_noise": asd, "nss": asd - signal}
            run.extend(sparseness=pd.DataFrame(rows | measures))


def _halves(noise: Dataset, data: Dataset, channel: int, size: int) -> tuple[Any, Any]:
    """The user's noise at the data's rate."""
    noise = one_channel(noise, channel if len(noise.channels) == len(data.channels) else 0)
    noise = at_most(noise, _OWN_SAMPLES, _OWN_SAMPLES // 8, np.random.default_rng(0))
    values = flat(resampled(noise, data.time.rate) if noise.time and data.time else noise)
    values = values[~np.isnan(values)]
    halves = values[: len(values) // 2], values[len(values) // 2 :]
    if len(values) < 4 * size or not all(map(np.ptp, halves)):
        raise InputError(
            f"The noise recording must vary throughout, and have {4 * size:,} samples or more "
            "(four kernels). Give another."
        )
    return halves


def _mix(part: Dataset, noise: np.ndarray) -> _Mixture:
    signal = flat(part)
    return _Mixture(signal, noise, shaped_like(part, signal + noise[: len(signal)]))


def _clean(
    dictionary: Dictionary, tuning: _Mixture, scoring: _Mixture, workers: Workers
) -> np.ndarray:
    """The scoring mixture cleaned, with the caution that does best on the tuning one."""
    trials = noises.separations(dictionary, tuning.noisy, tuning.noise, _CAUTIONS, workers)
    caution = _CAUTIONS[int(np.argmax([tuning.snr(trial.values) for trial in trials]))]
    (cleaned,) = noises.separations(dictionary, scoring.noisy, tuning.noise, [caution], workers)
    return cleaned.values[:, 0]


def _summary(sparseness: pd.DataFrame, after: pd.Series) -> pd.DataFrame:
    quoted = sparseness[sparseness["tolerance"] == _QUOTED].set_index("method")
    columns = {"SNR after cleaning (dB)": after}
    for kind, rows in quoted.groupby("noise", sort=False):
        columns |= {"ASD of the signal": rows["asd_signal"], f"NSS, {kind} noise": rows["nss"]}
    return pd.DataFrame(columns, after.index).rename_axis("Method").reset_index()


def _called(kind: str) -> str:
    return "your noise" if kind == "own" else f"{kind} noise"


def _finding(kind: str, before: float, after: pd.Series, best: str) -> str:
    before, ours, plain = (round(value, 1) + 0.0 for value in (before, after[best], after[WIENER]))
    if ours <= before:
        return (
            f"The kernels cannot take {_called(kind)} out of unseen data: the best leave it at "
            f"{ours} dB from {before} dB, and a plain Wiener filter reaches {plain} dB."
        )
    rival = f"against {plain} dB for a plain Wiener filter"
    if plain >= ours:
        rival = f"but a plain Wiener filter reaches {plain} dB"
    return (
        f"With {_called(kind)} added, {in_sentence(best)} lifts unseen data from {before} dB to "
        f"{ours} dB, {rival}."
    )
