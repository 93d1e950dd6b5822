"""Compiling ahead of need."""

import numpy as np

from ushapelet.discovery.search import search
from ushapelet.workers import drain


def warm_up() -> None:
    """Compile the loops of a search, or load them from the cache, by running a tiny one."""
    drain(search(np.random.default_rng(0).normal(size=(40, 12)), length=6))
