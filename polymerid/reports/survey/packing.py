"""Tables and arrays as the page's packed.js reads them."""

from __future__ import annotations

import base64
import json
from typing import Any

import numpy as np
import pandas as pd

_LEVELS = 4094  # Twelve bits, of which 0 stands for a point that was not measured.


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A small table's rows. A missing value is None."""
    return json.loads(table.to_json(orient="records", double_precision=15))


def numbers(values: Any, floats: str = "<f4") -> dict[str, str]:
    """As a typed array: whole numbers in as few bytes as they need, and others as `floats`."""
    array = np.asarray(values)
    if array.dtype.kind == "f":
        kind = np.dtype(floats)
    else:
        most = max(int(array.max(initial=0)), -int(array.min(initial=0)))
        kind = np.min_scalar_type(-most - 1).newbyteorder("<")
    return {"type": kind.name, "bytes": _base64(array.astype(kind))}


def words(values: Any) -> dict[str, Any]:
    """A column of few different texts, as those and each row's place among them."""
    codes, texts = pd.factorize(pd.Series(values), use_na_sentinel=False)
    return {
        "texts": ["" if pd.isna(text) else str(text) for text in texts],
        "codes": numbers(codes),
    }


def curves(raw: np.ndarray, levelled: np.ndarray) -> dict[str, Any]:
    """Both forms of some spectra, in three bytes a point. `scales` turn them back into values."""
    scales, both = [], np.zeros(raw.shape, "<u4")
    for values in (raw, levelled):
        low = np.nan_to_num(np.fmin.reduce(values, axis=1, keepdims=True))
        heights = values - low
        step = np.fmax(np.fmax.reduce(heights, axis=1, keepdims=True) / _LEVELS, 1e-30)
        levels = np.fmax(heights / step + 1.5, 0).astype("<u4")  # Rounded, from 1. NaN gives 0.
        both = both << 12 | levels
        scales += [low, step]
    low_bytes = both[..., None].view(np.uint8)[..., :3]
    return {"scales": numbers(np.hstack(scales)), "levels": _base64(low_bytes)}


def _base64(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode()
