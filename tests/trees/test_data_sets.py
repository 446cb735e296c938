"""On real data, the forests score what scikit-learn's do."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split

from polymerid.datasets.registry import locate
from polymerid.trees import ForestClassifier, ForestRegressor

# The file, the target, and the columns that are not features.
TABLES = {
    "ants": ("ants.csv", "richness", ["site"]),
    "auto": ("Auto.csv", "mpg", ["name"]),
    "wine_quality": ("winequality-red.csv", "quality", []),
    "titanic": ("titanic.csv", "survived", ["passenger_id", "name", "ticket", "cabin"]),
    "breast_cancer": ("BreastCancer.csv", "Class", ["Unnamed: 0"]),
    "primpke2018": ("reference_database.csv", "class", []),
    "fastex": (
        "feature_matrix_raw_transmittance.csv",
        "Subtype",
        ["Spectrum_ID", "Sample_ID", "Replica", "Origin", "Type"],
    ),
}
REGRESSION = {"ants", "auto", "wine_quality"}


def load(name):
    if name == "steel_faults":
        table = np.loadtxt(locate(name) / "Faults.NNA")
        return table[:, :27], table[:, 27:].argmax(axis=1)
    file, target, others = TABLES[name]
    table = pd.read_csv(locate(name) / file, sep=";" if name == "wine_quality" else ",")
    y = table.pop(target).to_numpy()
    return pd.get_dummies(table.drop(columns=others)).to_numpy(float), y


@pytest.mark.usefixtures("data_dir")
@pytest.mark.parametrize("name", [*TABLES, "steel_faults"])
def test_scikit_learns_score_is_one_of_ours(name):
    X, X_test, y, y_test = train_test_split(*load(name), train_size=0.5, random_state=0)
    kinds = ForestClassifier, RandomForestClassifier
    if name in REGRESSION:
        kinds = ForestRegressor, RandomForestRegressor
    ours, theirs = (
        [kind(25, random_state=seed).fit(X, y).score(X_test, y_test) for seed in range(seeds)]
        for kind, seeds in zip(kinds, (20, 4), strict=True)
    )
    error = np.std(ours, ddof=1) * np.sqrt(1 / 20 + 1 / 4)
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=4 * error)
