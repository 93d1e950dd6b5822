"""Tell a header of numbers, such as 0, 1, 2 or 400, 402, 404, from a first series."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ushapelet.io.reading import ChoiceNeeded
from ushapelet.io.tables import names
from ushapelet.io.tables.cells import LEADING_COLUMNS, Kind, Row, kind_of

_PLAIN_NUMBER = re.compile(r"-?\d+\.?\d*(?:[eE][-+]?\d\d?)?", re.ASCII)


def leading_numbers(row: Row) -> np.ndarray:
    cells = [cell.strip().replace(",", ".") for cell in row[:LEADING_COLUMNS]]
    return np.array([float(cell) for cell in cells if _PLAIN_NUMBER.fullmatch(cell)])


def rises(row: Row) -> bool:
    numbers = leading_numbers(row)
    return len(numbers) > 1 and all(a < b for a, b in pairwise(numbers))


def numbers_are_names(rows: Sequence[Row], filled: list[int], start: int) -> bool:
    """Whether the first row numbers the columns (0, 1, 2...) or dates them (id, 1990, 1991...)."""
    below = [rows[number] for number in filled if number > start][:5]
    if not below:
        return False
    row = rows[start]
    if names.names_role(row[0]) and all(other[0] != row[0] for other in below):
        return rises(row)
    numbers = leading_numbers(row)
    if list(row) == ["", "0"]:
        return True
    if not rises(row) or any(_evenly_spaced(leading_numbers(other)) for other in below[:2]):
        return False
    counts = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    cornered = not row[0].strip() and all(other[0].strip() for other in below)
    fractions = any((leading_numbers(other) % 1).any() for other in below)
    keyed = kind_of(row[0]) is Kind.TEXT or 1800 < numbers[0] < 2100
    if keyed and len(numbers) >= 4 and _evenly_spaced(numbers):
        return True
    return cornered or bool(counts and (len(numbers) >= 5 or (fractions and numbers[0] == 0)))


def is_axis(row: Row, below: Sequence[Row]) -> bool:
    """Whether the first row steps evenly, as times or wavelengths do, and the series do not."""
    numbers = leading_numbers(row)
    if len(numbers) < 5 or len(row) - sum(kind_of(c) is Kind.NUMBER for c in row) > 2:
        return False
    if not _is_ramp(numbers) or not _is_ramp(leading_numbers(row[-len(numbers) :])):
        return False
    others = [one for one in map(leading_numbers, below) if len(one) > 2]
    if not others or 2 * sum(map(_is_ramp, others)) >= len(others):
        return False
    values = np.concatenate(others)
    if numbers.min() > values.max() or numbers.max() < values.min():
        return True
    if len(numbers) < 8:
        return False
    direction = np.sign(numbers[1] - numbers[0])
    if any(len(one) >= 8 and (np.diff(one) * direction > 0).all() for one in others):
        raise ChoiceNeeded(
            "The first row steps evenly, so it could name the columns or be a series like those "
            'below it. Set "header" to say whether it names them.',
            "header",
            [True, False],
        )
    return True


def _is_ramp(numbers: np.ndarray) -> bool:
    """Evenly rising or falling, but for rounding."""
    if len(numbers) < 3 or numbers[0] == numbers[-1]:
        return False
    line, step = np.linspace(numbers[0], numbers[-1], len(numbers), retstep=True)
    return bool(abs(numbers - line).max() <= 0.15 * abs(step))


def _evenly_spaced(numbers: np.ndarray) -> bool:
    return len(numbers) > 2 and bool(np.allclose(np.diff(numbers, 2), 0))
