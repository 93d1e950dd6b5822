"""Clustering in scikit-learn's conventions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ushapelet.clustering.measures import Shape
from ushapelet.clustering.run import cluster
from ushapelet.dataset import as_dataset
from ushapelet.discovery.lengths import Length
from ushapelet.display import Displayed
from ushapelet.distance.windows import LARGEST_DISTANCE
from ushapelet.workers import Where, Workers, drain


class UShapeletClustering(Displayed, ClusterMixin, TransformerMixin, BaseEstimator):
    """Clusters time series, and explains each cluster. The parameters are those of `cluster`.

    labels_        0..k-1, and -1 for a series that matches no cluster
    confidence_    for each series, from 0.5 (a toss-up) to 1
    explanations_  one for each cluster
    shapelets_     the real subsequences in those explanations
    model_         the plain data that assigns a series
    note_          what was found, in words
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        method: str = "auto",
        length: Length = None,
        strategy: str = "auto",
        random_state: Any = 0,
        *,
        matters: str | Iterable[str] | None = None,
        balance: float = 5,
        effort: float = 1.0,
        n_jobs: int | None = None,
        executor: Where = None,
        device: str = "cpu",
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.length = length
        self.strategy = strategy
        self.random_state = random_state
        self.matters = matters
        self.balance = balance
        self.effort = effort
        self.n_jobs = n_jobs
        self.executor = executor
        self.device = device

    def fit(self, X: Any, y: Any = None) -> "UShapeletClustering":
        """`y` is ignored, as are the labels of a Dataset."""
        data = as_dataset(X)
        result = drain(cluster(data, **self.get_params()))
        assert result.model
        self.labels_, self.confidence_, self.note_ = result.labels, result.confidence, result.note
        self.model_, self.explanations_ = result.model, result.explanations
        self.n_clusters_ = result.n_clusters
        found = (s for one in result.explanations for s in (one.shapelet, *one.shapelets) if s)
        self.shapelets_ = list({shapelet.candidate: shapelet for shapelet in found}.values())
        self._shapes = [Shape.of(shapelet, data) for shapelet in self.shapelets_]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each series, or -1."""
        check_is_fitted(self)
        return self.model_.assign(X, self.n_jobs).labels

    def transform(self, X: Any) -> np.ndarray:
        """(series, shapelet): the distance to each of `shapelets_`; 2 where there is no window."""
        check_is_fitted(self)
        data, workers = self.model_.checked(X), Workers.create(self.n_jobs)
        distances = np.array([shape.measure(data, workers) for shape in self._shapes])
        return np.nan_to_num(distances.reshape(-1, len(data)).T, nan=LARGEST_DISTANCE)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"shapelet{i}" for i in range(len(self.shapelets_))], object)
