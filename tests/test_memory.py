import platform

import psutil
import pytest

from ushapelet.memory import release_memory


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc needs asking")
def test_memory_freed_between_blocks_in_use_goes_back_to_the_system():
    blocks = [b"x" * (50_000 + number % 2) for number in range(4000)]
    full = psutil.Process().memory_info().rss
    kept = blocks[::20]
    del blocks
    release_memory()
    assert full - psutil.Process().memory_info().rss > 100e6
    assert len(kept) == 200
