"""How much memory is free, and refusing what cannot fit in it."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

from ushapelet.errors import InputError

# Less than this is found among what the process has freed and still holds.
_SLIGHT_BYTES = 32 << 20
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # versions 2 and 1


def free_memory() -> int:
    """The bytes that this process could still take, within every limit that is set on it."""
    import psutil

    process = psutil.Process()
    own = process.memory_info()
    room = [psutil.virtual_memory().available + psutil.swap_memory().free]
    # Mapped files do not count against a container, since they are given up when it is full.
    room += [limit - own.rss + getattr(own, "shared", 0) for limit in _container_limits()]
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        room.append(limit - own.vms)
    return max(0, int(min(room)))


def _container_limits() -> list[int]:
    """Those of this process's control group and of the groups above it, which psutil lacks."""
    limits = []
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents) if controller in _LIMIT_FILES else ():
            with suppress(OSError, ValueError):  # no such file, or "max"
                file = _GROUPS / controller / folder / _LIMIT_FILES[controller]
                limits.append(int(file.read_text()))
    return limits


def release_memory() -> None:
    """Give freed memory back to the system. glibc keeps what lies between blocks in use."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def require_memory(need: float, job: str, remedy: str, sure: float = 1.0) -> None:
    """Refuse a `job` that takes about `need` bytes, and at least the `sure` share of them."""
    if sure * need > _SLIGHT_BYTES and sure * need > (free := free_memory()):
        raise InputError(
            f"{job} needs about {in_words(need)} of memory, and {in_words(free)} is free. "
            f"{remedy}, or close other programs."
        )


def in_words(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
