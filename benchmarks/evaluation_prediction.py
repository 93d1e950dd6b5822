"""Forecasts of Darwin sea level pressure and Dutch power demand, beside tables 4.2 and 4.3."""

import numpy as np

from common import parser_with_data, print_header, print_row
from ushapelet.evaluation import prediction
from ushapelet.evaluation.results import METHOD_NAMES
from ushapelet.workers import drain

# The thesis's MAPE.
SETS = {
    "darwin_slp": {"Clustering": 12.7, "Sparse coding": 17.9, "NMF": 16.0, "Network": 7.76},
    "dutch_power_demand_1997": {
        "Clustering": 5.08,
        "Sparse coding": 34.8,
        "NMF": 5.19,
        "Network": 1.9,
    },
}

if __name__ == "__main__":
    folder = parser_with_data(__doc__).parse_args().data / "recordings"
    print_header("Series", "Method", "MAPE", "RMSE", "RMSE, 12 steps", "MAPE by 3.7", "Thesis")
    for name, thesis in SETS.items():
        values = np.loadtxt(folder / f"{name}.txt")
        ours, window = (
            drain(prediction(values, predictor=predictor, origins=len(values)))
            for predictor in ("completion", "window")
        )
        table, plain = (one.tables["summary"].set_index("Method") for one in (ours, window))
        for method, row in table.iterrows():
            chosen = " (chosen)" * (method == METHOD_NAMES[ours.settings["method"]])
            cells = row[["MAPE, 1 step (%)", "RMSE, 1 step", "RMSE, 12 steps"]]
            theirs = plain["MAPE, 1 step (%)"][method] if method in thesis else ""
            print_row(name, method + chosen, *cells, theirs, thesis.get(method, ""))
        print_row(name, "Recurrent network", "", "", "", "", thesis["Network"])
