"""Going back to a map's file: for some of its pixels, or for the photograph that it holds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from polymerid.io.blocks import Source
from polymerid.io.cube import Cube, Spool, stored_cube
from polymerid.io.formats.detection import stored_map
from polymerid.io.formats.instruments import opened
from polymerid.io.listing import Listing
from polymerid.io.options import ReadOptions
from polymerid.io.reader import Reader
from polymerid.spectra import MapGeometry

_AGILENT_CUTOUT = "IrCutout.bmp"  # The part of a mosaic's photograph that was measured.


@contextmanager
def opened_maps(listing: Listing, source: Source, options: ReadOptions) -> Iterator[list[Cube]]:
    """The maps in one of a listing's files, which can be read until the block ends."""
    if stored := stored_map(source.path):
        with stored as file:
            yield [stored_cube(file, source, options)]
        return
    listing.done = {other.file for other in listing.sources if other is not source}
    with Spool() as spool:
        for spectra in Reader(listing, options, lambda failure: None, None):
            spool.take_pixels(spectra)
        yield list(spool.cubes())


def read_pixels(cube: Cube, places: np.ndarray) -> np.ndarray:
    """(places, points), for ascending places in the flattened map."""
    rows, columns = np.divmod(places, cube.geometry.columns)
    return np.concatenate(
        [cube.read(slice(row, row + 1))[0, columns[rows == row]] for row in np.unique(rows)]
    )


def read_photograph(path: Path, geometry: MapGeometry) -> tuple[Image.Image, np.ndarray] | None:
    """The microscope's photograph, with the x and y in the map's pixels of two of its corners.

    They are its top left and bottom right. Only OMNIC's maps and Agilent's mosaics have one.
    """
    suffix, cutout = path.suffix.lower(), path.with_name(_AGILENT_CUTOUT)
    if suffix in (".dms", ".dmt") and cutout.is_file():
        return Image.open(cutout), np.array([(0, 0), (geometry.columns, geometry.rows)])
    if suffix != ".map":
        return None
    with opened(str(path)) as file:
        extras = [image.get("extra", {}) for image in file.images]
        videos = [place for place, extra in enumerate(extras) if "stage_rectangle_um" in extra]
        if not videos or "origin_um" not in extras[0]:
            return None
        step, first_centre = file.images[0]["physical_size"], extras[0]["origin_um"]
        # The stage's y runs up the photograph, and down the map.
        left, bottom, right, top = extras[videos[0]]["stage_rectangle_um"]
        corners = np.subtract([(left, top), (right, bottom)], first_centre)
        return Image.fromarray(file.read_plane(videos[0])), corners / (step["x"], step["y"]) + 0.5
