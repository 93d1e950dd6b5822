"""What a clustering is asked to do, beyond the settings of its searches."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ushapelet import checks
from ushapelet.dataset import Dataset
from ushapelet.errors import InputError

METHODS = ("auto", "consensus", "split")
ASPECTS = ("shape", "level", "timing", "covariates")


class Request(NamedTuple):
    n_clusters: int | None
    method: str
    matters: tuple[str, ...]

    @classmethod
    def check(
        cls, data: Dataset, n_clusters: int | None, method: str, matters: str | Iterable[str] | None
    ) -> "Request":
        method = checks.one_of("method", method, METHODS)
        several = isinstance(matters, Iterable) and not isinstance(matters, str)
        named: Any = ASPECTS if matters is None else matters if several else [matters]
        chosen = {checks.one_of("thing that matters", name, ASPECTS) for name in named}
        if not chosen:
            raise InputError(f"Something must matter. Choose from: {', '.join(ASPECTS)}.")
        if method == "split" and "shape" not in chosen:
            raise InputError(
                'Method "split" goes by shape. Let shape matter, or use another method.'
            )
        if chosen == {"covariates"} and data.covariates.empty:
            raise InputError("The series have no covariates. Let shape, level or timing matter.")
        if n_clusters is not None:
            n_clusters = checks.cluster_count(n_clusters, len(data))
        return cls(n_clusters, method, tuple(aspect for aspect in ASPECTS if aspect in chosen))
