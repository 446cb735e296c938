"""Analysed maps as tables: a row for each map, and a row for each particle on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.io.checksums import CHECKSUMS, checksums
from polymerid.io.names import notes_naming
from polymerid.maps.analysed import AnalysedMap
from polymerid.maps.found import GAP
from polymerid.spectra import MapGeometry

MAP_CHECKSUMS = [f"map_{name}" for name in CHECKSUMS]


def particle_table(each: AnalysedMap) -> pd.DataFrame:
    """The place and size of each particle, and `map_sum`, by which its map is known again."""
    *sums, norm = checksums(each.found.wavenumbers, each.probes).sum(axis=0)
    table = size_columns(each.found.sizes, each.geometry)
    return table.assign(outlined_by="model", map_sum=sum(sums) / (norm or 1))


def size_columns(sizes: pd.DataFrame, geometry: MapGeometry) -> pd.DataFrame:
    pixel = geometry.pixel_size
    width, height = pixel or (1, 1)
    columns = {
        "pixel_x": (sizes["x"] // width).astype("Int64"),
        "pixel_y": (sizes["y"] // height).astype("Int64"),
        "x_um": sizes["x"],
        "y_um": sizes["y"],
        "pixels": sizes["pixels"].astype("Int64"),
        "area_um2": sizes["area"],
        "length_um": sizes["length"],
        "width_um": sizes["width"],
        "shape": np.where(sizes["fibre_length"].notna(), "fibre", "fragment"),
        "fibre_length_um": sizes["fibre_length"],
        "at_edge": sizes["at_edge"].astype("boolean"),
        "size_unit": "um" if pixel else "px",
        "map": geometry.name,
    }
    return pd.DataFrame(columns).round(2)


def map_row(each: AnalysedMap) -> dict[str, Any]:
    """The columns of filters.csv that do not depend on the samples, and the `MAP_CHECKSUMS`."""
    geometry, labels = each.geometry, each.found.labels
    width, height = geometry.pixel_size or (np.nan, np.nan)
    measured = np.count_nonzero(labels != GAP)
    return {
        "file": each.origin.file,
        "map": geometry.name,
        "columns": geometry.columns,
        "rows": geometry.rows,
        "pixel_width_um": width,
        "pixel_height_um": height,
        "pixels": measured,
        "area_mm2": measured * width * height / 1e6,
        "particles": len(each.found.sizes),
        "share_covered": np.count_nonzero(labels > 0) / measured,
        "smallest_um": max(width, height),
        "filter": each.found.filter_polymer,
        **dict(zip(MAP_CHECKSUMS, each.sums, strict=True)),
    }


def mended_row(
    row: pd.Series, before: np.ndarray, after: np.ndarray, particles: int
) -> dict[str, Any]:
    """The cells of a `map_row` that change with its labels."""
    counted = row["pixels"] - np.count_nonzero((after < 0) & (before >= 0))
    return {
        "pixels": counted,
        "area_mm2": row["area_mm2"] * counted / row["pixels"],
        "particles": particles,
        "share_covered": np.count_nonzero(after > 0) / max(counted, 1),
    }


def geometry_of(row: pd.Series) -> MapGeometry:
    """From a `map_row`."""
    sides = [
        None if np.isnan(side) else side for side in row[["pixel_width_um", "pixel_height_um"]]
    ]
    return MapGeometry(row["map"], int(row["columns"]), int(row["rows"]), *sides)


def notes_on_maps(maps: Sequence[AnalysedMap]) -> list[str]:
    note = (
        "No pixel size is known, so sizes are in pixels, not in µm: {}. Give it with --pixel-size."
    )
    names = {note: [each.geometry.name for each in maps if not each.geometry.pixel_size]}
    for polymer in sorted({each.found.filter_polymer for each in maps} - {UNKNOWN}):
        note = (
            f"The filter itself is named {polymer}, and is not counted: {{}}. "
            f"Thin particles of {polymer} on it may be missed."
        )
        names[note] = [each.geometry.name for each in maps if each.found.filter_polymer == polymer]
    return notes_naming(names)
