"""Sparse coding beside alphacsc and SPORCO on planted kernels, each on one thread."""

import sys
import time
import warnings
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import ushapelet
from common import print_header, print_row

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from planted import planted, worst_recovery

SEEDS = range(3)


def ours(signal: np.ndarray, seed: int) -> np.ndarray:
    return (
        ushapelet.KernelLearner("sparse", 4, 64, random_state=seed, n_jobs=1).fit(signal).kernels_
    )


def alphacsc(signal: np.ndarray, seed: int) -> np.ndarray:
    """Its defaults, with seeds from the signal and a penalty of a fifth of the largest."""
    from alphacsc import BatchCDL

    model = BatchCDL(4, 64, rank1=False, reg=0.2, D_init="chunk", random_state=seed, verbose=0)
    with redirect_stdout(sys.stderr):
        return model.fit(signal[np.newaxis, np.newaxis]).D_hat_[:, 0]


def sporco(signal: np.ndarray, seed: int) -> np.ndarray:
    import sporco.fft
    from sporco.dictlrn.cbpdndl import ConvBPDNDictLearn

    sporco.fft.pyfftw_threads = 1
    start = np.random.default_rng(seed).normal(size=(64, 4))
    options = ConvBPDNDictLearn.Options({"MaxMainIter": 200}, dmethod="cns")
    model = ConvBPDNDictLearn(start, signal, 0.2, options, dmethod="cns", dimK=0, dimN=1)
    return model.solve().squeeze().T


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header("Library", "CPU seconds", "Times ours", "Worst kernel of each seed")
    ours_took = 0.0
    for learn in (ours, alphacsc, sporco):
        learn(planted(0, size=2000)[0], 0)  # compiles and imports
        recoveries, start = [], time.process_time()
        with threadpool_limits(1):
            for seed in SEEDS:
                signal, truth = planted(seed)
                recoveries.append(f"{worst_recovery(truth, learn(signal, seed)):.4f}")
        took = (time.process_time() - start) / len(SEEDS)
        ours_took = ours_took or took
        print_row(learn.__name__, took, took / ours_took, ", ".join(recoveries))
