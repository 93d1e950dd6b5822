"""What a search is asked to do."""

from dataclasses import dataclass
from typing import Any

from ushapelet import checks
from ushapelet.dataset import Dataset
from ushapelet.discovery.lengths import Length, requested_lengths, require_series

STRATEGIES = ("auto", "sush", "exact")
RUNNERS_UP = 5


@dataclass(frozen=True)
class SearchSettings:
    """Checked settings. No lengths means a ladder of them."""

    lengths: tuple[int, ...]
    strategy: str
    balance: float
    effort: float
    seed: int
    places: int = 1 + RUNNERS_UP

    @classmethod
    def check(
        cls,
        data: Dataset,
        length: Length,
        strategy: str,
        balance: float,
        effort: float,
        random_state: Any,
    ) -> "SearchSettings":
        require_series(data)
        return cls(
            requested_lengths(length, data),
            checks.one_of("strategy", strategy, STRATEGIES),
            checks.number_above("balance", balance, 1),
            checks.number_above("effort", effort, 0),
            checks.seed_from(random_state),
        )
