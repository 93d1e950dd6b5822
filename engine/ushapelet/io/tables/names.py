"""What a column's name says about it."""

import re
from collections.abc import Sequence

from ushapelet.io.tables.cells import Kind, kind_of
from ushapelet.timebase import unit_seconds

_UNIT = re.compile(
    r"(?:[pnuµμmcdhkMG]?(?:V|A|W|Wh|VA|Pa|Hz|N|Nm|J|g|m|l|L|s|S|T|bar|mol|Ohm|Ω|M)|°[CFK]?|K|%|‰"
    r"|(?i:deg ?[CF]?|degrees?|celsius|mmhg|bpm|rpm|pp[mbt]|psi|db[am]?|rad|lux|ntu|psu|counts?"
    r"|a\.?u\.?|volts?|units?|secs?|seconds?|min|minutes?|h|hr|hours?|days?|years?|mph|ft|in|lb"
    r"|usd|eur|utc|ts|rn)|[CF$€£-])(?:\^?-?[123²³])?"
)
_BRACKETED = re.compile(r"(.*?)\s*(?:\(([^()]*)\)|\[([^\[\]]*)\])")
_QUANTITY = re.compile(r"\s*([-+−]?[\d.,]+)\s?([^\d\s.,].{0,15}?)\s*")
_NUMBERED = re.compile(r"(.*?)[ _.\-]?(\d+(?:\.\d+)?)")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_IDS = {
    *("id", "uid", "name", "series", "subject", "patient", "participant", "station", "site"),
    *("device", "meter", "trial", "case", "instance", "item", "entity", "record", "recording"),
    *("run", "animal", "individual", "machine", "ticker", "symbol", "key", "unit", "engine"),
    *("user", "customer", "store", "batch", "file", "filename"),
}
_LABELS = {
    *("label", "labels", "class", "classes", "target", "category", "group", "type", "species"),
    *("diagnosis", "activity", "anomaly", "annotation", "cluster", "klasse", "classe", "event"),
}
_KINDS = {"kind", "variable", "channel", "parameter", "measure", "metric", "signal", "sensor"}
_KINDS |= {"dim", "dimension", "feature", "quantity", "tag"}
_TIMES = {
    *("time", "times", "timestamp", "timestamps", "datetime", "date", "dates", "elapsed", "zeit"),
    *("datum", "tijd", "temps", "fecha", "tiempo", "timepoint", "timestep", "unixtime"),
}
_VAGUE_TIMES = {"t", "ts", "ds", "epoch", "period", "step", "cycle", "frame", "tick", "doy"}
_SHORT_UNITS = {"millis": "ms", "millisec": "ms", "micros": "us", "usec": "us"}
_CALENDAR_PARTS = {
    "year": "year yr yyyy",
    "quarter": "quarter qtr",
    "month": "month",
    "week": "week weekofyear",
    "day of year": "doy dayofyear yday yearday jday julianday",
    "weekday": "weekday dayofweek dow",
    "day": "day",
    "hour": "hour",
    "minute": "minute",
    "second": "second",
}
_PART_CALLED = {name: part for part, called in _CALENDAR_PARTS.items() for name in called.split()}
# These may be measurements too, such as a minimum or a heart rate.
_SHORTHAND = {"mo": "month", "mon": "month", "wk": "week", "dy": "day", "da": "day", "dd": "day"}
_SHORTHAND |= {"hr": "hour", "hh": "hour", "min": "minute", "sec": "second", "ms": "ms"}
_ROW_NUMBERS = {"", "idx", "row", "nr", "unnamed 0", "index level 0", "level 0", "rownames"}
_COUNTERS = _ROW_NUMBERS | {"index", "no", "n", "i", "sample", "samples", "record", "obs"}
_SAMPLE_PREFIXES = {"", "t", "time", "x", "v", "att", "attr", "val", "value", "f", "feature"}
_SAMPLE_PREFIXES |= {"step", "point", "p", "d", "day", "h", "hour", "w", "week", "month", "year"}


def words(name: str) -> list[str]:
    """ "SensorID (raw)" as ["sensor", "id"]."""
    match = _BRACKETED.fullmatch(name)
    bare = match[1] if match and match[1] else name
    parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower())
    return [_SHORT_UNITS.get(part, part) for part in parts]


def names_id(name: str) -> bool:
    parts = words(name)
    if len(parts) > 1 and parts[-1] in ("no", "nr", "number", "code"):
        parts = parts[:-1]
    return bool(parts) and (
        "".join(parts) in _IDS or parts[-1] in ("id", "name") or parts[0] == "id"
    )


def names_label(name: str) -> bool:
    parts = words(name)
    if len(parts) > 1:
        return parts[-1] in ("label", "class") or parts[0] in ("is", "class", "label")
    return bool(parts) and parts[0] in _LABELS


def may_name_amount(name: str) -> bool:
    """Of the names of labels, those that also name what is measured or forecast."""
    return words(name) in (["activity"], ["target"], ["anomaly"])


def names_kind(name: str) -> bool:
    return not _KINDS.isdisjoint(words(name)[:1])


def names_time(name: str) -> bool:
    """Whether the name surely means the time of each row: "Time (s)", but not "reaction time"."""
    parts = words(name)
    rest = [part for part in parts if part not in _TIMES and not unit_seconds(part)]
    return not _TIMES.isdisjoint(parts) and set(rest) <= {
        "stamp",
        "utc",
        "gmt",
        "local",
        "unix",
        "in",
    }


def may_name_time(name: str) -> bool:
    parts = words(name)
    return bool(parts) and (
        not _TIMES.isdisjoint(parts)
        or parts[0] in _VAGUE_TIMES
        or names_month(name)
        or (bool(unit_seconds(parts[0])) and parts[0] not in ("y", "d", "w", "h"))
    )


def names_month(name: str) -> bool:
    return "".join(words(name)) in ("yyyymm", "yearmonth", "ym")


def calendar_part(name: str, shorthand: bool = False) -> str | None:
    """Such as "year" for "Yr"."""
    joined = "".join(words(name))
    return _PART_CALLED.get(joined) or (_SHORTHAND.get(joined) if shorthand else None)


def month_number(name: str) -> int | None:
    start = name[:3].lower()
    return _MONTHS.index(start) + 1 if start in _MONTHS else None


def names_counter(name: str, surely: bool = False) -> bool:
    """Columns called "N", "obs" and "sample" may also hold measurements."""
    parts = words(name)
    if len(parts) == 2 and parts[1] in ("no", "nr", "number", "index"):
        return parts[0] in _COUNTERS
    return " ".join(parts) in (_ROW_NUMBERS if surely else _COUNTERS)


def names_role(name: str) -> bool:
    return names_id(name) or names_label(name) or names_time(name)


def is_unit(text: str) -> bool:
    text = text.strip()
    if re.fullmatch(r"\(.*\)|\[.*\]|(?i:[ymdhs]{2,4}[-/.:][-ymdhs/.: ]+)", text):
        return True
    return all(_UNIT.fullmatch(part) for part in re.split(r"[/·* ]", text)) or bool(
        _UNIT.fullmatch(text)
    )


def split_unit(name: str) -> tuple[str, str]:
    """ "Flow (l/s)" as ("Flow", "l/s"); "Flow (north)" has no unit."""
    match = _BRACKETED.fullmatch(name)
    if match and match[1] and (match[3] or (match[2] and is_unit(match[2]))):
        return match[1], match[3] or match[2]
    return name, ""


def split_quantity(cell: str) -> tuple[str, str] | None:
    """ "1.5 °C" as ("1.5", "°C"); None for other text."""
    match = _QUANTITY.fullmatch(cell)
    if match and kind_of(match[1]) is Kind.NUMBER and is_unit(match[2]):
        return match[1], match[2]
    return None


def time_unit(name: str) -> str | None:
    """The unit in "Time (ms)", "time_s" or "hours"."""
    written = re.findall(r"[^\W_]+", name.lower())
    parts = [_SHORT_UNITS.get(part, part) for part in (*words(name), *written)]
    units = [part for part in parts if part not in _VAGUE_TIMES and unit_seconds(part)]
    return units[-1] if units else None


def are_times(names: Sequence[str]) -> bool:
    ends = (*names[:3], *names[-1:])
    return len(names) > 2 and all(kind_of(name) in (Kind.DATE, Kind.CLOCK) for name in ends)


def are_months(names: Sequence[str]) -> bool:
    return tuple(name[:3].lower() for name in names) == _MONTHS


def are_sample_numbers(names: Sequence[str]) -> bool:
    """Whether names count samples (0, 1, 2 or t1, t2, t3), not things (sensor1, sensor2)."""
    if len(names) > 2 and all(kind_of(name) is Kind.NUMBER for name in names[:50]):
        return True
    matches = [_NUMBERED.fullmatch(name) for name in names[:50]]
    prefixes = {match[1].lower() if match else None for match in matches}
    return len(names) > 2 and len(prefixes) == 1 and prefixes <= _SAMPLE_PREFIXES
