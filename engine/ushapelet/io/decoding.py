"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from ushapelet.errors import InputError

_USUAL = ["utf_8", "utf_16", "cp1252"]


def encoding_of(data: bytes) -> str:
    """The first of the usual encodings in which `data` is valid."""
    matches = from_bytes(data, cp_isolation=_USUAL, threshold=100, preemptive_behaviour=False)
    valid = {name for match in matches for name in match.could_be_from_charset}
    for name in _USUAL:
        if name in valid:
            return name
    raise InputError('It is not text in a usual encoding. Save it as UTF-8, or set "encoding".')


def decode(data: bytes, encoding: str | None = None) -> str:
    try:
        text = data.decode(encoding or ("ascii" if data.isascii() else encoding_of(data)))
    except UnicodeError as error:
        raise undecodable(error) from None
    return text.removeprefix("\ufeff")


def undecodable(error: UnicodeError) -> InputError:
    return InputError(f'Its text is cut off or in another encoding ({error}). Set "encoding".')


def read_lines(path: Path, encoding: str | None) -> list[str]:
    text = decode(path.read_bytes(), encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
