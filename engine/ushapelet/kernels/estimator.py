"""KernelLearner: kernel learning by scikit-learn's conventions."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ushapelet.checks import one_of
from ushapelet.dataset import Dataset, as_dataset
from ushapelet.discovery.results import Shapelet
from ushapelet.display import Displayed
from ushapelet.kernels import encoding, matches
from ushapelet.kernels.budget import encode_within
from ushapelet.kernels.features import learn_bank
from ushapelet.kernels.learning import learn
from ushapelet.kernels.plan import Length
from ushapelet.runs import spans
from ushapelet.workers import drain

_A_SET = 5


class KernelLearner(Displayed, TransformerMixin, BaseEstimator):
    """The waveforms that a recording or a set of series is made of. Settings: `ushapelet.learn`.

    kernels_     (n_kernels, length[, channel]); a list of arrays where `length` is a list or None
    table_       a row for each kernel: length, centre frequency, bandwidth, uses, variance share
    spectra_     each kernel's power spectrum
    explained_   the share of the variance that the reconstruction accounts for
    objective_   the cost after each round
    dictionary_  the fitted model as plain data
    bank_        the further kernels behind `transform`, or None

    `features` is what `transform` gives: "matches" of `kernels_`, or those of a "bank" of kernels
    of many lengths, which tell series apart far better. "auto" takes the bank for a set of series
    where the number, length and start of the kernels are all left open.
    """

    def __init__(
        self,
        method: str = "sparse",
        n_kernels: int | None = None,
        length: Length = None,
        *,
        features: str = "auto",
        sparsity: float = 1.0,
        init: Sequence[Any] | None = None,
        max_rounds: int = 60,
        tol: float = 3e-3,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.n_kernels = n_kernels
        self.length = length
        self.features = features
        self.sparsity = sparsity
        self.init = init
        self.max_rounds = max_rounds
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "KernelLearner":
        data, settings = as_dataset(X), self.get_params(deep=False)
        features = one_of("kind of features", settings.pop("features"), ("auto", "matches", "bank"))
        result, self.bank_ = drain(learn(data, **settings)), None
        left_open = all(settings[name] is None for name in ("n_kernels", "length", "init"))
        if features == "bank" or (features == "auto" and left_open and len(data) >= _A_SET):
            options = {"random_state": self.random_state, "n_jobs": self.n_jobs}
            self.bank_ = drain(learn_bank(data, self.method, **options)).bank
        self.dictionary_, self.spectra_ = result.dictionary, result.dictionary.spectra
        self.table_, self.explained_ = result.table, result.explained
        self.objective_, self.converged_ = np.array(result.objective), result.converged
        one_length = self.length is not None and np.ndim(self.length) == 0
        stacks = one_length and len(set(result.dictionary.lengths)) == 1
        self.kernels_ = np.array(result.kernels) if stacks else [k.copy() for k in result.kernels]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A row for each series: the bank's features, or each kernel's highest correlation."""
        check_is_fitted(self)
        if self.bank_:
            return self.bank_.transform(X, self.n_jobs)
        return matches.features(self.dictionary_, X, self.n_jobs)

    def encode(
        self,
        X: Any,
        *,
        sparsity: float = 1.0,
        budget: int | None = None,
        tolerance: float | None = None,
    ) -> pd.DataFrame:
        """A row for each event: `series`, `kernel`, `time` (its first sample) and `amplitude`.

        A `budget` of events for each series, or an error `tolerance`, takes the place of the
        threshold that `sparsity` multiplies; see `encode_within`.
        """
        check_is_fitted(self)
        if budget is None and tolerance is None:
            return encoding.encode(self.dictionary_, X, sparsity=sparsity, n_jobs=self.n_jobs)
        return encode_within(
            self.dictionary_, X, budget=budget, tolerance=tolerance, n_jobs=self.n_jobs
        )

    def reconstruct(
        self, X: Any, events: pd.DataFrame | None = None, kernels: Iterable[int] | None = None
    ) -> Any:
        """`X` rebuilt from its events, or those of `kernels`, in the form in which it was given."""
        events = self.encode(X) if events is None else events
        rebuilt = encoding.reconstruct(self.dictionary_, as_dataset(X), events, kernels)
        return _in_the_form_of(X, rebuilt)

    def as_shapelet(self, kernel: int, X: Any, *, balance: float = 5) -> Shapelet:
        """A kernel scored as a u-shapelet: its orderline, cut and gap on these series."""
        check_is_fitted(self)
        return matches.as_shapelet(self.dictionary_, kernel, X, balance=balance)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        own = [f"kernel{k}" for k in range(len(self.dictionary_))]
        return np.array(self.bank_.names if self.bank_ else own, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.one_d_array = True
        tags.input_tags.three_d_array = True
        return tags


def _in_the_form_of(given: Any, rebuilt: Dataset) -> Any:
    if isinstance(given, Dataset):
        return rebuilt
    if not hasattr(given, "shape"):
        return rebuilt.series[0] if np.isscalar(next(iter(given), None)) else rebuilt.series
    if isinstance(given, pd.DataFrame):
        return _as_frame(given, rebuilt)
    if given.ndim == 1:
        if len(rebuilt) > 1:  # an array of arrays
            return rebuilt.series
        given = np.asarray(given)[np.newaxis]
        return _in_the_form_of(given, rebuilt)[0]
    array = np.full(given.shape, np.nan)
    for row, series in zip(array, rebuilt.series, strict=True):
        row[: len(series)] = series.reshape(len(series), *row.shape[1:])
    return array


def _as_frame(given: pd.DataFrame, rebuilt: Dataset) -> pd.DataFrame:
    """Each value in the cell that it came from. Columns that hold no samples stay as they are."""
    # Reading a like frame of cell numbers tells where each sample lay, whatever the layout.
    numbers = np.arange(given.size, dtype=float).reshape(given.shape)
    read = as_dataset(pd.DataFrame(numbers, given.index, given.columns))
    cells, values = read.values[:, 0].astype(np.int64), np.full(given.shape, np.nan)
    values.flat[cells[spans(read.starts, rebuilt.lengths)]] = rebuilt.values[:, 0]
    frame = pd.DataFrame(values, given.index, given.columns)
    for column in np.setdiff1d(np.arange(given.shape[1]), cells % given.shape[1]).tolist():
        frame.isetitem(column, given.iloc[:, column].array.copy())
    return frame
