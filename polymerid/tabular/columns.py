"""Whether a column holds numbers, dates or categories."""

from __future__ import annotations

import unicodedata

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from polymerid.errors import InputError
from polymerid.io.dialect import could_be_thousands, find_marks, parse_number

# A column with more levels than this gets no dummies.
MOST_LEVELS = 30

# Marks of a missing value that the reader leaves as text.
BLANKS = ["?", ".", "missing"]
# In a column of numbers, "none" and "unknown" are missing too. In one of text, they are levels.
_MISSING_NUMBERS = [*BLANKS, "none", "unknown"]
_CURRENCIES = "$€£¥ "
_DATE_FORMATS = ("ISO8601", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y")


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
    """Text, or floats if nearly every cell is a number. Any other cell is then refused."""
    if not _holds_numbers(column):
        text = as_text(column)
        written = text.mask(text.str.casefold().isin(_MISSING_NUMBERS)).str.strip(_CURRENCIES)
        distinct = written.dropna().unique()
        numbers = [cell for cell in distinct if parse_number(cell) is not None]
        stray = written.notna() & ~written.isin(numbers)
        # "<0.1" among many numbers is a stray, however often. "3+" beside 0, 1 and 2 is a level.
        if not numbers or (len(numbers) < 0.9 * len(distinct) and stray.mean() > 0.02):
            return text
        _refuse(written, stray, "is not a number", "list the column under `categories` or `drop`")
        decimal, grouping = find_marks(sorted(numbers))
        unclear = [
            cell for cell in numbers if not decimal and "," in cell and could_be_thousands(cell)
        ]
        _refuse(written, written.isin(unclear), "may be in thousands", "write it without the comma")
        column = written.map({cell: parse_number(cell, grouping) for cell in numbers})
    column = column.astype(float)
    _refuse(column, column.abs() > np.finfo(np.float32).max, "is too large", "rescale the column")
    return column


def typed_predictor(column: pd.Series) -> pd.Series:
    """Floats, or dates if exactly one way of writing them fits every cell, or else text."""
    column = numbers_or_text(column)
    if is_numeric_dtype(column):
        return column
    readings = (
        pd.to_datetime(column, format=style, errors="coerce", utc=True) for style in _DATE_FORMATS
    )
    fitting = [dates for dates in readings if dates.count() == column.count()]
    return fitting[0] if len(fitting) == 1 else column


def without_dates(frame: pd.DataFrame) -> pd.DataFrame:
    """Each date as the days since its column's first."""
    dates = frame.select_dtypes("datetimetz")
    days = {name: (dates[name] - dates[name].min()) / pd.Timedelta(days=1) for name in dates}
    return frame.assign(**days)


def _holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def _refuse(column: pd.Series, bad: pd.Series, cause: str, remedy: str) -> None:
    if bad.any():
        raise InputError(
            f"the column {column.name!r} holds numbers, but '{column[bad].iloc[0]}' in data row "
            f"{bad.idxmax() + 1} {cause}. Correct or empty that cell, or {remedy}."
        )
