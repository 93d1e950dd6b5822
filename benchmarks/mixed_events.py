"""Series with one short event each, in sets whose every trait is drawn at random."""

import numpy as np
from scipy.signal import lfilter

_EVENTS = (
    lambda t: np.sin(np.pi * t),
    lambda t: 0.75 * np.sin(4 * np.pi * t),
    lambda t: t,
    lambda t: np.full_like(t, 0.8),
    lambda t: np.exp(-4 * t),
    lambda t: -np.sin(np.pi * t),
    lambda t: 0.8 * np.sin(2 * np.pi * t),
    lambda t: np.sin(10 * np.pi * t) * np.exp(-2 * t),
    lambda t: np.sin(2 * np.pi * t) ** 2,
)


def mixed_events(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The series, and their kinds. The last kind, where there is one more, has no event."""
    rng = np.random.default_rng(seed)
    kinds, size = rng.integers(1, 5), rng.choice([100, 160, 300, 800])
    length, count = min(rng.choice([20, 30, 45]), int(0.3 * size)), rng.choice([150, 400])
    shares, background = rng.dirichlet(np.full(kinds, 2.0)) + 0.15, rng.choice([0, 0, 0.3, 0.7])
    shares = np.append(shares / shares.sum() * (1 - background), background)
    labels = rng.choice(kinds + 1, count, p=shares)
    spread, noise = rng.choice([0.03, 0.075, 0.15]), rng.choice(["white", "white", "red", "walk"])
    filters = {"white": ([1], [1]), "red": ([0.7], [1, -0.7]), "walk": ([0.3], [1, -1])}
    series = lfilter(*filters[noise], rng.normal(0, spread, (count, size)), axis=1)
    events = [_EVENTS[one](np.linspace(0, 1, length)) for one in rng.permutation(len(_EVENTS))]
    for values, label in zip(series, labels, strict=True):
        if label < kinds:
            values[rng.integers(size - length) :][:length] += events[label]
    return series, labels
