"""What every study reports. It is immutable, plain data, and all that its figures need."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ushapelet.display import Displayed

QUESTIONS = {
    "advice": "Which method suits my data?",
    "reconstruction": "How few events rebuild my signal?",
    "noise": "Can my signal be told from noise?",
    "prediction": "Can the next values be predicted?",
    "classification": "Do kernels tell my labels apart?",
    "auditory": "Do the kernels resemble the ear’s filters?",
    "hearing": "Which frequencies does this voice use?",
    "subjects": "Does speech follow hearing across subjects?",
    "structure": "What is my data like?",
}
METHOD_NAMES = {"sparse": "Sparse coding", "spherical": "Clustering", "nmf": "NMF"}
METHOD_KEYS = {name: method for method, name in METHOD_NAMES.items()}
# The arrays of the study of noise.
SIGNALS = {"signal": "Original", "noisy": "With noise", "separated": "Separated"}
# The rows that stand beside the speakers', and the columns that are correlated across subjects.
REFERENCE, AGAIN = "Reference", "Reference, learned again"
FROM_SPEECH = {"frequency_loss": "CF distance", "q10_slope": "Q10 slope"}
OF_HEARING = {"pta": "Pure-tone average", "speech_score": "Speech score", "onset": "Age of onset"}


@dataclass(frozen=True, eq=False)
class StudyResult(Displayed):
    """A study so far. The last snapshot is `done`, and is the result.

    study     its name, a key of `QUESTIONS`
    settings  those that it ran with, the chosen ones filled in: numbers, text, None and lists
    finding   one sentence; empty until it is done
    notes     sentences on what was scored, and on what the data lacks
    tables    numbers (NaN where undefined) and text, in named columns with a plain index.
              "summary" is the one to show a reader; the figures are drawn from the others too.
    arrays    of floats, such as a separated signal
    stage     what it is doing, in words
    """

    study: str
    question: str
    settings: Mapping[str, Any]
    finding: str = ""
    notes: tuple[str, ...] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)
    progress: float = 1.0
    stage: str = ""

    @property
    def done(self) -> bool:
        return self.progress >= 1
