"""All that an export is made from, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ushapelet.dataset import Dataset
from ushapelet_app.work.sources import Source

if TYPE_CHECKING:
    from ushapelet.clustering.quality import Comparison, Stability
    from ushapelet.clustering.results import ClusterSnapshot
    from ushapelet.clustering.unusual import UnusualSnapshot
    from ushapelet.discovery.results import SearchSnapshot, Shapelet, Survey
    from ushapelet.evaluation import StudyResult
    from ushapelet.kernels.results import KernelSnapshot

Settings = Mapping[str, Any]
_OF_THE_MACHINE = ("n_jobs", "executor", "device")


@dataclass(frozen=True)
class Run:
    """`settings` are keyword arguments of the library's function that made the result.

    Those that only say where it ran are dropped: they change no result, and may hold an address.
    """

    settings: Settings

    def __post_init__(self) -> None:
        kept = {name: value for name, value in self.settings.items() if name not in _OF_THE_MACHINE}
        object.__setattr__(self, "settings", kept)


@dataclass(frozen=True)
class SearchRun(Run):
    """`chosen` is the u-shapelet on show, where that is not the best."""

    result: "SearchSnapshot"
    chosen: "Shapelet | None" = None
    survey: "Survey | None" = None


@dataclass(frozen=True)
class ClusterRun(Run):
    """`settings` are those of the first result, before the edits that its model logs.

    The other fields are there only if they have been worked out for this result.
    """

    result: "ClusterSnapshot"
    unusual: "UnusualSnapshot | None" = None
    stability: "Stability | None" = None
    comparison: "Comparison | None" = None
    assigned: "tuple[Dataset, ClusterSnapshot] | None" = None


@dataclass(frozen=True)
class KernelRun(Run):
    result: "KernelSnapshot"


@dataclass(frozen=True)
class Bundle:
    """Two bundles are equal if they hold the very same results."""

    source: Source
    search: SearchRun | None = None
    clusters: ClusterRun | None = None
    kernels: KernelRun | None = None
    studies: "tuple[StudyResult, ...]" = ()

    @property
    def data(self) -> Dataset:
        return self.source.data

    @property
    def analyses(self) -> list[str]:
        return [
            name for name in ("search", "clusters", "kernels", "studies") if getattr(self, name)
        ]

    @property
    def steps(self) -> tuple[Mapping[str, Any], ...]:
        """The preparation since the data was read."""
        as_read = (*self.source.earlier, self.data)[0]
        return self.data.recipe[len(as_read.recipe) :]
