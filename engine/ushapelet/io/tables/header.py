"""Find, in the first rows of a table, its header, its units and where its data starts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ushapelet.io.tables import names
from ushapelet.io.tables.cells import LEADING_COLUMNS, STATES, VALUES, Kind, Row, kind_of
from ushapelet.io.tables.numbered import is_axis, leading_numbers, numbers_are_names, rises
from ushapelet.io.tables.words import tidy

_TRAILING_COLUMNS = 16
# "about 6.4" or "6.4*" is a flawed sample, where "PM2.5" is a name.
_SPOILT_NUMBER = re.compile(r"\s*(?:[a-z.]+ |[<>~≈] ?)?-?\d+[.,]\d+\W*")
_BEYOND_LIMIT = re.compile(r"\s*(?:[<>≤≥]=? ?(?:-?[\d.,]+|lo[dq])|n\.?d\.?|bdl)\s*", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(?:(?:grand )?totals?|sum|summe|gesamt|totaal|mean|average|avg|median|std|stdev|sd"
    r"|min|max|minimum|maximum|count):?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Structure:
    """`start` and `header_row` count rows from 0. `kinds` covers the columns that were examined."""

    start: int
    header_row: int | None
    header: list[str]
    units: dict[int, str]
    kinds: dict[int, Kind]


def examined_columns(width: int) -> list[int]:
    """Ids, labels and times stand at the sides of a wide table; the rest is taken for numbers."""
    trailing = range(max(LEADING_COLUMNS, width - _TRAILING_COLUMNS), width)
    return [*range(min(width, LEADING_COLUMNS)), *trailing]


def is_remark(row: Row) -> bool:
    """An empty row, a comment or a code fence."""
    first = next((cell.strip() for cell in row if cell.strip()), "#")
    return first == "#" or first.startswith(("# ", "```"))


def is_summary(row: Row) -> bool:
    """A row of totals or averages, such as a spreadsheet has at the bottom."""
    cells = row[:LEADING_COLUMNS]
    if not any(_SUMMARY.fullmatch(cell.strip()) for cell in cells):
        return False
    return sum(kind_of(cell) is Kind.TEXT for cell in cells) == 1


def find_structure(rows: Sequence[Row], has_header: bool | None) -> Structure:
    filled = [number for number, row in enumerate(rows) if not is_remark(row)]
    lower = [rows[number] for number in filled[len(filled) // 2 :]]
    lower = [row for row in lower if not is_summary(row)] or lower
    width = Counter(map(len, lower)).most_common(1)[0][0]
    kinds = _column_kinds(lower, width)
    start = _first_data_row(rows, filled, kinds, width)
    if start == len(rows) and has_header is not False:
        # Text alone, as in a table of labels: only its names can show a header.
        start = next(number for number in filled if len(rows[number]) == width)
        named = any(names.names_role(cell) for cell in rows[start])
        named = named or (not _has_worded_values(rows[start]) and _has_worded_values(lower[-1]))
        header_row = start if named or has_header else None
    else:
        header_row = _header_above(rows, start, width)
        if header_row is None and (has_header or numbers_are_names(rows, filled, start)):
            header_row = start
        if header_row is None and has_header is None:
            below = [rows[number] for number in filled if number > start]
            header_row = start if is_axis(rows[start], below) else None
    if has_header is False:
        start = min(start if header_row is None else header_row, filled[-1])
        header_row = None
    if header_row == start:
        start += 1

    body = [row for row in rows[start:] if not is_remark(row)]
    body = [row for row in body if not is_summary(row)] or body
    header = [] if header_row is None else _header_cells(rows[header_row], width)
    if header_row is None:
        width = max(map(len, body), default=width)
    width = max(width, len(header))
    units = {}
    for row in rows[start if header_row is None else header_row + 1 : start]:
        if _is_units(row):
            units = {
                i: re.sub(r"^[(\[]|[)\]]$|^-$", "", _unquoted(cell)) for i, cell in enumerate(row)
            }
            break
    header += [""] * (width - len(header))
    return Structure(start, header_row, header, units, _column_kinds(body, width))


def _column_kinds(rows: Sequence[Row], width: int) -> dict[int, Kind]:
    kinds = {}
    for column in examined_columns(width):
        counts = Counter(kind_of(row[column]) for row in rows if column < len(row))
        del counts[Kind.EMPTY]
        kinds[column] = max((*VALUES, Kind.TEXT), key=counts.__getitem__) if counts else Kind.EMPTY
    return kinds


def _has_worded_values(row: Row) -> bool:
    cells = row[:LEADING_COLUMNS]
    return any(cell.strip().lower() in STATES or names.split_quantity(cell) for cell in cells)


def _count_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _first_data_row(
    rows: Sequence[Row], filled: list[int], kinds: dict[int, Kind], width: int
) -> int:
    typed = [column for column, kind in kinds.items() if kind in VALUES]

    def found(number: int) -> list[tuple[Kind, Kind]]:
        row = rows[number]
        pairs = [(kind_of(row[column]), kinds[column]) for column in typed if column < len(row)]
        return [(kind, usual) for kind, usual in pairs if kind is not Kind.EMPTY]

    def is_wordy(number: int) -> bool:
        pairs = found(number)
        enough = _count_filled(rows[number]) >= max(2, width - 1)
        return enough and bool(pairs) and all(kind is not usual for kind, usual in pairs)

    def is_detail(number: int) -> bool:
        """ "Rate, 100" or "2024" above a header."""
        count = _count_filled(rows[number])
        keyed = kind_of(rows[number][0]) is Kind.TEXT
        small = count <= 2 if keyed else count == 1 < width
        return small and any(is_wordy(later) for later in filled[:100] if later > number)

    def has_worded_key(number: int) -> bool:
        """Among numbered series, "A1" is one of them. Among times it is none."""
        row, others = rows[number], found(number)[1:]
        if kind_of(row[0]) is not Kind.TEXT or kinds.get(0) is not Kind.NUMBER:
            return False
        if not others or any(kind is not usual for kind, usual in others):
            return False
        headers = [one for one in filled[:100] if is_wordy(one)]
        if not headers:  # numbers that name columns are whole, or rise
            measured = len(others) > 2 and (leading_numbers(row) % 1).any() and not rises(row)
            return bool(measured) and not names.names_role(row[0])
        return (
            headers[0] < number
            and not any(names.may_name_time(rows[one][0]) for one in headers)
            and not any(names.names_role(rows[one][0]) for one in headers if one > number)
        )

    for number in filled:
        pairs = found(number)
        if not pairs:
            # "NA" is a sample, and keeps its place in time.
            if typed and all(kind_of(cell) is Kind.EMPTY for cell in rows[number]):
                if not _is_units(rows[number]):
                    return number
            elif _is_named_gap(rows, filled, number):
                return number
            continue
        if width == 1 and _SPOILT_NUMBER.fullmatch(" ".join(rows[number])):
            return number
        limited = kinds.get(0) is Kind.NUMBER and _BEYOND_LIMIT.fullmatch(rows[number][0])
        if limited and (len(pairs) == 1 or pairs[1][0] is pairs[1][1]):
            return number
        if has_worded_key(number):
            return number
        fitting = sum(kind is usual for kind, usual in pairs)
        # Below the header, a named row with one flaw is data, and the flaw gets its message.
        named = kinds.get(0) is Kind.TEXT and 0 < fitting == len(pairs) - 1
        if named and not is_detail(number) and any(map(is_wordy, filled[: filled.index(number)])):
            return number
        spoilt_series = fitting >= max(8, len(pairs) - 1) and not names.names_role(rows[number][0])
        spoilt_series = spoilt_series and not rises(rows[number])
        if (pairs[0][0] is pairs[0][1] or spoilt_series) and not is_detail(number):
            return number
    return len(rows)


def _is_named_gap(rows: Sequence[Row], filled: list[int], number: int) -> bool:
    """A row of data whose values are all missing: its text recurs in the same column below."""
    row = rows[number]
    below = [rows[later] for later in filled if later > number and len(rows[later]) == len(row)]
    above = filled.index(number) > 0
    return above and len(row) > 1 and bool(row[0]) and any(one[0] == row[0] for one in below)


def _header_above(rows: Sequence[Row], start: int, width: int) -> int | None:
    """Of the full rows just above the data, the one that looks most like names."""
    candidates: list[int] = []
    for number in reversed(range(start)):
        row = rows[number]
        cells = _header_cells(row, width)
        count = _count_filled(cells)
        if not count or row[0].startswith("```"):
            if candidates:
                break
            continue
        full = len(cells) >= width and (2 * count > width or (count > 0 and not cells[0]))
        if is_remark(row) and (len(cells) != width or width == 1 or candidates):
            break
        if full or (_is_units(row) and len(row) > 1):
            candidates.append(number)
        elif candidates:
            break

    def merit(number: int) -> tuple[bool, bool, int]:
        row = rows[number]
        distinct = len({cell.strip() for cell in row[:width]} - {""})
        has_role = any(names.names_role(cell) for cell in row[:LEADING_COLUMNS])
        return not _is_units(row), has_role, distinct

    return max(candidates, key=merit, default=None)


def _header_cells(row: Row, width: int) -> list[str]:
    cells = [_unquoted(cell) for cell in row]
    if cells and is_remark(row):
        cells[0] = cells[0].lstrip("# ")
        cells = cells[1:] if len(cells) > width and not cells[0] else cells
    if width == 1:
        return [" ".join(cells).strip()]
    while len(cells) > width and not cells[-1]:
        cells.pop()
    # R leaves out the name of its column of row names.
    return ["", *cells] if len(cells) == width - 1 > 1 and not names.names_role(cells[0]) else cells


def _unquoted(cell: str) -> str:
    """PhysioNet's exports put names between apostrophes."""
    cell = tidy(cell)
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


def _is_units(row: Row) -> bool:
    cells = [_unquoted(cell) for cell in row[:LEADING_COLUMNS] if cell.strip()]
    return bool(cells) and 2 * sum(map(names.is_unit, cells)) >= len(cells) + (len(cells) > 2)
