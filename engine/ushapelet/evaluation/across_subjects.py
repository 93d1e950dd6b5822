"""The speakers' tuning against their hearing (table 4.12 and figures 4.15 and 4.16)."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ushapelet.dataset import as_dataset
from ushapelet.errors import InputError
from ushapelet.evaluation.holdout import HELD_OUT
from ushapelet.evaluation.results import FROM_SPEECH, OF_HEARING
from ushapelet.evaluation.runner import Run, Snapshots, study
from ushapelet.evaluation.sound import by_label, sound_rate
from ushapelet.evaluation.speakers import measure_speakers, summary_of
from ushapelet.evaluation.subject_table import read_subjects
from ushapelet.io.problems import listed

FEWEST = 4


@study
def subjects(
    data: Any,
    table: Any = None,
    *,
    reference: Any = None,
    method: str = "sparse",
    n_kernels: int | None = None,
    length: int | str | None = None,
    held_out: float = HELD_OUT,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Snapshots:
    """Whether the measures of `hearing` correlate with what is known of the speakers' hearing.

    The speakers are the labels; without labels, each series is one.

    table  a file or a DataFrame with a row for each speaker
    """
    data, run = as_dataset(data), Run("subjects", 1, random_state, n_jobs)
    sound_rate(data)
    speakers = by_label(data) or {name: data.take([row]) for row, name in enumerate(data.ids)}
    run.note_unlabelled(data)
    known, audiograms = read_subjects(table, list(speakers))
    if known[list(OF_HEARING)].count().max() < FEWEST:
        raise InputError(
            f"A correlation needs {FEWEST} subjects or more with both recordings and a value in "
            "the table. Label each recording with its speaker, as the table names them."
        )
    if absent := [name for name in speakers if name not in set(known["speaker"])]:
        run.note(f"Left out, for want of a row in the table: {listed(absent, 3)}.")
    speakers = {name: speakers[name] for name in known["speaker"]}
    arrays = yield from measure_speakers(
        run, speakers, reference, method, n_kernels, length, held_out
    )
    people = known.merge(run.table("speakers"), on="speaker")
    found = correlations(people)
    names = {"speech": "From speech", "hearing": "Hearing", "subjects": "Subjects"}
    names |= {"r": "Pearson r", "p": "p", "adjusted_p": "p, adjusted for all pairs"}
    run.keep(summary=found.rename(columns=names), subjects=people, audiograms=audiograms)
    run.keep(measures=summary_of(run.table("speakers")))
    yield run.finish(_finding(found), **arrays)


def correlations(people: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r for each pair, with its p-value, also adjusted for the false discovery rate."""
    rows = []
    for speech, hearing in product(FROM_SPEECH, OF_HEARING):
        pair = people[[speech, hearing]].dropna()
        varies = len(pair) >= FEWEST and pair.nunique().min() > 1
        r, p = stats.pearsonr(*pair.to_numpy().T) if varies else (np.nan, np.nan)
        rows.append((FROM_SPEECH[speech], OF_HEARING[hearing], len(pair), r, p))
    found = pd.DataFrame(rows, columns=["speech", "hearing", "subjects", "r", "p"])
    known = found["p"].dropna()
    adjusted = np.atleast_1d(stats.false_discovery_control(known))
    return found.assign(adjusted_p=pd.Series(adjusted, known.index, float))


def _finding(found: pd.DataFrame) -> str:
    if found["p"].isna().all():
        return "No correlation can be taken, since the subjects do not differ."
    top = found.loc[found["p"].idxmin()]
    pair = f"{top['speech']} and {top['hearing'].lower()}"
    figures = (
        f"r = {top['r']:.2f} in {top['subjects']} subjects, adjusted p = {top['adjusted_p']:.2g}"
    )
    if top["adjusted_p"] < 0.05:
        return f"Speech follows hearing most clearly in {pair} ({figures})."
    return f"No link is beyond chance: the strongest is between {pair} ({figures})."
