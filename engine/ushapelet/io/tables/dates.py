"""Dates and times of day, as people spell them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ushapelet.errors import InputError
from ushapelet.io.problems import quoted
from ushapelet.io.reading import ChoiceNeeded
from ushapelet.io.tables.zones import zone_with_offsets

_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[ap]m)?"
_OFFSET = r"\s?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|\d{4}[-/m]\d\d?|\d\d?/\d{4}"
    rf"|(?:\d\d?\.?[- /]?)?{_MONTH}[- /]?(?:\d\d?,? )?(?:\d{{4}}|\d\d)|\d{{4}}[- ]{_MONTH}"
    r"|\d{4}[- ]?q[1-4]|q[1-4][- ]?\d{4}|\d{4}-w\d\d|\d{8}(?=[ t]))"
    rf"(?:(?:t|,? +)(?:{_TIME}|\d{{6}})(?:{_OFFSET})?)?",
    re.IGNORECASE,
)
CLOCK = re.compile(rf"(?:-?\d+ days?,? \+?)?{_TIME}", re.IGNORECASE)
PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?")

# Spellings are first reduced to words and numbers between single spaces.
_REWRITES = (
    (r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", ""),
    (r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", r" \1 "),
    (r"(?i)^q([1-4])[- ]?(\d{4})$", r"\2q\1"),
    *((rf"(?i)^(\d{{4}})[- ]?q{quarter + 1}$", rf"\1 {3 * quarter + 1}") for quarter in range(4)),
    (r"(?i)-w(\d\d)$", r" w\1 1"),
    (r"(?i)(\d)[tm](\d)", r"\1 \2"),
    (r"[-/., ]+", " "),
    (r"^ | $", ""),
)
_CLEAR_DATES = (
    *("%Y %m %d", "%Y %m", "%m %Y", "%Y%m%d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y"),
    *("%b %y", "%Y %b", "%G w%V %u"),
)
_ORDERED_DATES = {True: ("%d %m %Y", "%d %m %y"), False: ("%m %d %Y", "%m %d %y")}
_STAMP = "datetime64[us]"


def looks_like_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def to_dates(
    cells: pa.Array | pa.ChunkedArray, day_first: bool | None, place: Callable[[int], str]
) -> tuple[pd.DatetimeIndex, bool | None]:
    """Timestamps (NaT for a null), and the order of day and month where the spelling needs one."""
    cells, offsets = _split_offsets(pc.utf8_trim_whitespace(cells), place)
    try:
        wall = cells.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
        day_first = None
    except pa.ArrowInvalid:
        wall, day_first = _spelled_dates(cells, day_first, place)
    if offsets is None:
        return pd.DatetimeIndex(wall), day_first
    utc = pd.DatetimeIndex(wall - offsets.astype("timedelta64[m]"), tz="UTC")
    return utc.tz_convert(zone_with_offsets(utc, offsets)), day_first


def to_clock(cells: pa.Array | pa.ChunkedArray, place: Callable[[int], str]) -> pd.TimedeltaIndex:
    """Times such as 14:30, 2:30:05 PM, 01:05.25 (minutes and seconds) or 2 days 00:00:10."""
    parts = pc.extract_regex(
        pc.utf8_trim(cells, " '"),
        r"(?i)^\s*(?:(?P<n>-?)(?P<d>\d{1,5}) days?,? \+?)?(?P<h>\d{1,6}):(?P<m>[0-5]\d)"
        r"(?::(?P<s>[0-5]\d))?(?:[.,](?P<f>\d+))? ?(?P<p>[ap]?)m?\s*$",
    )
    if parts.null_count > cells.null_count:
        row = pc.index(pc.and_(pc.is_null(parts), pc.is_valid(cells)), True).as_py()
        raise _not_a_time(place(row), cells[row].as_py())

    def part(name: str, prefix: str = "0") -> np.ndarray:
        text = pc.binary_join_element_wise(prefix, pc.struct_field(parts, name), "")
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def given(name: str, pattern: str = ".") -> np.ndarray:
        found = pc.match_substring_regex(pc.struct_field(parts, name), pattern)
        return found.fill_null(False).to_numpy(zero_copy_only=False)

    hours = np.where(given("p"), part("h") % 12 + 12 * given("p", "[pP]"), part("h"))
    minutes = hours * 60 + part("m")
    stopwatch = given("f").any() and not given("s").any()
    seconds = (minutes if stopwatch else minutes * 60 + part("s")) + part("f", "0.")
    if given("d").any():
        seconds += np.where(given("n"), -86_400, 86_400) * part("d")
    return pd.to_timedelta(np.round(seconds * 1e6), unit="us")


def _split_offsets(
    cells: pa.Array, place: Callable[[int], str]
) -> tuple[pa.Array, np.ndarray | None]:
    """The cells without their offsets from UTC, and those offsets in minutes."""
    ending = rf":\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])?(?P<offset>{_OFFSET})$"
    first = pc.drop_null(cells)[:1].to_pylist()
    if not first or not re.search(ending, first[0]):
        return cells, None
    found = pc.struct_field(pc.extract_regex(cells, ending), "offset")
    if found.null_count > cells.null_count:
        row = pc.index(pc.and_(pc.is_null(found), pc.is_valid(cells)), True).as_py()
        raise _not_a_time(place(row), cells[row].as_py())
    distinct = pc.unique(found.drop_null())
    minutes = []
    for text in distinct.to_pylist():
        digits = re.sub(r"\D", "", text).ljust(4, "0")
        minutes.append((-1 if "-" in text else 1) * (int(digits[:2]) * 60 + int(digits[2:])))
    codes = pc.index_in(found, distinct).fill_null(0).to_numpy(zero_copy_only=False)
    return pc.replace_substring_regex(cells, f"{_OFFSET}$", ""), np.array(minutes)[codes]


def _spelled_dates(
    cells: pa.Array, day_first: bool | None, place: Callable[[int], str]
) -> tuple[np.ndarray, bool | None]:
    # Days and times repeat far more than whole timestamps, so each part is parsed once.
    parts = pc.extract_regex(cells, r"^(?P<day>.*?)(?:(?:T|,? +)(?P<time>\d+:\d\d.*))?$")
    days = pc.struct_field(parts, "day")
    distinct = plain = pc.unique(days.drop_null())
    codes = pc.index_in(days, distinct).fill_null(len(distinct)).to_numpy(zero_copy_only=False)
    for pattern, replacement in _REWRITES:
        plain = pc.replace_substring_regex(plain, pattern, replacement)
    texts = pd.Series(plain.to_pylist(), dtype=object)
    times = pc.struct_field(parts, "time")
    clock = to_clock(pc.if_else(pc.equal(times, ""), "0:00", times), place).to_numpy()

    example = distinct[0].as_py()
    ordered = re.match(r"\d\d?([-/.])\d\d?[-/.]\d", example)
    if day_first is None and ordered and ordered[1] == ".":
        day_first = True
    orders = [True, False] if ordered and day_first is None else [day_first is not False]
    tried = {order: _parse_days(texts, _ORDERED_DATES[order] + _CLEAR_DATES) for order in orders}
    valid = {
        order: (np.append(parsed, np.datetime64("NaT", "us"))[codes] + clock).astype(_STAMP)
        for order, parsed in tried.items()
        if not np.isnat(parsed).any()
    }
    if not valid:
        furthest = max(int(np.isnat(parsed).argmax()) for parsed in tried.values())
        row = int(np.argmax(codes == furthest))
        raise _not_a_time(place(row), cells[row].as_py())
    if len(valid) == 2 and not np.array_equal(tried[True], tried[False]):
        valid = {order: stamps for order, stamps in valid.items() if _unbroken(stamps)}
        if len(valid) != 1 or len(distinct) == 1:
            raise ChoiceNeeded(
                f"Dates such as {quoted(distinct[-1].as_py())} could have the day or the month "
                'first. Set "day_first" to say which.',
                "day_first",
                [True, False],
            )
    order, stamps = next(iter(valid.items()))
    return stamps, order if ordered else None


def _parse_days(texts: pd.Series, formats: tuple[str, ...]) -> np.ndarray:
    """Days from the first on, NaT from where one fits no format."""
    parsed = np.full(len(texts), np.datetime64("NaT", "us"))
    unused = [day + time for day, time in product(formats, ("", " %H%M%S"))]
    while (left := np.isnat(parsed)).any():
        form = next((form for form in unused if _fits(texts[left.argmax()], form)), None)
        if form is None:
            break
        unused.remove(form)
        parsed[left] = pd.to_datetime(texts[left], format=form, errors="coerce").to_numpy(_STAMP)
        if "%y" in form:
            parsed[left] = _in_nearest_years(parsed[left])
    return parsed


def _in_nearest_years(days: np.ndarray) -> np.ndarray:
    """Two digits are parsed as 1969 to 2068, but the year before 69 is 1968."""
    dates = pd.DatetimeIndex(days)
    years = np.unique(dates.dropna().year)
    if len(years) < 2 or np.diff(years).max() <= years[0] + 100 - years[-1]:
        return days
    late = dates.year > years[np.diff(years).argmax()]
    return dates.where(~late, dates - pd.DateOffset(years=100)).to_numpy(_STAMP)


def _fits(text: str, form: str) -> bool:
    with suppress(ValueError):
        return bool(datetime.strptime(text, form))
    return False


def _unbroken(stamps: np.ndarray) -> bool:
    """Whether no step is much longer than a day or the usual step, as a wrong order makes it."""
    steps = np.diff(np.unique(stamps[~np.isnat(stamps)])) / np.timedelta64(1, "D")
    return bool(len(steps)) and bool(steps.max() <= max(1, 1.2 * np.median(steps)))


def _not_a_time(place: str, text: str) -> InputError:
    return InputError(
        f"In {place}, {quoted(text)} is not a date or time as the rest are written. Correct the "
        "cell, or write the column like 2024-01-31 14:30."
    )
