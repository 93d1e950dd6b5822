"""Each speaker's kernels, measured as auditory filters (sections 3.2.6 and 4.6).

These are research measures. They are no diagnosis.
"""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from ushapelet import samples
from ushapelet.checks import one_of
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.evaluation import dictionaries as books
from ushapelet.evaluation import tuning
from ushapelet.evaluation.holdout import HELD_OUT, held_share, split
from ushapelet.evaluation.noises import flat
from ushapelet.evaluation.results import AGAIN, REFERENCE, StudyResult
from ushapelet.evaluation.runner import Run, Snapshots, study
from ushapelet.evaluation.sound import as_sound, by_label, lively_windows, sound_rate
from ushapelet.kernels.budget import encode_within
from ushapelet.kernels.results import METHODS, Dictionary

CAVEAT = "These are research measures, not a diagnosis."
MOST_SPEAKERS = 200
_WINDOW, _LEAST_SECONDS = 0.2, 1.0
_MOSTLY = 0.75
_TONES, _CURVE_POINTS, _SPIKES = 365, 600, 150


@study
def hearing(
    data: Any,
    *,
    reference: Any = None,
    method: str = "sparse",
    n_kernels: int | None = None,
    length: int | str | None = None,
    held_out: float = HELD_OUT,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Snapshots:
    """The tuning of each speaker's kernels, against that of reference speech.

    The speakers are the labels; without labels, there is one.

    reference  speech of people who hear normally; None takes the bundled sentence
    """
    data, run = as_dataset(data), Run("hearing", 1, random_state, n_jobs)
    speakers = by_label(data) or {"Speaker": data}
    run.note_unlabelled(data)
    arrays = yield from measure_speakers(
        run, speakers, reference, method, n_kernels, length, held_out
    )
    run.keep(summary=summary_of(run.table("speakers")))
    yield run.finish(_finding(run.table("speakers"), run.table("kernels")), **arrays)


def measure_speakers(
    run: Run,
    speakers: dict[str, Dataset],
    reference: Any,
    method: str,
    n_kernels: int | None,
    length: int | str | None,
    held_out: float,
) -> Generator[StudyResult, None, dict[str, np.ndarray]]:
    """Fills the tables "speakers", "kernels", "tones" and "spikes", and returns the arrays."""
    method, share = one_of("method", method, METHODS), held_share(held_out)
    if len(speakers) > MOST_SPEAKERS or {REFERENCE, AGAIN} & set(speakers):
        raise InputError(
            f'This study takes up to {MOST_SPEAKERS} speakers, none of them called "{REFERENCE}". '
            "Label each recording with its speaker."
        )
    standard = samples.load("speech") if reference is None else as_dataset(reference)
    rate = min(sound_rate(next(iter(speakers.values()))), sound_rate(standard, "reference"))
    everyone = {REFERENCE: standard, **speakers, AGAIN: standard}
    run.steps = len(everyone)
    run.settle(method=method, held_out=share, rate=rate)
    run.note(CAVEAT)
    if same := [name for name, speech in speakers.items() if _same(speech, standard)]:
        whose = f"The speech of {same[0]}" if len(speakers) > 1 else "This speech"
        run.note(f"{whose} is the reference itself, so they are alike.")
    elif reference is None:
        run.note("The reference is one bundled sentence; give speech recorded as yours was.")
    tones, curves = np.linspace(2 * tuning.LOWEST, 0.98 * rate / 2, _TONES), []
    tuned = {}
    grid = np.geomspace(tuning.LOWEST, rate / 2, _CURVE_POINTS)
    for name, speech in everyone.items():
        yield run.report(f"Reading the speech of {name}")
        # What is drawn for a speaker depends on no other.
        rng = np.random.default_rng([run.seed, name == AGAIN])
        train, test = _windows(name, as_sound(speech, rate, rng), share, rng)
        if name == REFERENCE:
            count, size = books.size_for(train, n_kernels, length)
            excerpt = _widest(test)
            run.settle(n_kernels=count, length=size)
        dictionary = yield from run.learn(train, method, count, size)
        dictionary = _pruned(run, name, dictionary, test)
        centres, q10 = tuning.tuning(dictionary.kernels, rate)
        tuned[name] = centres
        frequencies, levels = tuning.tuning_curves(dictionary.kernels, rate)
        curves += [np.interp(grid, frequencies, level) for level in levels]
        row = {
            "kernels": len(centres),
            "pruned": count - len(centres),
            "median_frequency": np.median(centres),
            "bandwidth": np.mean(centres / q10),
            "q10_slope": tuning.q10_slope(centres, q10),
            "frequency_loss": tuning.frequency_loss(centres, tuned[REFERENCE]),
        }
        answers = centres[tuning.tone_response(dictionary.kernels, rate, tones)]
        events = encode_within(dictionary, excerpt, budget=_SPIKES, n_jobs=run.n_jobs)
        peaks = np.abs(dictionary.kernels).argmax(axis=1)[events["kernel"]]
        spikes = {
            "seconds": (events["time"] + peaks) / rate,
            "frequency": centres[events["kernel"]],
            "amplitude": events["amplitude"].abs(),
        }
        run.extend(
            speakers=pd.DataFrame([{"speaker": name, **row}]),
            kernels=pd.DataFrame({"speaker": name, "frequency": centres, "q10": q10}),
            tones=pd.DataFrame({"speaker": name, "tone": tones, "frequency": answers}),
            spikes=pd.DataFrame({"speaker": name, **spikes}),
        )
    return {"frequencies": grid, "tuning_curves": np.array(curves), "excerpt": excerpt.signal(0)}


def summary_of(speakers: pd.DataFrame) -> pd.DataFrame:
    names = {
        "speaker": "Speaker",
        "kernels": "Kernels",
        "pruned": "Pruned",
        "median_frequency": "Median CF (Hz)",
        "bandwidth": "Mean bandwidth (Hz)",
        "q10_slope": "Q10 slope (per kHz)",
        "frequency_loss": "CF distance",
    }
    ordered = speakers.sort_values(
        "speaker", key=lambda s: s.isin([REFERENCE, AGAIN]), kind="stable"
    )
    return ordered[list(names)].rename(columns=names)


def _same(one: Dataset, other: Dataset) -> bool:
    """By their series, since different ones may share a buffer."""
    return len(one) == len(other) and all(
        np.array_equal(a, b, equal_nan=True) for a, b in zip(one.series, other.series, strict=True)
    )


def _windows(
    name: str, sound: Dataset, share: float, rng: np.random.Generator
) -> tuple[Dataset, Dataset]:
    """Normalised windows of 200 ms, to learn from and to prune on.

    They are pre-emphasised, or nearly every kernel would be spent on the voice's pitch.
    """
    rate = sound_rate(sound)
    keep = np.exp(-2 * np.pi * tuning.LOWEST / rate)
    values = lfilter([1, -keep], 1, np.nan_to_num(flat(sound)))
    joined = Dataset.from_series([values], time=sound.time)
    windows = lively_windows(joined, round(_WINDOW * rate)) if values.any() else joined.take([])
    if windows.lengths.sum() < _LEAST_SECONDS * rate:
        raise InputError(
            f'"{name}" has {windows.lengths.sum() / rate:.1f} s of sound, and this study needs '
            f"{_LEAST_SECONDS:g} s or more from each speaker. Give more, or leave the speaker out."
        )
    return split(windows, share, None, rng)[:2]


def _pruned(run: Run, name: str, dictionary: Dictionary, test: Dataset) -> Dictionary:
    """Without the kernels that are idle in unseen speech, or that stand for steady noise."""
    steady = tuning.steady(dictionary.kernels, flat(test))
    kept = books.active(books.uses_in(dictionary, test, run.workers)) & ~steady
    if steady.mean() > _MOSTLY or not kept.any():
        raise InputError(
            f'The sound of "{name}" is too steady for speech, which comes in bursts. Give '
            "recordings of speech with little background noise."
        )
    return replace(dictionary, kernels=tuple(np.array(dictionary.kernels)[kept]))


def _widest(windows: Dataset) -> Dataset:
    """The window whose power is spread over the widest range of frequencies."""

    def spread(values: np.ndarray) -> float:
        power = np.abs(np.fft.rfft(values)) ** 2
        return float(np.cov(np.log1p(np.arange(len(power))), aweights=power, bias=True))

    return windows.take([int(np.argmax([spread(one) for one in windows.series]))])


def _finding(speakers: pd.DataFrame, kernels: pd.DataFrame) -> str:
    losses = speakers.set_index("speaker")["frequency_loss"]
    own = losses.drop([REFERENCE, AGAIN])
    floor = f"learning the reference again gives {losses[AGAIN]:.2f}"
    if len(own) > 1:
        return (
            f"The speakers’ characteristic frequencies lie {own.min():.2f} ({own.idxmin()}) to "
            f"{own.max():.2f} ({own.idxmax()}) from the reference, on a scale of 0 to 1; {floor}."
        )
    centres = kernels["frequency"][kernels["speaker"] == own.index[0]]
    return (
        f"The {len(centres)} kernels are tuned from {centres.min():,.0f} to {centres.max():,.0f} "
        f"Hz, and lie {own.iloc[0]:.2f} from the reference on a scale of 0 to 1; {floor}."
    )
