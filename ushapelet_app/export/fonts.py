"""Fonts that hold a figure's characters."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from matplotlib import font_manager

_PLAIN = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
_JAPANESE = "IPAexGothic"
# Tried in turn for what the plain font lacks. Those after the first two are the system's.
_WIDER = (
    *("DejaVu Sans", _JAPANESE, "Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans CJK KR"),
    *("Hiragino Sans", "PingFang SC", "Apple SD Gothic Neo", "Arial Unicode MS", "Yu Gothic"),
    *("Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI", "Noto Sans Devanagari"),
    *("Noto Sans Thai", "Droid Sans Fallback"),
)


def printable(text: str) -> str:
    """Control characters, which no font draws and SVG forbids, become spaces."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def fonts_for(text: str) -> tuple[list[str], str]:
    """The families that `text` needs, and the characters that none of them has."""
    installed = _installed()
    families: list[str] = []
    lacking = {c for c in text if c.isprintable()}
    for family in (next(name for name in _PLAIN if name in installed), *_WIDER):
        if family in installed and (not families or (lacking and lacking & _characters(family))):
            families.append(family)
            lacking -= _characters(family)
    return families, "".join(sorted(lacking))


@cache
def _installed() -> frozenset[str]:
    # Found and not imported: importing it would change matplotlib's font for the whole process.
    package = find_spec("matplotlib_fontja")
    for file in (
        Path(package.origin).parent.glob("fonts/*.ttf") if package and package.origin else ()
    ):
        font_manager.fontManager.addfont(file)
    return frozenset(font_manager.get_font_names())


@cache
def _characters(family: str) -> frozenset[str]:
    file = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(map(chr, font_manager.get_font(file).get_charmap()))
