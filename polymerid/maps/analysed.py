"""The maps of a survey: each is a filter, or a part of one, with the particles found on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.copies.landmarks import LANDMARK
from polymerid.io.blocks import Source
from polymerid.io.checksums import exact_checksums
from polymerid.io.cube import Cube
from polymerid.maps.found import MapParticles
from polymerid.maps.pictures import Picture
from polymerid.spectra import MapGeometry, Origin, Spectra

_PROBES = 8


class AnalysedMap(NamedTuple):
    """A map that has been examined. Its `landmarks`, and a few pixels as `probes`, tell a copy.

    Attributes:
        sums: Its `map_checksums`.
        picture: Its total absorbance.
    """

    geometry: MapGeometry
    origin: Origin
    group: str
    probes: np.ndarray
    found: MapParticles
    landmarks: np.ndarray = np.empty(0, LANDMARK)
    sums: Sequence[float] = ()
    picture: Picture | None = None

    @property
    def ids(self) -> list[str]:
        return [f"{self.geometry.name}#{row + 1}" for row in range(len(self.found.sizes))]

    def moved_to(self, source: Source) -> AnalysedMap:
        """With the name that its file has in another reading."""
        name = source.file + self.geometry.name.removeprefix(self.origin.file)
        origin = self.origin._replace(file=source.file, folder=source.folder)
        return self._replace(geometry=self.geometry._replace(name=name), origin=origin)

    def spectra(self) -> Spectra:
        """The mean spectra of its particles."""
        ids = self.ids
        origins = np.fromiter([self.origin] * len(ids), object)
        return Spectra(self.found.wavenumbers, self.found.spectra, np.array(ids), origins=origins)


def unanalysed(cube: Cube) -> AnalysedMap:
    """A map with no particles yet, which needs no model. Only exact copies are told."""
    *_, probes = read_probes(cube)
    runs = np.array([[0], [math.prod(cube.shape)]])
    found = MapParticles(
        cube.shape, runs, pd.DataFrame(), cube.wavenumbers, probes[:0], UNKNOWN, is_narrow=False
    )
    return AnalysedMap(cube.geometry, cube.origin, cube.group, probes, found)


def map_checksums(cube: Cube) -> np.ndarray:
    """By which a map is known again. They rest on its file alone, and on no model."""
    return exact_checksums(cube.wavenumbers, read_probes(cube)[2]).sum(axis=0)


def read_probes(cube: Cube) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and spectra of a few pixels along the diagonal."""
    # By place, not by rank among the usable pixels, of which a copy may lack a few.
    y, x = (np.outer(cube.shape, np.arange(0.5, _PROBES)) / _PROBES).astype(int)
    probes = [cube.read(slice(row, row + 1))[0, at].copy() for row, at in zip(y, x, strict=True)]
    return y, x, np.array(probes)
