"""1-NN error on the thesis's 22 sets, at the archive's split, beside its tables 4.5 and 4.6."""

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from common import parser_with_data, print_header, print_row
from ushapelet import Dataset, KernelLearner
from ushapelet.discovery.curves import Curves
from ushapelet.evaluation import classification
from ushapelet.evaluation.classifying import CROSS, DEFAULT, DOT, RAW
from ushapelet.evaluation.results import METHOD_NAMES
from ushapelet.workers import drain

# The features were designed on these. The other eleven, and the other sets, only confirm them.
DEVELOPED_ON = {"Beef", "BirdChicken", "DistalPhalanxOutlineAgeGroup", "ECG200", "ElectricDevices"}
DEVELOPED_ON |= {"FaceAll", "FacesUCR", "Fish", "Ham", "Trace", "Wine"}
THESIS_NAMES = {"sparse": "sparse", "spherical": "clust", "nmf": "nmf"}


def parts(file):
    with np.load(file) as stored:
        data, count = Dataset.from_series(stored["X"], labels=stored["y"]), stored["n_train"]
    return data.take(np.arange(count)), data.take(np.arange(count, len(data)))


def thesis_sets(folder, thesis):
    print_header("Set", "Default features", "Raw", "Thesis: raw", "best encoding", "network")
    found = {}
    for name, theirs in thesis.iterrows():
        train, test = parts(folder / f"{name}.npz")
        errors = drain(classification(train, test=test)).tables["errors"]
        found[name] = ours = errors.set_index(["method", "encoding"])["error"]
        cells = (
            ours["Sparse coding", DEFAULT],
            ours[RAW, RAW],
            *theirs[["Raw data", "sparse-dot", "rnn"]],
        )
        print_row(name + " *" * (name in DEVELOPED_ON), *(f"{cell:.3f}" for cell in cells))
    table = pd.DataFrame(found).T
    ours = table[[("Sparse coding", DEFAULT), (RAW, RAW)]].to_numpy()
    both = np.c_[ours, thesis[["Raw data", "sparse-dot", "rnn"]]]
    known = table.index.isin(DEVELOPED_ON)
    for name, rows in (("Mean of *", known), ("Mean of the others", ~known), ("Mean", ...)):
        print_row(name, *(f"{cell:.3f}" for cell in both[rows].mean(axis=0)))
    print()
    print_header("Method", DEFAULT, DOT, "Thesis", CROSS, "Thesis")
    for method, name in METHOD_NAMES.items():
        dot, cross = (thesis[f"{THESIS_NAMES[method]}-{kind}"] for kind in ("dot", "xcorr"))
        cells = table[name, DEFAULT], table[name, DOT], dot, table[name, CROSS], cross
        print_row(name, *(f"{cell.mean():.3f}" for cell in cells))


def other_sets(folder, thesis):
    print_header("Set", "Default features", "Raw")
    found = []
    for file in sorted(folder.glob("*.npz")):
        if file.stem not in thesis.index:
            train, test = parts(file)
            model = make_pipeline(KernelLearner(max_rounds=1), KNeighborsClassifier(1))
            points = int(np.median(train.lengths))
            raw = [np.nan_to_num(Curves.of(part, 0).on_grid(points)) for part in (train, test)]
            guesses = (
                model.fit(train, train.labels).predict(test),
                KNeighborsClassifier(1).fit(raw[0], train.labels).predict(raw[1]),
            )
            found.append([np.mean(guess != test.labels) for guess in guesses])
            print_row(file.stem, *found[-1])
    ours, plain = np.transpose(found)
    print_row(f"Mean; {sum(ours < plain)} won, {sum(ours > plain)} lost", ours.mean(), plain.mean())


if __name__ == "__main__":
    parser = parser_with_data(__doc__)
    parser.add_argument("--others", action="store_true", help="the folder's other sets instead")
    args = parser.parse_args()
    published = pd.read_csv(args.data / "thesis_error_rates.csv", index_col=0)
    (other_sets if args.others else thesis_sets)(args.data / "ucr", published)
