"""Whether a column holds numbers or categories."""

from __future__ import annotations

import unicodedata

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from polymerid.errors import InputError
from polymerid.io.dialect import could_be_thousands, find_marks, parse_number

# Marks of a missing number that could also be a category, so the reader leaves them as text.
_MISSING = ["?", ".", "missing", "none", "unknown"]


def as_text(column: pd.Series) -> pd.Series:
    """Labels that differ only in case, spacing or a full stop take their commonest spelling."""
    if _holds_numbers(column):
        return column.map("{:.15g}".format, na_action="ignore").astype("str")
    text = column.astype("str")
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    commonest: dict[str, str] = {}
    labels = {}
    for spelling in counts.index:
        tidy = " ".join(unicodedata.normalize("NFKC", spelling).split())
        labels[spelling] = commonest.setdefault(tidy.casefold().removesuffix("."), tidy)
    return text.map(labels).astype("str")


def numbers_or_text(column: pd.Series) -> pd.Series:
    """Floats if nine cells in ten are numbers, which the rest must then be too. Else text."""
    if not _holds_numbers(column):
        text = as_text(column)
        written = text.mask(text.str.casefold().isin(_MISSING))
        numbers = [cell for cell in written.dropna().unique() if parse_number(cell) is not None]
        stray = written.notna() & ~written.isin(numbers)
        if not numbers or stray.sum() > written.count() / 10:
            return text
        _refuse(written, stray, "is no number", "list the column under `categories` or `drop`")
        decimal, grouping = find_marks(sorted(numbers))
        unclear = [
            cell for cell in numbers if not decimal and "," in cell and could_be_thousands(cell)
        ]
        _refuse(written, written.isin(unclear), "may be in thousands", "write it without the comma")
        column = written.map({cell: parse_number(cell, grouping) for cell in numbers})
    column = column.astype(float)
    _refuse(column, column.abs() > np.finfo(np.float32).max, "is too large", "rescale the column")
    return column


def _holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def _refuse(column: pd.Series, bad: pd.Series, cause: str, remedy: str) -> None:
    if bad.any():
        raise InputError(
            f"the column {column.name!r} holds numbers, but '{column[bad].iloc[0]}' in data row "
            f"{bad.idxmax() + 1} {cause}. Correct or empty that cell, or {remedy}."
        )
