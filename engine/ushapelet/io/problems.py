"""Turn failures into messages that name the file, the place and the cause."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from ushapelet.errors import InputError


@contextmanager
def about(name: str) -> Iterator[None]:
    """Put a file's name before any message about it, the system's included."""
    try:
        yield
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{name}: {cause}. Check its name and its folder.") from error


@contextmanager
def expecting(kind: str, path: Path) -> Iterator[None]:
    """Report a library's failure to parse `path`. Libraries raise every type for a broken file."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except MemoryError:  # a damaged file, too, may ask for any amount
        raise InputError(
            "There is not enough memory to read it. Close other programs or save a part of it. "
            "If it is small, it is damaged: export it again."
        ) from None
    except Exception as error:
        detail = str(error).strip().partition("\n")[0]
        for folder in (path.resolve().parent, path.absolute().parent):
            detail = detail.replace(f"{folder}{os.sep}", "")
        raise InputError(
            f"It is cut off, damaged or not {kind} ({detail[:160] or type(error).__name__}). "
            "Copy or export it again, and check that its name has the right ending."
        ) from error


def quoted(text: object) -> str:
    text = str(text)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listed(names: Iterable[object], most: int = 6) -> str:
    shown = [quoted(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
