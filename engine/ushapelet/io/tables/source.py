"""A text file as its first lines, then as blocks of whole lines."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from ushapelet.errors import InputError
from ushapelet.io.decoding import decode

_HEAD_LINES = 200
_HEAD_BYTES = 1 << 19
_FEWEST_HEAD_LINES = 8
_BLOCK_BYTES = 1 << 21
_LONGEST_LINE = 1 << 27
_LINES_IN_A_CELL = 100


class TextSource:
    """Lines and blocks come as bytes of an encoding that extends ASCII."""

    def __init__(self, opener: Callable[[], IO[bytes]], size: int, encoding: str | None) -> None:
        self.size = size
        self._opener = opener
        with opener() as stream:
            start = stream.read(1 << 16)
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = encoding or "utf-16"
        if encoding is None and sum(map(start.count, range(9))) > len(start) / 50:
            raise InputError(
                "It holds binary data, not a table of text. Check that its name has the right "
                'ending, or export it as CSV. For UTF-16 without a mark, set "encoding".'
            )
        self._encoding = encoding
        self._translated = bool(encoding) or b"\r" in start.replace(b"\r\n", b"")[:-1]

    @contextmanager
    def _open(self) -> Iterator[IO[Any]]:
        try:
            with self._opener() as stream:
                # Latin-1 passes every byte through, so that only the line ends change.
                encoding = self._encoding or "latin-1"
                yield io.TextIOWrapper(stream, encoding) if self._translated else stream
        except UnicodeError as error:
            raise InputError(
                f'Its text is cut off or in another encoding ({error}). Set "encoding".'
            ) from None

    def _bytes(self, piece: str | bytes) -> bytes:
        if isinstance(piece, bytes):
            return piece
        return piece.encode("utf-8" if self._encoding else "latin-1")

    def _line(self, stream: IO[Any]) -> bytes:
        line = stream.readline(_LONGEST_LINE)
        if len(line) == _LONGEST_LINE:
            raise InputError(
                f"A line is longer than the limit of {_LONGEST_LINE:,} characters. Save a long "
                "recording as a column."
            )
        return self._bytes(line)

    def _finish_row(self, piece: bytes, stream: IO[Any]) -> bytes:
        """`piece`, with the lines that an open quotation runs on into."""
        if b'"' in piece and piece.count(b'"') % 2:
            for _ in range(_LINES_IN_A_CELL):
                piece += (line := self._line(stream))
                if line.count(b'"') % 2 or not line:
                    break
        return piece

    def head(self, skip: int) -> list[str]:
        """The lines to skip, and enough more to see the table's structure."""
        lines: list[bytes] = []
        size = 0
        with self._open() as stream:
            while len(lines) < skip + _HEAD_LINES and (line := self._line(stream)):
                lines.append(line)
                size += len(line)
                if size > _HEAD_BYTES and len(lines) >= skip + _FEWEST_HEAD_LINES:
                    break
        return list(io.StringIO(decode(b"".join(lines)), newline="\n"))

    def blocks(self, skip: int) -> Iterator[tuple[bytes, bool]]:
        """Blocks after the first `skip` lines, each with whether it is the last."""
        with self._open() as stream:
            for _ in range(skip):
                self._line(stream)
            block = b""
            while piece := self._bytes(stream.read(_BLOCK_BYTES)):
                piece = self._finish_row(piece + self._line(stream), stream)
                # A short rest joins the block before it, so that a footer is never split.
                if block and len(piece) >= _BLOCK_BYTES:
                    yield block, False
                    block = b""
                block += piece
            yield block, True

    def rows(self, skip: int) -> Iterator[tuple[int, bytes]]:
        """Each row's line number and bytes. Slow: for messages."""
        with self._open() as stream:
            number = 1 + sum(1 for _ in islice(stream, skip))
            while line := self._line(stream):
                line = self._finish_row(line, stream)
                yield number, line
                number += line.count(b"\n")
