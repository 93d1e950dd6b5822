"""Numbers, text and settings as JSON."""

from collections.abc import Callable, Mapping
from operator import index
from typing import Any

import numpy as np


class Damaged(Exception):
    """A file does not hold what the format says."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Damaged(problem)


def plain(value: Any) -> Any:
    """With NumPy's numbers as Python's, and tuples as lists."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def _is_name(value: Any) -> bool:
    """A name may end up in an exported script, or in the name of an exported file."""
    return isinstance(value, str) and value.isascii() and value.isidentifier()


# For each type: what makes a value JSON, and whether stored JSON is of that type.
SCALARS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], bool]]] = {
    "int": (index, lambda stored: type(stored) is int),
    "float": (float, lambda stored: type(stored) in (int, float)),
    "flag": (bool, lambda stored: type(stored) is bool),
    "text": (str, lambda stored: type(stored) is str),
    "name": (str, _is_name),
    "settings": (plain, lambda stored: type(stored) is dict and all(map(_is_name, stored))),
}
