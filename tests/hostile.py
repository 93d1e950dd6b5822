"""Data whose every name looks like something other than text."""

import numpy as np
import pandas as pd

NAMES = ["=1+2", "<b>x</b>", r"$\frac a$", "../x", "心電図の波形"]


def three_kinds(count=12, size=60, seed=0):
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, size)
    kinds = np.array([np.sin(12 * time), 4 * time**3, np.sign(time - 0.5)])
    return np.repeat(kinds, count, axis=0) + rng.normal(size=(3 * count, size)) / 20


def write_table(path):
    """Three kinds of series. Each id begins with one of `NAMES`, and each label is one."""
    table = pd.DataFrame(three_kinds())
    table.insert(0, "label", np.resize(NAMES, len(table)))
    table.insert(0, "id", [*NAMES, *(f"{NAMES[n % 5]} {n}" for n in range(5, len(table)))])
    table.to_csv(path, index=False)
    return path
