import numpy as np
import pytest

from ushapelet import Dataset, TimeBase


@pytest.fixture
def recording():
    """Makes a Dataset of one recording called "rec"."""

    def make(values, step=None, **options):
        time = TimeBase(step) if step else None
        return Dataset.from_series([np.asarray(values)], ids=["rec"], time=time, **options)

    return make
