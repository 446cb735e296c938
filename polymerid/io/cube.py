"""A map as a whole, whose values are read a few rows of pixels at a time."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import IO

import numpy as np

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.blocks import Source
from polymerid.io.formats.stored import Layout, StoredMap
from polymerid.io.maps import find_maps, placed
from polymerid.io.options import ReadOptions
from polymerid.io.units import interpret, terms
from polymerid.io.units.axes import ascending
from polymerid.spectra import MapGeometry, Origin, Spectra

_SAMPLE_ROWS, _SAMPLE_PIXELS = 24, 40  # In a row, this many spread out and this many strongest.
_LEAST_LIGHT = 1e-4
_MOST_REPEATED = 0.1


@dataclass(frozen=True, eq=False)
class Cube:
    """A map, with no Python object for each pixel.

    Attributes:
        wavenumbers: (points,), in cm-1, strictly ascending.
        geometry: Its name, shape and pixel size.
        read: Gives a slice of the rows as a new (rows, columns, points) array of float32
            absorbance, laid out in memory as the file is. Threads may call it at the same time.
        origin: What its pixels' origins have in common.
        group: The sample that its table gives it, if any.
    """

    wavenumbers: np.ndarray
    geometry: MapGeometry
    read: Callable[[slice], np.ndarray]
    origin: Origin
    group: str = ""

    def __post_init__(self) -> None:
        limits.check_pixels(self.geometry.rows * self.geometry.columns)

    @property
    def shape(self) -> tuple[int, int]:
        return self.geometry.rows, self.geometry.columns

    @classmethod
    def of(cls, wavenumbers: np.ndarray, absorbance: np.ndarray) -> Cube:
        """From (rows, columns, points) in memory."""
        geometry = MapGeometry("", absorbance.shape[1], absorbance.shape[0])
        return cls(wavenumbers, geometry, lambda rows: absorbance[rows].astype("f4"), Origin(""))


def stored_cube(stored: StoredMap, source: Source, options: ReadOptions) -> Cube:
    """The unit and any padding are judged from a sample of the pixels, and hold for them all."""
    values, places = _sample(stored)
    unit = find_maps([stored.block(values.copy(), places)], options)[stored.name].unit
    sample = interpret.interpret(stored.block(values, places), options, unit)
    usable = np.setdiff1d(np.arange(len(values)), list(sample.problems))
    low, high = np.median(sample.trimmed[usable], axis=0).astype(int)
    kept = slice(low, len(sample.wavenumbers) - high)
    name, basis = sample.units[usable[0]], sample.unit_bases[usable[0]]
    # If the axis is in order, or in reverse, the values are sliced and not copied.
    points = np.arange(len(stored.axis), dtype=float)
    order = ascending(stored.axis, sample.axis_unit, points[None])[1][0]
    step = next((step for step in (1, -1) if np.array_equal(order[::step], points)), 0)

    def read(rows: slice) -> np.ndarray:
        with np.errstate(over="ignore"):
            values = stored.read(rows).astype(np.float32, copy=False)
        if name != "absorbance":
            full = np.float32(100 if name in terms.RATIOS.values() else 1)
            np.log10(np.maximum(values, _LEAST_LIGHT * full, out=values), out=values)
            np.subtract(np.log10(full), values, out=values)
        if step:
            return values[..., ::step][..., kept]
        in_order = ascending(stored.axis, sample.axis_unit, values.reshape(-1, len(stored.axis)))
        return in_order[1][:, kept].reshape(*values.shape[:2], -1)

    origin = Origin(source.file, source.folder, stored.format, stored.name, name, basis)
    geometry = placed(stored.geometry, source.file, options)
    return Cube(
        sample.wavenumbers[kept], geometry, read, origin._replace(axis_unit=sample.axis_unit)
    )


def _sample(stored: StoredMap) -> tuple[np.ndarray, np.ndarray]:
    """Some pixels and their places: evenly spread ones, and those likeliest to have bands."""
    height, width = stored.geometry.rows, stored.geometry.columns
    spread = np.unique(np.linspace(0, height - 1, _SAMPLE_ROWS).astype(int))
    values, places = list[np.ndarray](), list[np.ndarray]()
    for row in (*spread, *np.setdiff1d(np.arange(height), spread)):
        if values and row not in spread:  # Other rows are read only if those are all gaps.
            break
        line = stored.read(slice(row, row + 1))[0]
        with np.errstate(over="ignore", invalid="ignore"):
            ranges = np.nan_to_num(np.fmax.reduce(line, axis=1) - np.fmin.reduce(line, axis=1))
        usable = np.flatnonzero(ranges)
        if len(usable):
            even = usable[:: len(usable) // _SAMPLE_PIXELS + 1]
            columns = np.union1d(even, usable[np.argsort(ranges[usable])[-_SAMPLE_PIXELS:]])
            values.append(line[columns])
            places.append(row * width + columns)
    if not values:
        raise InputError("the map has no usable pixel")
    return np.concatenate(values), np.concatenate(places)


class Spool(ExitStack):
    """Gathers the pixels of a file's maps in temporary files, whatever order they come in."""

    def __init__(self) -> None:
        super().__init__()
        self._maps: dict[MapGeometry, tuple[IO[bytes], Spectra, list[np.ndarray]]] = {}

    def take_pixels(self, spectra: Spectra) -> Spectra:
        """Keep the pixels of maps, and return the other spectra."""
        origins = spectra.origin_list
        for geometry in dict.fromkeys(origin.map for origin in origins if origin.map):
            rows = [row for row, origin in enumerate(origins) if origin.map == geometry]
            if geometry not in self._maps:
                limits.check_pixels(geometry.rows * geometry.columns)
                new = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                self._maps[geometry] = new, spectra[rows[0]], []
            file, first, filled = self._maps[geometry]
            values = spectra[rows].on_axis(first.wavenumbers).absorbance.astype(np.float32)
            filled.append(np.array([origins[row].pixel for row in rows]) @ [1, geometry.columns])
            for spectrum, place in zip(values, filled[-1].tolist(), strict=True):
                file.seek(place * spectrum.nbytes)
                file.write(spectrum.tobytes())
        others = [row for row, origin in enumerate(origins) if not origin.map]
        return spectra if len(others) == len(spectra) else spectra[others]

    def cubes(self) -> Iterator[Cube]:
        for geometry, (file, first, filled) in self._maps.items():
            places, points = np.concatenate(filled), len(first.wavenumbers)
            limits.check_filled(len(places), geometry.rows * geometry.columns)
            if len(np.unique(places)) < (1 - _MOST_REPEATED) * len(places):
                raise InputError(
                    "it has several spectra at one position; tell its maps apart by a column 'map'"
                )
            layout = Layout(geometry.rows, geometry.columns, points, "lsb", np.dtype(np.float32))
            file.flush()
            file.truncate(layout.end)  # A pixel that the file lacks is all zeros, and so a gap.
            origin = first.origin_list[0]._replace(pixel=None, map=None)
            group = "" if first.groups is None else first.groups[0]
            yield Cube(first.wavenumbers, geometry, partial(layout.read, file), origin, group)
