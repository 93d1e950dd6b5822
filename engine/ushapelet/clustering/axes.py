"""Points in few dimensions."""

import numpy as np


def principal_axes(centred: np.ndarray, count: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(centred, min(count, *centred.shape), n_iter=3, random_state=0)[2].T


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
