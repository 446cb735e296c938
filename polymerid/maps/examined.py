"""Examining a map with a model: during a run, or ahead of it as a job of its own."""

from __future__ import annotations

import json
import os
import zipfile
from collections.abc import Collection
from pathlib import Path

import numpy as np

from polymerid.copies.landmarks import BandImages
from polymerid.identification.loading import ModelSource, load_model
from polymerid.identification.model import Model
from polymerid.io import Failure, ReadOptions
from polymerid.io.cube import Cube
from polymerid.io.listing import Listing
from polymerid.io.reader import Reader
from polymerid.maps.analysed import AnalysedMap, read_probes
from polymerid.maps.found import GAP, MapParticles
from polymerid.maps.particles import find_particles
from polymerid.spectra import MapGeometry, Origin, Spectra
from polymerid.storage.archives import (
    opened_archive,
    read_array,
    read_parquet,
    write_array,
    write_member,
)
from polymerid.storage.files import atomic_path

_FORMAT, _VERSION, _MANIFEST = "polymerid-maps", 2, "maps.json"


def examine(cube: Cube, model: Model) -> AnalysedMap:
    images = BandImages(cube)
    found = find_particles(images.cube, model.classifier)
    y, x, probes = read_probes(cube)
    probed = Spectra(cube.wavenumbers, probes, y).on_axis(found.wavenumbers).absorbance
    probed[found.labels[y, x] == GAP] = np.nan
    return AnalysedMap(cube.geometry, cube.origin, cube.group, probed, found, images.landmarks())


def examine_file(
    path: str,
    examined: str,
    model: ModelSource = None,
    method: str | None = None,
    allow_steps: Collection[str] = (),
    pixel_size: float | None = None,
    grid: str | None = None,
) -> None:
    """Find the particles on a file's maps, and save them as `examined`.

    If the file holds anything else, or has a fault, no map is saved. The run then reads the file
    itself, and reports the fault among the others.
    """
    loaded = load_model(model, method, allow_steps=allow_steps)
    maps, failures = list[AnalysedMap](), list[Failure]()
    with Listing(path) as listing:
        options = ReadOptions(pixel_size=pixel_size, grid=grid)
        reader = Reader(
            listing, options, failures.append, None, lambda cube: maps.append(examine(cube, loaded))
        )
        if any(reader) or failures:
            maps.clear()
    about = [
        (each.geometry, each.origin, each.group, each.found.filter_polymer, each.found.is_narrow)
        for each in maps
    ]
    manifest = {"format": _FORMAT, "version": _VERSION, "path": path, "maps": about}
    with atomic_path(examined) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        write_member(archive, _MANIFEST, json.dumps(manifest))
        for place, each in enumerate(maps):
            write_member(archive, f"{place}/sizes.parquet", each.found.sizes.to_parquet())
            write_array(archive, f"{place}/probes", each.probes)
            write_array(archive, f"{place}/landmarks", each.landmarks)
            for name in ("runs", "wavenumbers", "spectra"):
                write_array(archive, f"{place}/{name}", getattr(each.found, name))


def read_examined(examined: str | Path) -> tuple[str, list[AnalysedMap]]:
    """The real path of the file that was examined, and its maps."""
    maps, remedy = [], "Delete it, and it is made again."
    with opened_archive(Path(examined), _MANIFEST, _FORMAT, _VERSION, remedy) as (
        archive,
        manifest,
    ):
        for place, (geometry, origin, group, polymer, is_narrow) in enumerate(manifest["maps"]):
            sizes = read_parquet(archive, f"{place}/sizes")
            probes, landmarks, runs, wavenumbers, spectra = (
                read_array(archive, f"{place}/{name}")
                for name in ("probes", "landmarks", "runs", "wavenumbers", "spectra")
            )
            geometry = MapGeometry(*geometry)
            found = MapParticles(
                (geometry.rows, geometry.columns),
                runs,
                sizes,
                wavenumbers,
                spectra,
                polymer,
                is_narrow,
            )
            maps.append(AnalysedMap(geometry, Origin(*origin), group, probes, found, landmarks))
        return os.path.realpath(manifest["path"]), maps
