"""Series written as Python or NumPy prints them: [0.38, 0.32, ...]."""

import io
import re

from ushapelet.errors import InputError
from ushapelet.io.tables.source import TextSource

_OPENING = re.compile(
    r"""[\s"]*+(?:(?:array\(|[\[(\s]){0,20}\[\s*(?:[-+]?\.?\d|nan|None)|\[?\([-+.\deE]+, )"""
)
_LIST = re.compile(rb"[\[(]([^\[\]()]*)[\])]")
_BETWEEN = re.compile(rb"""(?:[\s,"\[\]()]|array|\xef\xbb\xbf)*+""")
_THREE_DEEP = re.compile(rb"\[\s*\[\s*\[")


def lists_as_rows(source: TextSource, skip: int) -> TextSource | None:
    """A table with a row for each list, or None if the text is not made of lists."""
    if not _OPENING.match("".join(source.head(skip)[skip : skip + 3])):
        return None
    text = b"".join(block for block, _ in source.blocks(skip))
    parts = _LIST.split(text)
    beside = [part for part in parts[::2] if not _BETWEEN.fullmatch(part)]
    if beside and not any(b"[" in part for part in beside):
        return None
    if beside or _THREE_DEEP.search(text):
        raise InputError(
            "It starts as lists of numbers in brackets, but a list is not closed, or is nested "
            "too deeply. Keep one list for each series, or save it as CSV."
        )
    rows = (one if b"," in one else b",".join(one.split()) for one in parts[1::2])
    table = b"".join(b" ".join(row.split()) + b"\n" for row in rows)
    return TextSource(lambda: io.BytesIO(table), len(table), None)
