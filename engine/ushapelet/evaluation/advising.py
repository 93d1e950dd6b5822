"""Which method, how many kernels and how long (sections 4.3 to 4.5), measured on the data."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ushapelet.dataset import Dataset, as_dataset
from ushapelet.evaluation import dictionaries as books
from ushapelet.evaluation.dictionaries import RANDOM
from ushapelet.evaluation.holdout import HELD_OUT, split
from ushapelet.evaluation.results import METHOD_KEYS, METHOD_NAMES, StudyResult
from ushapelet.evaluation.runner import Run, Snapshots, in_sentence, study
from ushapelet.evaluation.structural import measure_sample
from ushapelet.io.problems import counted
from ushapelet.kernels import matches, plan
from ushapelet.kernels.results import Dictionary
from ushapelet.kernels.sampling import at_most, excerpts
from ushapelet.kernels.tape import cut

NUMBERS = (2, 4, 8, 16, 32)
_LENGTH_FACTORS = (0.25, 0.5, 1, 2, 4)
_LONGEST = 1024
_LEARNED_SAMPLES = 60_000
_ROUNDS = 3
_WHILE_SWEEPING = 8
# In shares of the variance: what is not worth more or longer kernels, or another method.
_NEAR, _TIE = 0.02, 0.01
_ENOUGH_ACTIVE = 0.5
_Trial = Generator[StudyResult, None, pd.DataFrame]


@study
def advice(
    data: Any,
    *,
    numbers: Sequence[int] = NUMBERS,
    lengths: Sequence[int | str] | None = None,
    held_out: float = HELD_OUT,
    test: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Snapshots:
    """Sweep each method's kernel length, then its number, and recommend one of each.

    Quality is the share of unseen variance that a fixed number of events explains. The result's
    settings hold the recommended `method`, `n_kernels` and `length`.
    """
    run = Run("advice", 1, random_state, n_jobs)
    train, test = run.hold_out(split, as_dataset(data), held_out, test)
    natural, sizes = _lengths(train, lengths)
    counts = sorted(
        {books.size_for(train, n, natural)[0] for n in np.ravel(numbers).tolist() or [0]}
    )
    room = max(_LEARNED_SAMPLES // len(train.channels), 32 * sizes[-1])
    train = at_most(train, room, 8 * sizes[-1], run.rng)
    test = books.scored_part(run, test, sizes[-1])
    run.steps = 3 * (len(sizes) + len(counts)) + 1
    run.settle(numbers=counts, lengths=sizes, samples_per_event=natural)
    run.note(f"Quality is the variance explained with one event for every {natural:,} samples.")
    rows = []
    for _, row in measure_sample(train, run.rng):
        rows.append(row)
        yield run.report("Measuring the structure")
    thumb = rule_of_thumb(pd.DataFrame(rows).median(numeric_only=True))

    def sweep(run: Run, method: str) -> Generator[StudyResult, None, pd.Series]:
        trial = partial(_trial, run, train, test, natural, method)
        return _sweep(run, METHOD_NAMES[method], trial, counts, sizes)

    chosen = yield from run.each_method(sweep)
    random = run.table("numbers")[run.table("numbers")["method"] == RANDOM]
    baseline = random[random["n_kernels"] == chosen[METHOD_NAMES["sparse"]]["n_kernels"]].iloc[0]
    summary = pd.DataFrame([*chosen.values(), baseline]).infer_objects()
    swept = pd.concat([run.table("lengths"), run.table("numbers")])
    peaks = swept.groupby("method", sort=False)["explained"].max().drop(RANDOM)
    best = thumb[0] if peaks[thumb[0]] >= peaks.max() - _TIE else peaks.idxmax()
    count, size = int(chosen[best]["n_kernels"]), int(chosen[best]["length"])
    run.settle(method=METHOD_KEYS[best], n_kernels=count, length=size)
    span = f"{size:,} samples" + (f" ({train.time.describe(size)})" if train.time else "")
    reasons = {
        "Setting": ["Method", "Length", "Kernels"],
        "Recommended": [best, span, str(count)],
        "Reason": [
            _why_method(peaks, best, thumb),
            _why_size(run.table("lengths"), best, "length", size),
            _why_size(run.table("numbers"), best, "n_kernels", count),
        ],
    }
    run.keep(summary=_summary(summary), recommendation=pd.DataFrame(reasons))
    ours, plain = (round(100 * row["explained"]) for row in (chosen[best], baseline))
    lead = "against" if ours > plain + 100 * _NEAR else "which is hardly or no more than the"
    yield run.finish(
        f"Use {in_sentence(best)} with {counted(count, 'kernel')} of {span}: that explains "
        f"{ours}% of the variance of unseen data, {lead} {plain}% for "
        f"{_rival(baseline, count, size)}."
    )


def rule_of_thumb(structure: pd.Series) -> tuple[str, str]:
    """The method that the thesis's conclusion suggests for such data, and for what reason."""
    if min(structure["trend"], structure["serial_correlation"]) >= 0.6:
        return METHOD_NAMES["spherical"], "strong trend and serial correlation"
    return METHOD_NAMES["sparse"], "data without both strong trend and serial correlation"


def variation(dictionary: Dictionary, data: Dataset, n_jobs: int | None = None) -> float:
    """The coefficient of variation, over stretches two kernels long, of the best correlation.

    Low is good: the kernels fit all parts of the data alike.
    """
    size = int(dictionary.lengths.max())
    pieces = cut(data, 2 * size)
    stretches = excerpts(data, pieces.take(pieces.size >= size))
    if dictionary.method == "sparse" or dictionary.split:
        dictionary = replace(
            dictionary, kernels=(*dictionary.kernels, *(-k for k in dictionary.kernels))
        )
    best = matches.features(dictionary, stretches, n_jobs).max(axis=1, initial=0)
    best = best[best > 0]
    return float(best.std() / best.mean()) if len(best) > 1 else np.nan


def _lengths(train: Dataset, lengths: Sequence[int | str] | None) -> tuple[int, list[int]]:
    """The length that learning would choose by itself, and those to try."""
    (natural,) = plan.kernel_lengths(None, train)
    if lengths is not None:
        return natural, plan.kernel_lengths(lengths, train)
    top = max(min(int(np.median(train.lengths)), _LONGEST), natural)
    sizes = np.clip(np.round(np.multiply(natural, _LENGTH_FACTORS)), plan.SHORTEST, top)
    return natural, sorted(set(map(int, sizes)))


def _sweep(
    run: Run, name: str, trial: Callable[[int, int], _Trial], counts: list[int], sizes: list[int]
) -> Generator[StudyResult, None, pd.Series]:
    """Each length at a middling number, then each number at the chosen length; the row chosen."""
    first, tried = min(counts, key=lambda n: abs(n - _WHILE_SWEEPING)), {}
    for size in sizes:
        tried[first, size] = yield from trial(first, size)
    run.extend(lengths=(swept := pd.concat(tried.values())))
    size = int(_least(swept[swept["method"] == name])["length"])
    for count in counts:
        if count != first:
            tried[count, size] = yield from trial(count, size)
    run.extend(numbers=(swept := pd.concat([tried[count, size] for count in counts])))
    own = swept[swept["method"] == name]
    lively = own[own["activity"] >= _ENOUGH_ACTIVE]
    return _least(lively if len(lively) else own)


def _trial(
    run: Run, train: Dataset, test: Dataset, natural: int, method: str, count: int, size: int
) -> _Trial:
    """One step: a row for the method's kernels and, with sparse coding, one for random ones."""
    dictionary = yield from run.learn(train, method, count, size, max_rounds=_ROUNDS)
    found = {METHOD_NAMES[method]: dictionary}
    if method == "sparse":
        found[RANDOM] = books.random_like(dictionary, run.rng)
    rows = []
    for name, one in found.items():
        (left,) = books.error_left(one, test, np.array([1 / natural]), run.workers)
        activity = books.active(books.uses_in(one, test, run.workers)).mean()
        measures = {"explained": max(1 - left, 0), "activity": activity}
        measures["variation"] = variation(one, test, run.n_jobs)
        rows.append({"method": name, "n_kernels": count, "length": size, **measures})
    return pd.DataFrame(rows)


def _least(sweep: pd.DataFrame) -> pd.Series:
    """The first row that comes near the best."""
    return sweep[sweep["explained"] >= sweep["explained"].max() - _NEAR].iloc[0]


def _summary(rows: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Method": rows["method"],
        "Kernels": rows["n_kernels"],
        "Length": rows["length"],
        "Explained (%)": 100 * rows["explained"],
        "Active kernels (%)": 100 * rows["activity"],
        "Coefficient of variation": rows["variation"],
    }
    return pd.DataFrame(columns)


def _rival(baseline: pd.Series, count: int, size: int) -> str:
    """The random kernels have sparse coding's size, which may not be the one recommended."""
    number, length = int(baseline["n_kernels"]), int(baseline["length"])
    if (number, length) == (count, size):
        return "random kernels"
    return f"{counted(number, 'random kernel')} of {length:,} samples"


def _why_method(quality: pd.Series, best: str, thumb: tuple[str, str]) -> str:
    rival = quality.drop(best).idxmax()
    scores = (
        f"At best it explains {quality[best]:.1%}, and {in_sentence(rival)} {quality[rival]:.1%}."
    )
    if best != thumb[0]:
        return f"{scores} The rule of thumb ({in_sentence(thumb[0])}) does worse here."
    tie = "That is a tie, and it" if quality[best] < quality[rival] + _TIE else "It"
    return f"{scores} {tie} is the rule of thumb for {thumb[1]}."


def _why_size(sweep: pd.DataFrame, method: str, column: str, value: int) -> str:
    own = sweep[sweep["method"] == method].set_index(column)
    least, more = ("shortest", "longer") if column == "length" else ("fewest", "more")
    reason = f"The {least} within {100 * _NEAR:g} points of the best."
    if own["explained"][value] < own["explained"].max() - _NEAR:
        reason = "Others explain more, but leave most of their kernels idle."
    elif value == own.index.max():
        reason = f"The best of those tried; {more} kernels may do better still."
    if column == "n_kernels":
        reason += f" {own['activity'][value]:.0%} of them are active."
    return reason
