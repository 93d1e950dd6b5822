"""Recordings made of known kernels, and how well kernels were recovered."""

import numpy as np


def planted_kernels(rng, count, length, kind="smooth"):
    """Unit-norm kernels: "smooth", "white", "damped" or, never negative, "bumps"."""
    time = np.linspace(0, 1, length)
    if kind == "white":
        kernels = rng.standard_normal((count, length))
    elif kind == "damped":
        cycles = 2 + 3 * np.arange(count) + rng.random(count)
        kernels = np.sin(2 * np.pi * np.outer(cycles, time)) * np.exp(-3 * time)
    else:
        waves = np.sin(np.pi * np.outer(np.arange(1, 17), time))
        kernels = rng.standard_normal((count, len(waves))) @ waves
    if kind == "bumps":
        kernels = np.maximum(kernels, 0)
    return kernels / np.linalg.norm(kernels, axis=1, keepdims=True)


def planted(seed, size=50_000, count=4, length=64, kind="smooth", cover=0.8, noise=0.03):
    """A recording and its kernels. Events fall anywhere, and their lengths add up to `cover`."""
    rng = np.random.default_rng(seed)
    kernels, signal = planted_kernels(rng, count, length, kind), np.zeros(size)
    for start in rng.integers(size - length, size=int(cover * size / length)):
        signal[start : start + length] += rng.uniform(0.7, 1.5) * kernels[rng.integers(count)]
    signal += rng.normal(0, noise, size)
    return (np.maximum(signal, 0) if kind == "bumps" else signal), kernels


def likeness(first, second):
    """The size of the cosine at the best shift."""
    top = np.abs(np.correlate(first, second, "full")).max()
    return top / (np.linalg.norm(first) * np.linalg.norm(second) or 1)


def worst_recovery(truth, learned):
    return min(max(likeness(true, kernel) for kernel in learned) for true in truth)
