"""The maps of a survey: each is a filter, or a part of one, with the particles found on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.evaluation.landmarks import LANDMARK, BandImages
from polymerid.identification.model import Model
from polymerid.io.blocks import Source
from polymerid.io.cube import Cube
from polymerid.io.names import some_of
from polymerid.maps.found import GAP, MapParticles
from polymerid.models.classes import UNKNOWN
from polymerid.spectra import MapGeometry, Origin, Spectra

_PROBES = 8


class AnalysedMap(NamedTuple):
    """A map that has been examined. Its `landmarks`, and a few pixels as `probes`, tell a copy."""

    geometry: MapGeometry
    origin: Origin
    group: str
    probes: np.ndarray
    found: MapParticles
    landmarks: np.ndarray = np.empty(0, LANDMARK)

    @property
    def ids(self) -> list[str]:
        return [f"{self.geometry.name}#{it + 1}" for it in range(len(self.found.sizes))]

    def moved_to(self, source: Source) -> AnalysedMap:
        """With the name that its file has in another reading."""
        name = source.file + self.geometry.name.removeprefix(self.origin.file)
        origin = self.origin._replace(file=source.file, folder=source.folder)
        return self._replace(geometry=self.geometry._replace(name=name), origin=origin)

    def spectra(self) -> Spectra:
        """The mean spectra of its particles."""
        origins = np.fromiter([self.origin] * len(ids := self.ids), object)
        return Spectra(self.found.wavenumbers, self.found.spectra, np.array(ids), origins=origins)


def examine(cube: Cube, model: Model) -> AnalysedMap:
    from polymerid.maps.particles import find_particles

    images = BandImages(cube)
    found = find_particles(images.cube, model.matcher)
    y, x, probes = read_probes(cube)
    probed = Spectra(cube.wavenumbers, probes, y).on_axis(found.wavenumbers).absorbance
    probed[found.labels[y, x] == GAP] = np.nan
    return AnalysedMap(cube.geometry, cube.origin, cube.group, probed, found, images.landmarks())


def unanalysed(cube: Cube) -> AnalysedMap:
    """A map with no particles yet, which needs no model. Only exact copies are told."""
    *_, probes = read_probes(cube)
    runs = np.array([[0], [math.prod(cube.shape)]])
    found = MapParticles(
        cube.shape, runs, pd.DataFrame(), cube.wavenumbers, probes[:0], UNKNOWN, is_narrow=False
    )
    return AnalysedMap(cube.geometry, cube.origin, cube.group, probes, found)


def read_probes(cube: Cube) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and spectra of a few pixels along the diagonal."""
    # By place, not by rank among the usable pixels, of which a copy may lack a few.
    y, x = (np.outer(cube.shape, np.arange(0.5, _PROBES)) / _PROBES).astype(int)
    probes = [cube.read(slice(row, row + 1))[0, at].copy() for row, at in zip(y, x, strict=True)]
    return y, x, np.array(probes)


def particle_rows(filters: Sequence[AnalysedMap], placed: pd.DataFrame) -> pd.DataFrame:
    """A row for each particle, with its size and with its map's row of `placed`."""
    tables = []
    for each, (sample, counted, original) in zip(filters, placed.to_numpy(), strict=True):
        sizes, pixel = each.found.sizes, each.geometry.pixel_size
        numbers = np.arange(1, len(sizes) + 1)
        columns = {
            "sample": sample,
            "counted": counted,
            "duplicate_of": [original and f"{original}#{number}" for number in numbers],
            "pixel_x": (sizes["x"] // (pixel[0] if pixel else 1)).astype("Int64"),
            "pixel_y": (sizes["y"] // (pixel[1] if pixel else 1)).astype("Int64"),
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
            "map": each.geometry.name,
        }
        tables.append(pd.DataFrame(columns).round(2).astype({"duplicate_of": "str"}))
    return pd.concat(tables, ignore_index=True)


def filter_rows(filters: Sequence[AnalysedMap], placed: pd.DataFrame) -> pd.DataFrame:
    """The rows of filters.csv."""
    rows = []
    for each, (sample, counted, original) in zip(filters, placed.to_numpy(), strict=True):
        geometry, labels = each.geometry, each.found.labels
        width, height = geometry.pixel_size or (np.nan, np.nan)
        measured = np.count_nonzero(labels != GAP)
        rows.append(
            {
                "sample": sample,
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
                "counted": counted,
                "duplicate_of": original,
            }
        )
    return pd.DataFrame(rows)


def notes_on(filters: Sequence[AnalysedMap]) -> list[str]:
    notes = []
    if unsized := [it.geometry.name for it in filters if not it.geometry.pixel_size]:
        notes.append(
            f"No pixel size is known, so sizes are in pixels, not in µm: {some_of(unsized)}. "
            "Give it with --pixel-size."
        )
    for polymer in sorted({it.found.filter_polymer for it in filters} - {UNKNOWN}):
        maps = [it.geometry.name for it in filters if it.found.filter_polymer == polymer]
        notes.append(
            f"The filter itself is named {polymer}, and is not counted: {some_of(maps)}. "
            f"Thin particles of {polymer} on it may be missed."
        )
    return notes
