"""Find the separator of a text table, and split its lines."""

import csv
import re
from collections.abc import Iterable, Sequence

from ushapelet.errors import InputError
from ushapelet.io.options import SEPARATORS, ReadOptions
from ushapelet.io.reading import ChoiceNeeded
from ushapelet.io.tables.cells import VALUES, Kind, kind_of
from ushapelet.io.tables.header import is_remark

_SNIFFED_LINES = 20
_SNIFFED_CHARACTERS = 1000
_ONE_NUMBER = re.compile(r"\s*-?\d+(,\d+)?\s*")
# A single column is read with a separator that it does not hold.
_ABSENT = "\t"


def split_lines(lines: Iterable[str], separator: str) -> list[list[str]]:
    """The cells of each row. A quoted cell may span lines, which must keep their line ends."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(
            f"It is not a table: a quotation mark is never closed, or a cell is far too long "
            f"({error}). Save it as CSV."
        ) from None


def find_separator(lines: Sequence[str], options: ReadOptions) -> str:
    if options.separator:
        return SEPARATORS[options.separator]
    if declared := re.fullmatch(r'"?sep=([,;\t|])"?\s*', lines[0]):
        return declared[1]
    filled = [line for line in lines if not is_remark([line.strip(",;| \t\r\n")])]
    sample = [line[:_SNIFFED_CHARACTERS] for line in filled[len(filled) // 2 :][-_SNIFFED_LINES:]]
    split = {mark: [split_lines([line], mark)[0] for line in sample] for mark in "\t;|, "}
    present = [
        mark for mark in "\t;|," if 2 * sum(len(row) > 1 for row in split[mark]) >= len(sample)
    ]
    spaced = 2 * sum(len(row) > 1 for row in split[" "]) >= len(sample)
    if not present:
        return " " if spaced else _ABSENT
    best = max(present, key=lambda mark: _count_values(split[mark]))
    all_numbers = all(kind_of(cell) is Kind.NUMBER for row in split[" "] for cell in row[:20])
    if best == "," and spaced and all_numbers and not any(", " in line for line in sample):
        return " "
    if best == "\t" and all_numbers and _count_values(split[" "]) > _count_values(split[best]):
        return " "
    if best == "," and all(_ONE_NUMBER.fullmatch(line) for line in sample):
        return _ABSENT if _has_decimal_commas(filled, split[","], options) else ","
    return best


def _count_values(rows: Iterable[Sequence[str]]) -> int:
    return sum(kind_of(cell) in VALUES for row in rows for cell in row)


def _has_decimal_commas(lines: Sequence[str], rows: list[list[str]], options: ReadOptions) -> bool:
    """Whether lines like "6,4" are one number or two."""
    if options.decimal:
        return options.decimal == ","
    above = [line for line in lines if not _ONE_NUMBER.fullmatch(line)]
    if above:
        return not any("," in line for line in above)
    if any(len(row) == 1 or re.match(r"0\d", row[1]) for row in rows):
        return True
    firsts = [int(row[0]) for row in rows]
    if len(firsts) > 2 and firsts == sorted(set(firsts)):
        return False
    raise ChoiceNeeded(
        f'A line like "{lines[0].strip()}" could be one number with a decimal comma, or two '
        'numbers. Set "decimal" to "," for one number, or to "." for two.',
        "decimal",
        [",", "."],
    )
