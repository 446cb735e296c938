"""What can lie under a map's outlines: its absorbance, or a photograph."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from dataclasses import replace
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps

from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.io.cube import Cube

TOTAL, PHOTOGRAPH = "Total absorbance", "Photograph"
GAMMA = 0.6  # Under 1, so that thin particles show beside thick ones.
DARKEST = 50  # Of 255. On black, dark outlines would be lost.

_PERCENTILES = (5, 99.9)  # Of the values, for white and for the darkest grey.
_MOST_COMPARED = 100_000  # Values, from which those percentiles are taken.
_BAND, _BASELINE = 8, 100  # cm-1, on either side of a band's centre.
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP")
_LONGEST_SIDE = 4096  # Pixels of a photograph that are kept.
_LEAST_SPREAD = 0.01  # Of a photograph's side. Marks closer to a point or a line fix nothing.
_NOT_AN_IMAGE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


class Picture(NamedTuple):
    """An image that lies on a map. It can be written as JSON.

    Attributes:
        content: A PNG or JPEG file, as base64.
        placement: [a, b, c, d, e, f]. The image's point (u, v) is at the map's (a u + c v + e,
            b u + d v + f), both in their own pixels from the top left corner.
        limits: For a measurement, the absorbances that are white and darkest.
    """

    title: str
    content: str
    placement: Sequence[float] = (1, 0, 0, 1, 0, 0)
    limits: Sequence[float] = ()

    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(base64.b64decode(self.content)), formats=_FORMATS)


class TotalAbsorbance:
    """Notes each pixel's mean while `cube` is read, so that it needs no pass of its own."""

    def __init__(self, cube: Cube) -> None:
        self.cube, self._source = replace(cube, read=self._read), cube
        self._means = np.full(cube.shape, np.nan, np.float32)
        self._is_noted = np.zeros(cube.shape[0], bool)

    def picture(self) -> Picture:
        return _grey_picture(TOTAL, self._means)

    def _read(self, rows: slice) -> np.ndarray:
        values = self._source.read(rows)
        if not self._is_noted[rows].all():
            self._means[rows], self._is_noted[rows] = _means(values), True
        return values


def band_picture(cube: Cube, wavenumber: float) -> Picture:
    """The height of a band over a straight baseline."""
    axis = cube.wavenumbers
    if not axis[0] < wavenumber < axis[-1]:
        raise InputError(
            f"{cube.geometry.name} was measured from {axis[0]:.0f} to {axis[-1]:.0f} cm-1, "
            f"so it has no band at {wavenumber:g}."
        )
    centres = (wavenumber + np.array([-_BASELINE, 0, _BASELINE])).clip(axis[0], axis[-1])
    distances = abs(axis - centres[:, None])
    windows = distances <= distances.min(axis=1, keepdims=True).clip(_BAND)
    share = (centres[1] - centres[0]) / (centres[2] - centres[0])
    step, strips = max(1, limits.BATCH_VALUES // (cube.shape[1] * len(axis))), []
    for row in range(0, cube.shape[0], step):
        values = cube.read(slice(row, row + step))
        below, band, above = (_means(values[..., window]) for window in windows)
        strips.append(band - (1 - share) * below - share * above)
    return _grey_picture(f"Band at {wavenumber:g} cm⁻¹", np.concatenate(strips))


@np.errstate(all="ignore")
def _means(values: np.ndarray) -> np.ndarray:
    """Each pixel's, over the points that it has."""
    values = values[..., :: np.sign(values.strides[2])]  # Ten times faster in their stored order.
    means = values @ np.full(values.shape[2], 1 / values.shape[2], np.float32)
    is_lacking = ~np.isfinite(means)
    lacking = values[is_lacking]
    is_known = np.isfinite(lacking)
    means[is_lacking] = lacking.sum(axis=1, where=is_known) / is_known.sum(axis=1)
    return means


def _grey_picture(title: str, values: np.ndarray) -> Picture:
    known = values[np.isfinite(values) & (values != 0)]  # A file may pad its gaps with zeros.
    compared = known[:: len(known) // _MOST_COMPARED + 1]
    low, high = np.percentile(compared, _PERCENTILES).tolist() if len(known) else (0, 1)
    high = max(high, low + 1e-6)
    darkness = ((np.nan_to_num(values, nan=low).clip(low, high) - low) / (high - low)) ** GAMMA
    image = Image.fromarray(np.rint(255 - (255 - DARKEST) * darkness).astype(np.uint8))
    return Picture(title, _encoded(image, "PNG", compress_level=1), limits=(low, high))


def open_photograph(file: IO[bytes], name: str) -> Image.Image:
    try:
        return ImageOps.exif_transpose(Image.open(file, formats=_FORMATS))
    except _NOT_AN_IMAGE as error:
        is_large = isinstance(error, Image.DecompressionBombError)
        cause = "it is too large" if is_large else "it is damaged, or not JPEG, PNG, TIFF or BMP"
        raise InputError(f"{name} cannot be used as a photograph: {cause}.") from error


def photograph(image: Image.Image, placement: Sequence[float] = (1, 0, 0, 1, 0, 0)) -> Picture:
    """A large image is made smaller, and stays in its place."""
    if image.mode.startswith(("I", "F")):  # A scientific camera's, with more than 256 levels.
        levels = np.asarray(image, np.float32)
        image = Image.fromarray(255 * (levels - levels.min()) / (np.ptp(levels) or 1))
    kept = image.convert("RGB")
    kept.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    scales = np.repeat([image.width / kept.width, image.height / kept.height, 1], 2)
    return Picture(PHOTOGRAPH, _encoded(kept, "JPEG", quality=90), (scales * placement).tolist())


def placement_between(size: tuple[int, int], corners: np.ndarray) -> list[float]:
    """For an image whose top left and bottom right corners are at these points of the map."""
    across, down = (corners[1] - corners[0]) / size
    return [across, 0, 0, down, *corners[0]]


def placement_by_marks(
    size: tuple[int, int], on_image: ArrayLike, on_map: ArrayLike, pixel_size: Sequence[float]
) -> list[float]:
    """Two marks move, turn and scale an image. Three or more can also mirror and stretch it."""
    source, target = np.asarray(on_image, float), np.asarray(on_map, float)
    is_paired = source.shape == target.shape and source.shape[1:] == (2,) and len(source) >= 2
    if not (is_paired and np.isfinite([source, target]).all()):
        raise InputError(
            "Give two or three marks as (x, y), both on the photograph and on the map."
        )
    for marks, least in ((source, _LEAST_SPREAD * max(size)), (target, 0.5)):
        spreads = np.linalg.svd(marks - marks.mean(axis=0), compute_uv=False)
        if spreads[: len(marks) - 1].min() < least:
            raise InputError("The marks are too close together, or in one line. Choose others.")
    if len(source) == 2:  # A third mark, at a right angle to the two, keeps the image's shape.
        source, target = _with_third(source), _with_third(target * pixel_size) / pixel_size
    return np.linalg.lstsq(np.c_[source, np.ones(len(source))], target)[0].ravel().tolist()


def _with_third(marks: np.ndarray) -> np.ndarray:
    across, down = marks[1] - marks[0]
    return np.vstack([marks, marks[0] + (-down, across)])


def _encoded(image: Image.Image, kind: str, **settings: int) -> str:
    file = io.BytesIO()
    image.save(file, kind, **settings)
    return base64.b64encode(file.getvalue()).decode()
