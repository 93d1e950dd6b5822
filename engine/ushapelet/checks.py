"""Checks of the settings that users pass in."""

import os
from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from ushapelet.errors import InputError


def one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value.lower() not in choices:
        raise InputError(f"{value!r} is no known {name}. Choose one of: {', '.join(choices)}.")
    return value.lower()


def number_above(name: str, value: Any, floor: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) > floor:
        raise InputError(f"The {name} must be a number above {floor:g}, not {value!r}.")
    return float(value)


def whole_number(name: str, value: Any, low: int, high: float = np.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"{low} or more" if high == np.inf else f"from {low} to {high}"
        raise InputError(f"The {name} must be a whole number, {span}, not {value!r}.")
    return int(value)


def seed_from(random_state: Any) -> int:
    """A seed from whatever scikit-learn accepts as a random state. None draws a fresh one."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return whole_number("seed", random_state, 0)


def short_seed(seed: int) -> int:
    """For scikit-learn, which takes no more than 32 bits."""
    return seed % 2**32


def cluster_count(value: Any, series: int) -> int:
    count = whole_number("number of clusters", value, 1)
    if count > series:
        raise InputError(f"{series:,} series cannot form {count:,} clusters. Ask for fewer.")
    return count


def user_path(path: str | os.PathLike[str]) -> Path:
    """With "~" for the home folder. A name like "~$book.xlsx" stays as it is."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} holds a null character. Check the path.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for such a name
