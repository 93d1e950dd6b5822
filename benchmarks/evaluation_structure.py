"""Tables 4.9 to 4.11: the structural measures against -log of the coefficient of variation."""

import numpy as np
import pandas as pd
from scipy import stats

import ushapelet
from common import parser_with_data, print_header, print_row, ucr_set
from ushapelet.evaluation import structure
from ushapelet.evaluation.advising import variation
from ushapelet.evaluation.results import METHOD_NAMES
from ushapelet.workers import drain

# Pearson's and Spearman's correlation, where the thesis gives them.
LISTED = ("Trend", "Frequency skewness", "Frequency kurtosis", "Serial correlation", "Bandwidth")
THESIS = {
    "spherical": ("0.42 / 0.46", "0.62 / 0.75", "0.70 / 0.65", "0.66 / 0.68", "-0.39 / -0.39"),
    "sparse": ("", "0.60 / 0.74", "0.82 / 0.52", "0.64 / 0.50", ""),
    "nmf": ("0.35 / 0.70", "0.23 / 0.57", "0.77 / 0.66", "0.72 / 0.67", "-0.43 / -0.60"),
}


def measured(series):
    """8 kernels of a third of the length, from up to 140 series, scored on up to 60 others."""
    row = drain(structure(series)).tables["summary"].set_index("Measure")["Value"]
    train, test = np.split(series[:200], [round(0.7 * min(len(series), 200))])
    for method in METHOD_NAMES:
        learned = drain(ushapelet.learn(train, method, 8, series.shape[1] // 3, max_rounds=3))
        row[method] = -np.log(variation(learned.dictionary, ushapelet.Dataset.from_series(test)))
    return row


def starred(found):
    return f"{found.statistic:.2f}" + "*" * sum(found.pvalue < level for level in (0.05, 0.01))


def correlations(table):
    print_header("Measure", *(cell for name in METHOD_NAMES.values() for cell in (name, "Thesis")))
    for measure in table.columns.drop(list(METHOD_NAMES)):
        cells = []
        for method in METHOD_NAMES:
            pair = table[measure], table[method]
            varies = table[measure].nunique() > 1
            tests = (stats.pearsonr, stats.spearmanr) if varies else ()
            cells.append(" / ".join(starred(test(*pair)) for test in tests))
            cells.append(dict(zip(LISTED, THESIS[method], strict=True)).get(measure, ""))
        print_row(measure, *cells)


if __name__ == "__main__":
    folder = parser_with_data(__doc__).parse_args().data
    names = pd.read_csv(folder / "thesis_error_rates.csv")["dataset"]
    sets = pd.DataFrame({name: measured(ucr_set(folder, name)[0]) for name in names}).T
    correlations(sets)
