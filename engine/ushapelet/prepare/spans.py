"""Spans of time as steps hold them: a count of samples, or a duration in words."""

import math
import re

from ushapelet.errors import InputError
from ushapelet.timebase import TimeBase, parse_duration, to_samples

Span = int | float | str

_LONGEST = 2**50  # samples: longer than any data, and safe to add up
_RATE = re.compile(r"\s*(\d+\.?\d*)\s*(k?)hz\s*", re.IGNORECASE)


def plain_span(value: Span) -> Span:
    """The span checked, with a number in text turned into a number."""
    try:
        number = float(value)
    except ValueError:
        parse_duration(str(value))
        return str(value).strip()
    if isinstance(value, bool) or not 0 <= number <= _LONGEST:
        raise ValueError(value)
    return int(number) if number.is_integer() else number


def plain_spacing(value: Span) -> Span:
    """Like `plain_span`, but a rate such as "360 Hz" is allowed too, and zero is not."""
    spacing = str(value).strip() if _RATE.fullmatch(str(value)) else plain_span(value)
    if not 0 < (spacing_seconds(spacing) if isinstance(spacing, str) else spacing) < math.inf:
        raise ValueError(value)
    return spacing


def spacing_seconds(spacing: str) -> float:
    """Seconds between samples, from a duration or a rate."""
    if rate := _RATE.fullmatch(spacing):
        hertz = float(rate[1]) * (1000 if rate[2] else 1)
        return 1 / hertz if hertz else math.inf
    return parse_duration(spacing)


def in_samples(span: Span, time: TimeBase | None) -> float:
    """The span in samples, unrounded, so that repeating it does not drift."""
    if not isinstance(span, str):
        return span
    if time is None:
        return to_samples(span, time)  # refuses, in the words used for every length
    return min(parse_duration(span) / time.step, _LONGEST)


def whole_samples(span: Span, time: TimeBase | None, name: str, least: int = 0) -> int:
    """The span in whole samples; one under `least` is refused under its `name`."""
    samples = round(in_samples(span, time))
    if samples < least:
        raise InputError(f"{name} of {in_words(span)} is too short. It needs {least} samples.")
    return samples


def as_span(samples: float, time: TimeBase | None, digits: int = 2) -> Span:
    """A round span near `samples`: a duration where possible, which holds at another rate too."""
    if time is None or not samples:
        return plain_span(max(round(samples), 0) if digits < 3 else f"{samples:.{digits}g}")
    unit, per_sample = time.display_unit(samples)
    amount = f"{float(f'{samples * per_sample:.{digits}g}'):f}".rstrip("0").rstrip(".")
    return f"{amount} {unit}"


def in_words(span: Span) -> str:
    if isinstance(span, str):
        return span
    return "1 sample" if span == 1 else f"{span:,} samples"
