import os
import subprocess
import sys

import awkward
import naive

# The vector width of the other kind of processor, compiled for this one.
SCRIPT = """
import numba
numba.njit(lambda: 0)()
has_wide = "+avx512f" in numba.core.codegen.get_host_cpu_features()
numba.core.codegen.get_host_cpu_features = lambda: "" if has_wide else "+avx512f"
import awkward, ushapelet
from ushapelet.distance.vectors import LANES
assert LANES == (8 if has_wide else 16)
data = awkward.make(0, [awkward.ragged, awkward.flat_tail], count=37)
print(list(ushapelet.search(data, 8))[-1].best.gap)
"""


def test_the_other_vector_width_equals_the_oracle(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", SCRIPT]
    printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    data = awkward.make(0, [awkward.ragged, awkward.flat_tail], count=37)
    assert abs(float(printed) - max(naive.gaps(data, 8).values())) < 1e-6
