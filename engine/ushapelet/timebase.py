"""The spacing of samples in time, and lengths given as durations."""

import re
from dataclasses import dataclass
from numbers import Integral

from ushapelet.errors import InputError

_DAY = 86_400.0
_YEAR = 365.25 * _DAY
_SECONDS = {
    **dict.fromkeys(("us", "µs", "microsecond"), 1e-6),
    **dict.fromkeys(("ms", "msec", "millisecond"), 1e-3),
    **dict.fromkeys(("s", "sec", "second"), 1.0),
    **dict.fromkeys(("min", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
    **dict.fromkeys(("d", "day"), _DAY),
    **dict.fromkeys(("w", "week"), 7 * _DAY),
    "month": _YEAR / 12,
    "quarter": _YEAR / 4,
    **dict.fromkeys(("y", "year"), _YEAR),
}
THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+")
_DISPLAY_UNITS = ("years", "months", "days", "h", "min", "s", "ms", "µs")
_AMOUNT = re.compile(r"\s*(\d+(?:\.\d*)?|\.\d+)\s*([^\W\d]*)\s*")


def unit_seconds(unit: str) -> float | None:
    """Seconds in a unit such as "ms" or "hours"; None for an unknown one."""
    unit = unit.lower()
    return _SECONDS.get(unit) or _SECONDS.get(unit.removesuffix("s"))


def parse_duration(text: str) -> float:
    """Seconds in a duration such as "200 ms" or "2 days"."""
    match = _AMOUNT.fullmatch(text)
    seconds = unit_seconds(match[2]) if match else None
    if match is None or seconds is None:
        raise InputError(
            f'"{text}" is not a duration. Write it like "200 ms", "15 min" or "1 day".'
        )
    return float(match[1]) * seconds


@dataclass(frozen=True)
class TimeBase:
    """Samples `step` seconds apart. A month counts as a twelfth of a 365.25-day year."""

    step: float

    @property
    def rate(self) -> float:
        """Samples per second."""
        return 1 / self.step

    def display_unit(self, samples: float) -> tuple[str, float]:
        """A readable unit for a span of `samples`, and the size of one sample in that unit."""
        for unit in _DISPLAY_UNITS:
            per_sample = self.step / (unit_seconds(unit) or 1)
            if samples * per_sample >= (1 if unit == "s" else 2):
                break
        return unit, per_sample

    def describe(self, samples: float) -> str:
        """A span of samples in words, such as "139 ms"."""
        unit, per_sample = self.display_unit(samples)
        amount = samples * per_sample
        return f"{amount:,.0f} {unit}" if amount >= 100 else f"{amount:.3g} {unit}"


def to_samples(length: int | str, time: TimeBase | None) -> int:
    """A count of samples (50 or "50") or a duration ("200 ms") as a count of samples."""
    if isinstance(length, Integral) and not isinstance(length, bool):
        return int(length)
    if not isinstance(length, str):
        raise InputError(
            f'A length is a whole number of samples or a duration like "200 ms", not {length!r}.'
        )
    if re.fullmatch(r"\s*-?\d+\s*", length):
        return int(length)
    if THOUSANDS.fullmatch(length := length.strip()):
        raise InputError(
            f'"{length}" could be one length or several. Write {length.replace(",", "")} for one, '
            "or give each of several apart, such as 30, 50."
        )
    seconds = parse_duration(length)
    if time is None:
        raise InputError(
            f'The data has no sampling rate, so "{length}" cannot be turned into samples. '
            "Give the length in samples, or set the rate."
        )
    return round(seconds / time.step)


def require_spacing(fitted: TimeBase | None, given: TimeBase | None) -> None:
    """A model's shapes count samples, so at another rate they would stand for other shapes."""
    if fitted and given and not 0.99 < given.step / fitted.step < 1.01:
        raise InputError(
            f"The model was fitted to samples {fitted.describe(1)} apart, and these are "
            f"{given.describe(1)} apart. Resample them first."
        )
