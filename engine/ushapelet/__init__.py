"""Find out what kinds of time series you have, and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ushapelet.errors import InputError

if TYPE_CHECKING:
    from ushapelet.clustering.estimator import UShapeletClustering
    from ushapelet.clustering.run import cluster
    from ushapelet.clustering.unusual import unusual
    from ushapelet.dataset import Dataset
    from ushapelet.discovery.scoring import score
    from ushapelet.discovery.search import search
    from ushapelet.discovery.survey import survey
    from ushapelet.estimating import estimate
    from ushapelet.io import load
    from ushapelet.kernels.estimator import KernelLearner
    from ushapelet.kernels.learning import learn
    from ushapelet.timebase import TimeBase

# Imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "Dataset": "dataset",
    "KernelLearner": "kernels.estimator",
    "TimeBase": "timebase",
    "UShapeletClustering": "clustering.estimator",
    "cluster": "clustering.run",
    "estimate": "estimating",
    "learn": "kernels.learning",
    "load": "io",
    "score": "discovery.scoring",
    "search": "discovery.search",
    "survey": "discovery.survey",
    "unusual": "clustering.unusual",
}
_MODULES = ("evaluation", "io", "metrics", "prepare", "samples")

__all__ = [
    "Dataset",
    "InputError",
    "KernelLearner",
    "TimeBase",
    "UShapeletClustering",
    "cluster",
    "estimate",
    "learn",
    "load",
    "score",
    "search",
    "survey",
    "unusual",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"ushapelet.{name}")
    if name in _HOMES:
        return getattr(import_module(f"ushapelet.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'ushapelet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
