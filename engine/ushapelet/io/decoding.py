"""Bytes to text."""

from pathlib import Path


def decode(data: bytes, encoding: str | None = None) -> str:
    if data.isascii() and not encoding:  # the library is slow to import
        return data.decode()
    from bs4 import UnicodeDammit

    given = [encoding] if encoding else []
    return UnicodeDammit(data, given, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def read_lines(path: Path, encoding: str | None) -> list[str]:
    text = decode(path.read_bytes(), encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
