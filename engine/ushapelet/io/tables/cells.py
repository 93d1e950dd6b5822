"""What a cell of text holds, and numbers as people spell them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ushapelet.io.problems import quoted
from ushapelet.io.reading import ChoiceNeeded
from ushapelet.io.tables.dates import CLOCK, looks_like_date

Row = Sequence[str]

# So many cells of a wide row show what kind of row it is.
LEADING_COLUMNS = 48
MISSING = (
    *("", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat", "null", "none", "missing"),
    *("?", "-", "--", "–", "—", "."),
    *("#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
)
STATES = dict.fromkeys(("true", "on", "yes"), 1.0) | dict.fromkeys(("false", "off", "no"), 0.0)
_GROUP_MARKS = " \u00a0\u202f'’"
_NUMBER = re.compile(
    rf"\(?[-+−]?[$€£]?(?:(?:\d{{1,3}}(?:[.,{_GROUP_MARKS}]\d{{3}})+|\d+)(?:[.,]\d*)?|[.,]\d+)"
    r"(?:[ed][-+−]?\d+)?\s?[%€]?[-)]?|[-+]?inf(?:inity)?",
    re.IGNORECASE,
)
_DIGITS_AND_MARKS = re.compile(r"[\d.,]+")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_REWRITES = (
    ("−", "-"),
    (r"^\+|[$€£]|\s?%$", ""),
    (r"^\((.*)\)$", r"-\1"),
    (r"^(.*\d)-$", r"-\1"),
    (r"(\d)[dD]([-+]?\d)", r"\1e\2"),
)


class Kind(Enum):
    EMPTY = auto()
    NUMBER = auto()
    DATE = auto()
    CLOCK = auto()
    TEXT = auto()


VALUES = (Kind.NUMBER, Kind.DATE, Kind.CLOCK)


@lru_cache(maxsize=1 << 14)
def kind_of(cell: str) -> Kind:
    cell = (cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).strip()
    if _NUMBER.fullmatch(cell):
        return Kind.NUMBER
    if cell.lower() in MISSING:
        return Kind.EMPTY
    if CLOCK.fullmatch(cell.strip("'")):
        return Kind.CLOCK
    return Kind.DATE if looks_like_date(cell) else Kind.TEXT


@dataclass(frozen=True)
class Spelling:
    """The decimal mark. Until it is `certain`, the other mark is not taken for thousands."""

    decimal: str = "."
    certain: bool = False


class BadCell(Exception):
    """The cell at `position` of an array cannot be read."""

    def __init__(self, position: int, text: str) -> None:
        self.position = position
        self.text = text


def find_spelling(numbers: Iterable[str], separator: str) -> Spelling:
    """The decimal mark that most of `numbers` show. 1,234 and 1.234 show nothing."""
    votes = {".": 0, ",": 0}
    doubtful: dict[str, str] = {}
    whole = False
    for cell in numbers:
        digits = "".join(_DIGITS_AND_MARKS.findall(re.split("[eEdD]", cell)[0]))
        marks = [mark for mark in digits if mark in votes]
        if not marks:
            whole = True
        elif _MAYBE_THOUSANDS.fullmatch(digits) and "e" not in cell.lower():
            doubtful[marks[0]] = cell
        elif len(marks) > 1 and len(set(marks)) == 1:
            votes["," if marks[0] == "." else "."] += 1
        else:
            votes[marks[-1]] += 1
    if any(votes.values()):
        return Spelling(max(votes, key=votes.__getitem__), certain=True)
    usual = "," if separator == ";" else "."
    if set(doubtful) <= {usual}:
        return Spelling(usual, certain=bool(doubtful))
    if set(doubtful) == {"."} and not whole:
        return Spelling(".", certain=True)
    raise ChoiceNeeded(
        f"The mark in {quoted(doubtful[',' if usual == '.' else '.'].strip())} could set off "
        'decimals or thousands. Set "decimal" to the file\'s decimal mark: "." or ",".',
        "decimal",
        [".", ","],
    )


def to_numbers(cells: pa.Array, spelling: Spelling) -> np.ndarray:
    """Floats, NaN where missing. Each rewrite is tried only if the cheaper ones fall short."""
    if spelling.decimal == "." and (numbers := _cast(cells)) is not None:
        return numbers
    plain = pc.utf8_trim_whitespace(cells)
    missing = pc.is_in(pc.ascii_lower(plain), pa.array(MISSING))
    plain = pc.if_else(missing, None, plain)
    if (numbers := _cast(_with_point(plain, spelling))) is not None:
        return numbers
    for pattern, replacement in _REWRITES:
        plain = pc.replace_substring_regex(plain, pattern, replacement)
    other = "," if spelling.decimal == "." else "."
    group = f"[{_GROUP_MARKS}{other if spelling.certain else ''}]"
    grouped = rf"^-?[1-9]\d{{0,2}}({group}\d{{3}})+([{spelling.decimal}]\d*)?$"
    plain = pc.if_else(
        pc.match_substring_regex(plain, grouped),
        pc.replace_substring_regex(plain, group, ""),
        plain,
    )
    plain = _with_point(plain, spelling)
    if (numbers := _cast(plain)) is not None:
        return numbers
    low, high = 0, len(plain)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if _cast(plain[low:middle]) is None else (middle, high)
    raise BadCell(low, cells[low].as_py().strip())


def _with_point(cells: pa.Array, spelling: Spelling) -> pa.Array:
    if spelling.decimal == ".":
        return cells
    # Among decimal commas a point must fail, not pass as a decimal mark.
    return pc.replace_substring(pc.replace_substring(cells, ".", "!"), ",", ".")


def _cast(cells: pa.Array) -> np.ndarray | None:
    try:
        # A failing cast is slow, so a few cells go first.
        cells[:64].cast(pa.float64())
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
