import os
import subprocess
import sys

import awkward
import naive
from ushapelet.distance.vectors import LANES

# The vector width of the other kind of processor, compiled for this one.
SCRIPT = """
import sys
from ushapelet.lanes import vector_lanes
vector_lanes(int(sys.argv[1]))
import awkward, ushapelet
from ushapelet.distance.vectors import LANES
assert LANES == int(sys.argv[1])
data = awkward.make(0, [awkward.ragged, awkward.flat_tail], count=37)
print(list(ushapelet.search(data, 8))[-1].best.gap)
"""


def test_the_other_vector_width_equals_the_oracle(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", SCRIPT, str(8 if LANES == 16 else 16)]
    printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    data = awkward.make(0, [awkward.ragged, awkward.flat_tail], count=37)
    assert abs(float(printed) - max(naive.gaps(data, 8).values())) < 1e-6
