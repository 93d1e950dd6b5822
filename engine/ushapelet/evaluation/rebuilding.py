"""Signal-to-noise ratio against the number of events (sections 3.2.1 and 4.2.1)."""

from typing import Any

import numpy as np
import pandas as pd

from ushapelet.dataset import as_dataset
from ushapelet.evaluation import dictionaries as books
from ushapelet.evaluation.dictionaries import RANDOM
from ushapelet.evaluation.holdout import HELD_OUT, split
from ushapelet.evaluation.runner import Run, Snapshots, in_sentence, study

# In events for every 1,000 samples.
BUDGETS = (2, 3, 5, 7, 10, 14, 20, 30, 50, 70, 100, 140, 200)
_LISTED, _QUOTED = (5, 10, 20, 50, 100, 200), 50


@study
def reconstruction(
    data: Any,
    *,
    n_kernels: int | None = None,
    length: int | str | None = None,
    held_out: float = HELD_OUT,
    test: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Snapshots:
    """How closely each method's kernels, and random ones, rebuild unseen data from few events."""
    run = Run("reconstruction", 5, random_state, n_jobs)
    train, test = run.hold_out(split, as_dataset(data), held_out, test)
    count, size = books.size_for(train, n_kernels, length)
    run.settle(n_kernels=count, length=size)
    test = books.scored_part(run, test, size)
    dictionaries = yield from books.learn_each(run, train, count, size)
    for name, dictionary in dictionaries.items():
        yield run.step(f"{name}: rebuilding the part held out", 0.5)
        left = books.error_left(dictionary, test, np.array(BUDGETS) / 1000, run.workers)
        curve = {"method": name, "events_per_1000": BUDGETS, "snr_db": books.decibels(left)}
        run.extend(curves=pd.DataFrame(curve))
    snr = run.table("curves").pivot(index="method", columns="events_per_1000", values="snr_db")
    snr = snr.loc[list(dictionaries)]
    listed = {f"SNR at {budget} per 1,000 (dB)": snr[budget].to_numpy() for budget in _LISTED}
    run.keep(summary=pd.DataFrame({"Method": snr.index, **listed}))
    yield run.finish(_finding(snr))


def _finding(snr: pd.DataFrame) -> str:
    quoted = snr[_QUOTED].round(1)
    best = quoted.drop(RANDOM).idxmax()
    learned, random = f"{quoted[best]:.1f} dB", f"{quoted[RANDOM]:.1f} dB"
    opening = f"With {_QUOTED} events for every 1,000 samples"
    if quoted[best] <= quoted[RANDOM]:
        return (
            f"{opening}, learning gains nothing: random kernels rebuild unseen data at {random}, "
            f"and the best learned ones ({in_sentence(best)}) at {learned}."
        )
    ahead = int((snr.loc[best] > snr.loc[RANDOM]).sum())
    where = "every budget" if ahead == len(BUDGETS) else f"{ahead} of {len(BUDGETS)} budgets"
    return (
        f"{opening}, {in_sentence(best)} rebuilds unseen data best, at {learned} against {random} "
        f"for random kernels, and it leads them at {where}."
    )
