"""How much a file may hold. Each limit is checked before the memory is taken."""

from ushapelet.errors import InputError

MAX_FILE_BYTES = 8 * 10**9
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_PACKING_RATIO = 250
MAX_FILES = 100_000
MAX_SAMPLES = 2 * 10**9
MAX_TABLE_CELLS = 500 * 10**6
MAX_SHEET_CELLS = 50 * 10**6
MAX_COLUMNS = 2 * 10**6

_ALWAYS_UNPACKED = 250 * 10**6


def require_at_most(count: float, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(
            f"It holds more than the limit of {limit:,} {things}. Split it, or save a part of it."
        )


def check_samples(count: float) -> None:
    require_at_most(count, MAX_SAMPLES, "samples")


def check_unpacked(unpacked: int, packed: int) -> None:
    limit = min(MAX_UNPACKED_BYTES, max(_ALWAYS_UNPACKED, MAX_PACKING_RATIO * packed))
    if unpacked > limit:
        raise InputError(
            f"It unpacks to more than {limit / 1e6:,.0f} MB, the limit for a packed file of its "
            "size. Unpack it yourself and open the files that you need."
        )
