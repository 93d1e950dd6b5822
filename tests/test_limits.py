"""The stated limits that are quick to try, under a cap on memory and on processor time."""

import subprocess
import sys

import numpy as np
import pytest

from stated_limits import LIMITS, attempt, capped_process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are those of Linux")
_CPU_SECONDS = 120  # with room for imports and for compiling
# The command, with little room left once it has read its file.
_CRAMPED = """
import resource, sys, psutil, ushapelet
from ushapelet_app.cli import main

job = getattr(ushapelet, sys.argv[1])

def cramped(*given, **options):
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 30 * 10**6, -1))
    return job(*given, **options)

setattr(ushapelet, sys.argv[1], cramped)
sys.exit(main())
"""


def quick(side):
    return [name for name, limit in LIMITS.items() if side in limit.quick]


@pytest.fixture(scope="module")
def process():
    with capped_process() as capped:
        yield capped


@pytest.mark.parametrize("name", quick("past"))
def test_just_past_a_limit_is_refused_by_name(process, name, tmp_path):
    assert LIMITS[name].cause in str(attempt(process, name, True, tmp_path, _CPU_SECONDS).refusal)


@pytest.mark.parametrize("name", quick("at"))
def test_a_limit_itself_is_within_reach(process, name, tmp_path):
    assert attempt(process, name, False, tmp_path, _CPU_SECONDS).refusal is None


@pytest.mark.parametrize("job", ["search", "cluster"])
def test_a_command_that_cannot_fit_in_memory_is_refused(job, tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).random((50_000, 200), np.float32))
    command = [sys.executable, "-c", _CRAMPED, job, tmp_path / "x.npy"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr
    assert "needs about" in ended.stderr.splitlines()[-1]
