"""What is learned from a split's training rows before any model sees them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from polymerid.errors import InputError
from polymerid.tabular.declarations import FULL_NOISE
from polymerid.tabular.table import Table


@dataclass(frozen=True, eq=False)
class Fold:
    """A split's prepared rows, made once and shared by every model and grid point."""

    train_x: np.ndarray
    train_y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    columns: list[str]
    n_classes: int  # 0 for regression


def prepare(table: Table, train: np.ndarray, test: np.ndarray) -> Fold:
    x, columns = table.features[np.concatenate([train, test])], table.columns
    y, n_train = table.target[train], len(train)
    if table.coded:
        x, columns = _encode_by_target(table, x, y)
    if np.isnan(x).any():  # An imputer with nothing to do takes longer than a small forest.
        x, columns = _fill_gaps(table, x, n_train, columns)
    for pair in table.data.interactions:
        x = np.column_stack([x, x[:, [_index(table, name) for name in pair]].prod(axis=1)])
        columns = [*columns, " × ".join(pair)]
    return Fold(x[:n_train], y, x[n_train:], table.target[test], columns, len(table.classes or ()))


def add_noise(table: Table, train: np.ndarray, level: float, rng: np.random.Generator) -> Table:
    """Uniform noise on ±(level / 500) x the training SD of each numeric column, on every row."""
    features = table.features.copy()
    numbers = features[:, : table.numeric]
    spread = np.ma.masked_invalid(numbers[train]).std(axis=0, ddof=1).filled(0)
    numbers += rng.uniform(-1, 1, numbers.shape) * spread * (level / FULL_NOISE)
    return replace(table, features=features)


def _encode_by_target(table: Table, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each level of a large category becomes its mean target in the other training rows.

    `x` has the training rows first, and `y` is their target.
    """
    kept, codes = np.hsplit(x, [-table.coded])
    kind, names = "continuous", table.columns[-table.coded :]
    seen = np.unique(y)
    if table.classes is not None and len(seen) > 2:
        kind = "multiclass"
        names = [f"{name} ({table.classes[code]})" for name in names for code in seen]
    encoder = TargetEncoder(target_type=kind, cv=KFold(shuffle=True, random_state=0))
    train, test = np.vsplit(codes, [len(y)])
    means = np.vstack([encoder.fit_transform(train, y), encoder.transform(test)])
    return np.hstack([kept, means]), table.columns[: -table.coded] + names


def _fill_gaps(
    table: Table, x: np.ndarray, n_train: int, columns: list[str]
) -> tuple[np.ndarray, list[str]]:
    """Fill a gap by a straight line on the column that `impute_from` names, or with the median."""
    for names in table.data.impute_from.items():
        column, predictor = (x[:, _index(table, name)] for name in names)
        known = np.flatnonzero(~np.isnan(column + predictor)[:n_train])
        line = np.linalg.lstsq(np.vander(predictor[known], 2), column[known])[0]
        np.copyto(column, np.polyval(line, predictor), where=np.isnan(column))
    imputer = SimpleImputer(
        strategy="median", add_indicator=table.data.mark_missing, keep_empty_features=True
    ).fit(x[:n_train])
    return imputer.transform(x), list(imputer.get_feature_names_out(columns))


def _index(table: Table, name: str) -> int:
    usable = table.columns[: len(table.columns) - table.coded]
    if name not in usable:
        raise InputError(
            f"`impute_from` or `interactions` names {name!r}, which is not a number or dummy. "
            f"Choose from: {', '.join(usable)}."
        )
    return table.columns.index(name)
