"""Sparse coding beside alphacsc and SPORCO on planted kernels, each on one thread."""

import argparse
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
PENALTIES = (0.1, 0.2, 0.4)


def ours(signal: np.ndarray, seed: int) -> np.ndarray:
    return (
        ushapelet.KernelLearner("sparse", 4, 64, random_state=seed, n_jobs=1).fit(signal).kernels_
    )


def alphacsc(signal: np.ndarray, seed: int, penalty: float) -> np.ndarray:
    """Its defaults, with seeds from the signal and the penalty as a share of the largest."""
    from alphacsc import BatchCDL

    model = BatchCDL(4, 64, rank1=False, reg=penalty, D_init="chunk", random_state=seed, verbose=0)
    with redirect_stdout(sys.stderr):
        return model.fit(signal[np.newaxis, np.newaxis]).D_hat_[:, 0]


def sporco(signal: np.ndarray, seed: int, penalty: float) -> np.ndarray:
    import sporco.fft
    from sporco.dictlrn.cbpdndl import ConvBPDNDictLearn

    sporco.fft.pyfftw_threads = 1
    start = np.random.default_rng(seed).normal(size=(64, 4))
    options = ConvBPDNDictLearn.Options({"MaxMainIter": 200}, dmethod="cns")
    model = ConvBPDNDictLearn(start, signal, penalty, options, dmethod="cns", dimK=0, dimN=1)
    return model.solve().squeeze().T


def measure(learn, **options) -> tuple[float, str]:
    """The mean CPU seconds, and each seed's recovery."""
    learn(planted(0, size=2000)[0], 0, **options)  # compiles and imports
    recoveries, start = [], time.process_time()
    with threadpool_limits(1):
        for seed in SEEDS:
            signal, truth = planted(seed)
            recoveries.append(f"{worst_recovery(truth, learn(signal, seed, **options)):.4f}")
    return (time.process_time() - start) / len(SEEDS), ", ".join(recoveries)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweep", action="store_true", help="try every penalty of the peers")
    # Each peer's best recovery that was found, and a penalty at which alphacsc is quicker.
    runs = [(sporco, 0.2), (alphacsc, 0.2), (alphacsc, 0.4)]
    if parser.parse_args().sweep:
        runs = [(peer, penalty) for peer in (sporco, alphacsc) for penalty in PENALTIES]
    warnings.simplefilter("ignore")
    print_header("Library", "CPU seconds", "Times ours", "Worst kernel of each seed")
    ours_took = 0.0
    for learn, options in [(ours, {}), *((peer, {"penalty": p}) for peer, p in runs)]:
        took, recoveries = measure(learn, **options)
        ours_took = ours_took or took
        name = " ".join([learn.__name__, *map(str, options.values())])
        print_row(name, took, took / ours_took, recoveries)
