"""Sound whose frequencies are known: gammatones, and bursts of them."""

import numpy as np

from ushapelet import Dataset, TimeBase

RATE = 4000


def gammachirp(frequency, size=80, rate=RATE, width=1.0, chirp=0.0, onset=0.001):
    """Of order 4, at `width` times the ear's bandwidth."""
    time = np.maximum(np.arange(size) / rate - onset, 1e-9)
    envelope = time**3 * np.exp(-2 * np.pi * 1.019 * width * (24.7 + 0.108 * frequency) * time)
    wave = envelope * np.cos(2 * np.pi * frequency * time + chirp * np.log(time) + 1)
    return wave / np.linalg.norm(wave)


def voice(frequencies, seed=0, seconds=2):
    rng = np.random.default_rng(seed)
    sound = rng.normal(0, 1e-3, seconds * RATE)
    for start in range(0, len(sound) - 160, 160):
        at = start + rng.integers(80)
        sound[at : at + 80] += rng.uniform(0.5, 1) * gammachirp(rng.choice(frequencies))
    return sound


def recordings(sounds, labels=None):
    return Dataset.from_series(sounds, labels=labels, time=TimeBase(1 / RATE))
