"""Recovery of 4 planted kernels of 64 samples from 50,000, given only their number and length."""

import sys
from pathlib import Path

import numpy as np

import ushapelet
from common import print_header, print_row

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from planted import planted, worst_recovery

CONDITIONS = [{}, {"cover": 1.6}, {"noise": 0.1}]
KINDS = {
    "sparse": ("smooth", "white", "damped"),
    "spherical": ("smooth", "white", "damped"),
    "nmf": ("bumps",),
}

if __name__ == "__main__":
    print_header("Method", "Kernels", "As planted", "Twice as dense", "Noise 0.1")
    for method, kinds in KINDS.items():
        for kind in kinds:
            worst = np.ones(len(CONDITIONS))
            for seed, column in np.ndindex(10, len(CONDITIONS)):
                signal, truth = planted(100 + seed, kind=kind, **CONDITIONS[column])
                learner = ushapelet.KernelLearner(method, 4, 64, random_state=seed).fit(signal)
                worst[column] = min(worst[column], worst_recovery(truth, learner.kernels_))
            print_row(method, kind, *(f"{value:.3f}" for value in worst))
