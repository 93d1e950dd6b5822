"""Prediction (sections 3.2.3 and 4.2.3), beside persistence and a linear autoregression."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ushapelet.checks import number_above, one_of, whole_number
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.errors import InputError
from ushapelet.evaluation import dictionaries as books
from ushapelet.evaluation import forecasts
from ushapelet.evaluation.forecasts import Origins
from ushapelet.evaluation.holdout import HELD_OUT, between, edges_in_time, held_share, one_channel
from ushapelet.evaluation.results import METHOD_NAMES, StudyResult
from ushapelet.evaluation.runner import Run, Snapshots, in_sentence, rate_of, study
from ushapelet.kernels.sampling import at_most
from ushapelet.prepare.clock import is_cut
from ushapelet.prepare.period import find_period

PERSISTENCE, AUTOREGRESSION = "Persistence", "Autoregression"
PREDICTORS = ("completion", "window")
LONGEST, FARTHEST = 512, 500
# Of the part to learn from, this much is kept from the kernels to choose the settings on.
_VALIDATION = 0.25
_FITTED, _VALIDATED, _DRAWN, _FEWEST = 8000, 2000, 240, 8
_LEARNED_SAMPLES = 1 << 20
_CHUNK_VALUES = 1 << 19
_LEVEL = 0.02
_LOOKING_AHEAD = ("detrend", "envelope", "fill_gaps", "mfcc", "resample")
_NO_PERIOD, _HORIZON = 16, 12
_WINDOW_FORGETTING = (0.01, 0.3, 0.6, 0.9)


@study
def prediction(
    data: Any,
    *,
    horizon: int | None = None,
    predictor: str = "completion",
    forgetting: float | None = None,
    origins: int = 2000,
    channel: int = 0,
    n_kernels: int | None = None,
    length: int | str | None = None,
    held_out: float = HELD_OUT,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Snapshots:
    """Forecasts within the end of each recording, from kernels that were learned before it.

    horizon     each step ahead up to this one is scored; None takes 12, or fewer on short data
    predictor   "completion" continues the kernels that fit the latest differences; "window" is
                the thesis's equation 3.7
    forgetting  the weight of a sample over that of the next one; None chooses
    origins     the most moments from which forecasts are scored
    """
    data, share = one_channel(as_dataset(data), channel), held_share(held_out)
    if data.stamps is not None:
        raise InputError("The samples are unevenly spaced, so steps differ. Resample them first.")
    origins = whole_number("number of origins", origins, _FEWEST, 100_000)
    completes = one_of("predictor", predictor, PREDICTORS) == "completion"
    if forgetting is not None and number_above("forgetting factor", forgetting, 0) > 1:
        raise InputError(f"The forgetting factor may be up to 1, not {forgetting!r}.")
    run = Run("prediction", 7, random_state, n_jobs, predictor=predictor.lower(), held_out=share)
    middle, edge = (edges_in_time(data, s) for s in (1 - (1 - share) * (1 - _VALIDATION), share))
    if horizon is None:
        horizon = int(np.clip((edge - middle).max() // 3, 1, _HORIZON))
    horizon = whole_number("number of steps ahead", horizon, 1, FARTHEST)
    spans = (0 * edge, middle, _FITTED), (middle, edge, _VALIDATED), (edge, data.lengths, origins)
    # Each part has a generator of its own, so that what is drawn in one depends on no other.
    draws = [
        _draw(data, *span, horizon, rng) for span, rng in zip(spans, run.rng.spawn(3), strict=True)
    ]
    train = at_most(between(data, 0, middle), _LEARNED_SAMPLES, _LEARNED_SAMPLES // 16, run.rng)
    count, size = _size_for(train, n_kernels, length, 2 if completes else 1)
    run.settle(
        horizon=horizon, origins=origins, forgetting=forgetting, n_kernels=count, length=size
    )
    run.settle(rate=rate_of(data), channel=data.channels[0], unit=data.units[0])
    early, late, scored = (Origins.at(data, *draw, 2 * size, horizon) for draw in draws)
    drawn = Origins.at(data, *_stretch(data, draws[2], horizon), 2 * size, horizon)
    asked = Origins(*map(np.concatenate, zip(scored, drawn, strict=True)))
    run.note(
        f"Scored on {len(scored.last):,} forecasts within the last {share:.0%} of the time. "
        "Kernels, settings and the choice of the method in the finding come from before it."
    )
    if any(step["step"] in _LOOKING_AHEAD for step in data.recipe):
        run.note(
            "The preparation mixed later samples into earlier ones, which flatters every forecast. "
            "Undo it to score forecasts of the data as it was recorded."
        )
    if is_cut(data):
        run.note("A forecast sees its own series alone. Undo the cut to forecast across series.")

    factors = _factors(size, completes) if forgetting is None else [float(forgetting)]
    forecast = forecasts.completions if completes else forecasts.window_codes
    choose = forecasts.blend if completes else forecasts.best_of
    train, validated = _differences(train) if completes else train, {}

    def by_kernels(run: Run, method: str) -> Generator[StudyResult, None, np.ndarray]:
        name = METHOD_NAMES[method]
        dictionary = yield from run.learn(train, method, count, size)
        predict = partial(forecast, dictionary, horizon=horizon)
        chunk = max(_CHUNK_VALUES // (count * size), 8)
        trials = yield from _trials(run, f"{name}: choosing", predict, late, factors, chunk)
        weights = choose(trials, late.future)
        tuned = np.einsum("th,toh->oh", weights, trials)
        validated[method] = np.square(tuned - late.future)[:, 0].sum()
        used = weights.any(axis=1)
        kept = np.compress(used, factors)
        trials = yield from _trials(run, f"{name}: forecasting", predict, asked, kept, chunk)
        run.extend(
            weights=pd.DataFrame({"method": name, "forgetting": factors, "weight": weights[:, 0]})
        )
        return np.einsum("th,toh->oh", weights[used], trials)

    changes = yield from run.each_method(by_kernels)
    yield run.step("Fitting the autoregression")
    most = max(len(early.last) // 4, 1)
    orders = sorted({min(p, most, 2 * size) for p in (1, 2, 4, 8, size // 2 + 2, size + 2)})
    changes[AUTOREGRESSION], order = forecasts.autoregression(early, late, asked, orders)
    changes[PERSISTENCE] = np.zeros_like(asked.future)
    best = min(METHOD_NAMES, key=validated.__getitem__)
    run.settle(order=order, method=best)
    shown = {name: drawn.last + one[len(scored.last) :, 0] for name, one in changes.items()}
    changes = {name: one[: len(scored.last)] for name, one in changes.items()}
    _score(run, scored, changes)
    run.keep(forecasts=pd.DataFrame({"actual": drawn.last + drawn.future[:, 0], **shown}))
    yield run.finish(_finding(scored.future, changes, METHOD_NAMES[best]))


def _draw(
    data: Dataset, first: np.ndarray, end: np.ndarray, most: int, horizon: int, rng: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The series and samples of origins whose every step ahead lies from `first` up to `end`."""
    first = np.maximum(first - 1, 1)
    counts = np.maximum(end - horizon - first, 0)
    ends = np.cumsum(counts)
    drawn = np.sort(rng.choice(ends[-1], min(most, ends[-1]), replace=False))
    series = np.searchsorted(ends, drawn, side="right")
    samples = first[series] + drawn - (ends - counts)[series]
    whole = np.isfinite(Origins.at(data, series, samples, 0, horizon).future).all(axis=1)
    if whole.sum() < _FEWEST:
        raise InputError(
            f"The data is too short or too broken to learn, tune and score forecasts {horizon} "
            "step(s) ahead. Give longer series, or ask for fewer steps."
        )
    return series[whole], samples[whole]


def _stretch(
    data: Dataset, draw: tuple[np.ndarray, np.ndarray], horizon: int
) -> tuple[np.ndarray, np.ndarray]:
    """Origins in a row, to be drawn: the earliest of the series that has the most."""
    series = np.bincount(draw[0]).argmax()
    first = draw[1][draw[0] == series][0]
    samples = np.arange(first, min(first + _DRAWN, data.lengths[series] - horizon))
    return np.full(len(samples), series), samples


def _size_for(train: Dataset, count: int | None, length: Any, periods: int) -> tuple[int, int]:
    longest = int(train.lengths.max())
    if length is None:
        period = find_period(train.signal(int(train.lengths.argmax()))) or _NO_PERIOD
        length = max(min(max(round(periods * period), 8), LONGEST, longest // 2), 3)
    count, size = books.size_for(train, 16 if count is None else count, length)
    if size > LONGEST:
        raise InputError(f"A kernel for forecasts may have up to {LONGEST} samples, not {size:,}.")
    return count, size


def _factors(size: int, completes: bool) -> list[float]:
    """The forgetting factors to try: for completion, memories from a sample to a kernel."""
    memories = np.unique(np.clip([1, 3, size / 6, size], 1, None))
    return np.exp(-1 / memories).tolist() if completes else list(_WINDOW_FORGETTING)


def _differences(data: Dataset) -> Dataset:
    changes = Dataset.from_series([np.diff(one.astype(float)) for one in data.series])
    if np.nanmin(changes.values) == np.nanmax(changes.values):
        raise InputError(
            "The signal is constant or a straight line in the part to learn from, so it has no "
            "waveforms to continue. Check that the right column or channel was loaded."
        )
    return replace(changes, time=data.time)


def _trials(
    run: Run,
    stage: str,
    predict: Callable[..., np.ndarray],
    origins: Origins,
    factors: Sequence[float] | np.ndarray,
    chunk: int,
) -> Generator[StudyResult, None, np.ndarray]:
    """Half a step: (factor, origin, step) forecasts."""
    trials, firsts = (
        np.empty((len(factors), *origins.future.shape)),
        range(0, len(origins.last), chunk),
    )
    for first in firsts:
        yield run.step(stage, 0.5 / len(firsts))
        rows = slice(first, first + chunk)
        for trial, factor in zip(trials, factors, strict=True):
            trial[rows] = predict(origins.past[rows], forgetting=factor)
    return trials


def _score(run: Run, origins: Origins, changes: dict[str, np.ndarray]) -> None:
    """Equations 3.8 and 3.9."""
    actual = origins.last[:, np.newaxis] + origins.future
    # The sum may leave rounding dust where the value was zero.
    zero = np.abs(actual) <= 1e-12 * np.abs(origins.last[:, np.newaxis])
    relative = not zero.any() and abs(np.sign(actual).sum()) == actual.size
    if not relative:
        cause = "has zeros" if zero.any() else "crosses zero"
        run.note(f"MAPE is left out: it divides by each value, and this signal {cause}.")
    steps = np.arange(1, actual.shape[1] + 1)
    for name, change in changes.items():
        error = change - origins.future
        mape = 100 * np.abs(error / actual).mean(axis=0) if relative else np.nan
        rmse = np.sqrt(np.square(error).mean(axis=0))
        run.extend(
            errors=pd.DataFrame({"method": name, "steps": steps, "rmse": rmse, "mape": mape})
        )
    errors, summary = run.table("errors"), {"Method": list(changes)}
    for step in sorted({1, steps[-1]}):
        rows, ahead = errors[errors["steps"] == step], f"{step} step{'s' * int(step > 1)}"
        summary[f"RMSE, {ahead}"] = rows["rmse"].tolist()
        if relative:
            summary[f"MAPE, {ahead} (%)"] = rows["mape"].tolist()
    run.keep(summary=pd.DataFrame(summary))


def _finding(future: np.ndarray, changes: dict[str, np.ndarray], best: str) -> str:
    """Of the method that did best before the part held out, by a paired test of squared errors."""
    names = best, PERSISTENCE, AUTOREGRESSION
    squares = [np.square(changes[name][:, 0] - future[:, 0]) for name in names]
    ours, last, linear = (float(f"{np.sqrt(one.mean()):.3g}") for one in squares)
    gains = (squares[1] - squares[0]) / (squares[1].max() or 1)
    clear = gains.mean() > 2 * gains.std() / np.sqrt(len(gains))
    verdict = "does not beat" if ours >= last else "beats" if clear else "does not clearly beat"
    far = [np.sqrt(np.square(changes[name][:, -1] - future[:, -1]).mean()) for name in names]
    rival, far_rival = _standing(linear, ours), _standing(far[2], far[0])
    later = f", and {far_rival} them {future.shape[1]} steps ahead" * (far_rival != rival)
    return (
        f"One step ahead, {in_sentence(best)} {verdict} repeating the last value (RMSE {ours:,g} "
        f"against {last:,g}); a linear autoregression is {rival} the kernels ({linear:,g}){later}."
    )


def _standing(error: float, ours: float) -> str:
    if abs(error - ours) <= _LEVEL * ours:
        return "level with"
    return "ahead of" if error < ours else "behind"
