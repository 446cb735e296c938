"""From a declared source to a checked `Table`."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn import datasets
from sklearn.preprocessing import OneHotEncoder

from polymerid.datasets import registry
from polymerid.errors import InputError
from polymerid.io import find_column, read_table
from polymerid.tabular.columns import (
    BLANKS,
    MOST_LEVELS,
    as_text,
    numbers_or_text,
    typed_predictor,
    without_dates,
)
from polymerid.tabular.declarations import Data
from polymerid.tabular.leaks import find_leaks, is_identifier
from polymerid.tabular.table import Table

FEWEST_ROWS = 10
MOST_CLASSES = 200
# A target of whole numbers with no more values than this is taken for class codes.
MOST_CLASS_CODES = 10


def load_table(data: Data) -> Table:
    frame = _read(data)
    try:
        return make_table(frame, data)
    except InputError as error:
        raise InputError(f"{data.path or data.dataset or data.bundled}: {error}") from None


def make_table(frame: pd.DataFrame, data: Data) -> Table:
    """Choose a data frame's rows and columns as declared, and refuse what cannot be used."""
    notes: list[str] = []
    frame = frame.reset_index(drop=True).rename(columns=str)
    for name, value in data.rows.items():
        column = as_text(frame[_find_column(frame, name)])
        frame = frame[column.str.casefold() == str(value).casefold()]
        if frame.empty:
            raise InputError(f"`rows` leaves nothing: no row has {value!r} as its {name!r}.")

    targets = _find_columns(frame, [data.target] if isinstance(data.target, str) else data.target)
    target = _target(frame[targets], data.task, notes)
    frame = frame.loc[target.index]
    grouping = _find_columns(frame, [data.groups] if data.groups else [])
    predictors = _predictors(frame, data, unused=[*targets, *grouping])
    groups = _groups(frame[grouping[0]]) if grouping else None
    predictors = _usable_predictors(
        predictors, target, groups, _find_columns(frame, data.trust), notes
    )

    predictors = without_dates(predictors)
    features, columns, numeric, coded = _encode(predictors, data.drop_first_level)
    classes = None if is_numeric_dtype(target) else _classes(target, data.positive)
    return Table(
        data=data,
        source=frame,
        frame=predictors,
        features=features,
        columns=columns,
        numeric=numeric,
        coded=coded,
        target=target.to_numpy() if classes is None else pd.Index(classes).get_indexer(target),
        target_name=str(target.name),
        classes=classes,
        groups=groups,
        notes=notes,
    )


def _read(data: Data) -> pd.DataFrame:
    if data.path:
        return read_table(Path(data.path).expanduser())
    if data.bundled:
        return getattr(datasets, f"load_{data.bundled}")(as_frame=True).frame
    folder = registry.locate(str(data.dataset))
    files = data.files or [source.file for source in registry.files_of(str(data.dataset))]
    paths = [folder / file.rpartition("/")[2] for file in files]
    names = (folder / data.names_file).read_text().split() if data.names_file else None
    return pd.concat(read_table(path, names=names) for path in paths)


def _find_column(frame: pd.DataFrame, name: str) -> str:
    found = name if name in frame else find_column(frame.columns, [name])
    if found is None:
        raise InputError(f"there is no column {name!r}. Its columns: {', '.join(frame.columns)}.")
    return found


def _find_columns(frame: pd.DataFrame, names: list[str]) -> list[str]:
    return [_find_column(frame, name) for name in names]


def _target(columns: pd.DataFrame, task: str | None, notes: list[str]) -> pd.Series:
    """The rows that have a target: floats for regression, text for classification."""
    if columns.shape[1] > 1:
        if not (columns.isin([0, 1]).all(axis=None) and (columns.eq(1).sum(axis=1) == 1).all()):
            raise InputError("several target columns must hold one 1 in each row, and else 0.")
        columns = columns.idxmax(axis=1).to_frame("class")
    column = columns.iloc[:, 0]
    target = (as_text(column) if task == "classification" else numbers_or_text(column)).dropna()
    if not is_numeric_dtype(target):
        target = target[~target.str.casefold().isin(BLANKS)]
    if len(target) < len(column):
        notes.append(f"Left out {len(column) - len(target)} rows that have no {target.name!r}.")
    if len(target) < FEWEST_ROWS:
        raise InputError(f"{len(target)} rows have a target; a benchmark needs {FEWEST_ROWS}.")
    distinct = target.nunique()
    if distinct < 2:
        raise InputError(f"the target {target.name!r} is the same in every row.")
    if is_numeric_dtype(target):
        codes = distinct <= min(MOST_CLASS_CODES, len(target) / 3) and not (target % 1).any()
        if task or not (codes or distinct == 2):
            return target
        notes.append(
            f"{target.name!r} has {distinct} values, taken as classes. "
            "`task: regression` takes them as numbers."
        )
        return as_text(target)
    if task == "regression":
        raise InputError(f"the target {target.name!r} is text, so `task` cannot be regression.")
    if distinct > min(MOST_CLASSES, len(target) / 2):
        raise InputError(
            f"the target {target.name!r} has {distinct} classes in {len(target)} rows. The limit "
            f"is {MOST_CLASSES} classes, with two rows to a class on average."
        )
    return target


def _classes(target: pd.Series, positive: str | None) -> list[str]:
    classes = sorted(target.unique())
    if (target.value_counts() > 1).sum() < 2:
        raise InputError(f"the target {target.name!r} needs two classes of two rows or more.")
    if positive is None:
        return classes
    wanted = str(positive).casefold()
    if len(classes) != 2 or wanted not in map(str.casefold, classes):
        raise InputError(f"`positive` must be one of two classes; they are {', '.join(classes)}.")
    return sorted(classes, key=lambda name: name.casefold() == wanted)


def _predictors(frame: pd.DataFrame, data: Data, unused: list[str]) -> pd.DataFrame:
    dropped = _find_columns(frame, data.drop)
    if data.features:  # A target listed here is refused later, as a copy of itself.
        names = _find_columns(frame, data.features)
    else:
        names = [name for name in frame if name not in unused]
    categories = _find_columns(frame, data.categories)
    typed = {
        name: as_text(frame[name]) if name in categories else typed_predictor(frame[name])
        for name in names
        if name not in dropped
    }
    return pd.DataFrame(typed, index=frame.index)


def _usable_predictors(
    predictors: pd.DataFrame,
    target: pd.Series,
    groups: np.ndarray | None,
    trusted: list[str],
    notes: list[str],
) -> pd.DataFrame:
    """The predictors that say something about a row, if none of them gives the target away."""
    empty = [name for name in predictors if predictors[name].isna().all()]
    suspects = predictors.drop(columns=[*trusted, *empty], errors="ignore")
    if leaks := find_leaks(suspects, target, groups):
        found = "; ".join(f"the column {name!r} {how}" for name, how in leaks.items())
        raise InputError(
            f"the target {target.name!r} is given away: {found}. Add `drop: {list(leaks)}` to the "
            "benchmark, or list under `trust` a column that is known before the target is. If "
            "several rows are of one subject, name the subjects' column as `groups`."
        )
    identifiers = [name for name in suspects if is_identifier(suspects[name])]
    notes += [f"Left out the column {name!r}, which is empty." for name in empty]
    notes += [f"Left out the column {name!r}, which identifies rows." for name in identifiers]
    predictors = predictors.drop(columns=[*empty, *identifiers])
    if predictors.empty:
        raise InputError(" ".join(["no column is left to predict from.", *notes]))
    return predictors


def _encode(
    predictors: pd.DataFrame, drop_first_level: bool
) -> tuple[np.ndarray, list[str], int, int]:
    """A table's `features`, `columns`, `numeric` and `coded`."""
    numbers = predictors.select_dtypes("number")
    categories = predictors.drop(columns=numbers.columns).fillna("(missing)")
    many = [name for name in categories if categories[name].nunique() > MOST_LEVELS]
    few = categories.drop(columns=many)
    parts, names = [numbers.to_numpy(float)], list(numbers.columns)
    if not few.empty:
        drop = "first" if drop_first_level else "if_binary"
        encoder = OneHotEncoder(drop=drop, sparse_output=False)
        parts.append(encoder.fit_transform(few))
        names += list(encoder.get_feature_names_out())
    parts += [pd.factorize(categories[name], sort=True)[0] for name in many]
    return np.column_stack(parts), names + many, numbers.shape[1], len(many)


def _groups(column: pd.Series) -> np.ndarray:
    """A row without a group is a group of its own."""
    codes = pd.factorize(as_text(column))[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
