"""What a column of numbers is, judged by its values."""

import numpy as np

_SAMPLE_ROWS = 2000
_MOST_CLASSES = 100


def is_whole(numbers: np.ndarray) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == np.rint(numbers)).all())


def is_counter(numbers: np.ndarray) -> bool:
    """0, 1, 2... or 1, 2, 3..., in either direction."""
    if len(numbers) < 3 or min(numbers[0], numbers[-1]) not in (0, 1):
        return False
    return abs(numbers[-1] - numbers[0]) == len(numbers) - 1 and is_evenly_spaced(numbers)


def is_evenly_spaced(numbers: np.ndarray) -> bool:
    """Evenly spaced but for rounding and a few gaps."""
    steps = np.diff(numbers[:_SAMPLE_ROWS])
    if len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return bool((abs(steps / np.median(steps) - 1) < 0.1).mean() >= 0.95)


def runs_one_way(numbers: np.ndarray) -> bool:
    """Mostly rising or mostly falling, as times do, even where they restart for each series."""
    steps = np.diff(numbers[:_SAMPLE_ROWS])
    steps = steps[steps != 0]
    return len(steps) > 0 and bool(max((steps > 0).mean(), (steps < 0).mean()) >= 0.8)


def steps_alike(numbers: np.ndarray) -> bool:
    """Whether most steps are one and the same, as where rows are counted."""
    steps = np.diff(numbers[:_SAMPLE_ROWS])
    steps = steps[steps != 0]
    return len(steps) > 0 and bool((steps == np.median(steps)).mean() > 0.6)


def counts_evenly(numbers: np.ndarray) -> bool:
    """Whether they are 0, 1, 2... in any order, each about as often as the others."""
    distinct, counts = np.unique(numbers, return_counts=True)
    return is_counter(distinct) and bool(np.median(counts) >= 0.9 * counts.max())


def is_restless(numbers: np.ndarray) -> bool:
    """Many values that keep changing, as those of a signal do, and no labels."""
    head = numbers[:_SAMPLE_ROWS]
    return len(np.unique(head)) > 12 and bool((np.diff(head) != 0).mean() > 0.2)


def runs_down(matrix: np.ndarray) -> bool:
    """Whether values follow those above them far more closely than those beside them."""
    head = np.ma.masked_invalid(matrix[:_SAMPLE_ROWS])
    head = head - head.mean(axis=0)
    down, across = (np.ma.median(abs(np.ma.diff(head, axis=axis))) for axis in (0, 1))
    return len(head) > 50 and bool(down < across / 2)


def has_few_values(numbers: np.ndarray) -> bool:
    sample = numbers[:: max(1, len(numbers) // _SAMPLE_ROWS)]
    sample = sample[~np.isnan(sample)]
    return is_whole(sample) and len(np.unique(sample)) <= _MOST_CLASSES


def edge_role(edge: np.ndarray, inner: np.ndarray) -> str:
    """Whether the outermost column of a matrix is a "label", an "id", "signal" or "doubtful".

    `inner` holds the columns next to it, the nearest first.
    """
    if 0.8 <= (filled := ~np.isnan(edge)).mean() < 1:  # a few series may lack their label
        edge, inner = edge[filled], inner[filled]
    if len(edge) < 2 or inner.shape[1] < 2 or not is_whole(edge):
        return "signal"
    classes = len(np.unique(edge))
    every = max(1, len(edge) // _SAMPLE_ROWS)
    sample, inner = edge[::every], inner[::every]
    known = inner[np.isfinite(inner)]
    steps = abs(np.diff(inner[:, :4], axis=1))
    jumps = abs(sample - inner[:, 0])
    steps, jumps = steps[np.isfinite(steps)], jumps[np.isfinite(jumps)]
    apart = not len(jumps) or not len(steps) or jumps.mean() > 3 * steps.mean()
    if classes == 1:
        return "label" if apart and not is_whole(known) else "signal"
    neighbours = inner[:, :3][np.isfinite(inner[:, :3])]
    if not is_whole(neighbours) or (known % 1 != 0).sum() > len(known) / 2:
        return "id" if classes == len(edge) > 5 else "label"
    if is_counter(edge) and len(edge) > 5 and not is_evenly_spaced(inner[:, 0]):
        return "id"
    if classes > min(_MOST_CLASSES, len(edge) / 2):
        return "signal"
    if len(np.unique(inner[:, 0])) >= 2 * classes + 2 or apart:
        return "label"
    return "doubtful"
