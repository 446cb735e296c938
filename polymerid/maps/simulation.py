"""Simulated maps of filters, whose particles are known: for tests, benchmarks and the example."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage

from polymerid.classes import UNKNOWN
from polymerid.datasets.bands import band_shapes, render_component
from polymerid.spectra import Spectra

# Each filter's lowest usable wavenumber, its component in the table of bands, and its absorbance.
FILTERS = {
    "alumina": (1250, None, 0.25),
    "silicon": (750, "silica", 0.15),
    "metal": (750, None, 0.0),
    "polycarbonate": (750, "polycarbonate", 0.9),
    "ptfe": (750, "polytetrafluoroethylene", 1.5),
    "cellulose": (750, "cellulose", 0.7),
}
_ALUMINA_BANDS = np.array([[1130, 180, 6], [1470, 70, 0.8], [1570, 80, 1], [3440, 350, 0.6]])
_FOULING = ("biofilm", "cellulose", "clay", "chitin")
_FINE = 4  # Shapes are drawn on this many points a pixel, each way.
_LEVELS = 4  # Of thickness, in a rounded particle.
_MARGIN = 5  # Pixels around a particle, for its blur.


@dataclass(frozen=True)
class Scene:
    """What to simulate. Lengths are in pixels, and pairs are ranges to draw from.

    Attributes:
        shape: Rows and columns.
        points: Of each spectrum, up to 3600 cm-1.
        filter: One of FILTERS.
        particles: How many to lay, as far as there is room.
        lengths: Of fragments. Fibres are from 15 to three times the longest.
        fibres: The share of the particles that are fibres, 1.5 to 4 pixels wide.
        touching: The share that is laid against a particle of another class.
        absorbance: Of a particle's strongest band, before saturation.
        blur: The standard deviation of the microscope's spread of light.
        stray_light: The share of light that passes any particle, and so saturates its bands.
        noise: The standard deviation of the transmittance.
        tile: The side of the tiles, each with its own baseline, water vapour and CO2.
        drift: The size of those differences, in absorbance.
        residue: The share of the area that patches of other matter cover, under the particles.
        residue_absorbance: Of a patch's strongest band. It varies by half within the patch.
        opaque: The share of the particles that have no bands, as soot has none.
        crossing: The share of the fibres that are laid across another fibre, of any class.
        noisy_lines: How many rows and columns show nothing but noise.
        surround: What lies around a round filter: "nothing", or a "ring" of polypropylene.
            If it is empty, the filter fills the map.
    """

    shape: tuple[int, int] = (128, 128)
    points: int = 600
    filter: str = "alumina"
    particles: int = 20
    lengths: tuple[float, float] = (3, 24)
    fibres: float = 0.2
    touching: float = 0.25
    absorbance: tuple[float, float] = (0.2, 3)
    blur: float = 0.7
    stray_light: float = 0.02
    noise: float = 0.004
    tile: int = 32
    drift: float = 0.03
    residue: float = 0
    residue_absorbance: tuple[float, float] = (0.2, 1.2)
    opaque: float = 0
    crossing: float = 0
    noisy_lines: int = 0
    surround: str = ""

    def dirtied(self, seed: int) -> Scene:
        """With residue on a third of it, and the other troubles of real filters at random."""
        rng = np.random.default_rng(seed)
        return replace(
            self,
            filter=str(rng.choice(list(FILTERS))),
            residue=1 / 3,
            opaque=rng.choice([0, 0.1]),
            crossing=rng.choice([0, 0.5]),
            noisy_lines=int(rng.integers(4)),
            surround=str(rng.choice(["", "nothing", "ring"])),
        )


class SimulatedFilter(NamedTuple):
    """`absorbance` is (rows, columns, points), and `labels` has each particle's row plus one.

    Off a round filter, `labels` is -1. `particles` has `polymer`, `x`, `y`, `length`, `width`,
    `fibre_length` and `at_edge`. The width of a fibre is its thickness.
    """

    wavenumbers: np.ndarray
    absorbance: np.ndarray
    labels: np.ndarray
    particles: pd.DataFrame

    def pair_with(self, found: np.ndarray) -> np.ndarray:
        """For each particle, the row of the one in the labels `found` that is it, or else -1.

        Two can be paired if they share over a fifth of their pixels. The best overlaps go first.
        """
        shared = np.zeros((len(self.particles) + 1, found.max(initial=0) + 1))
        np.add.at(shared, (self.labels.clip(0), found.clip(0)), 1)
        overlap = (shared / (shared.sum(1)[:, None] + shared.sum(0) - shared).clip(1))[1:, 1:]
        pairs, candidates = np.full(len(overlap), -1), np.argwhere(overlap > 0.2)
        for true, other in candidates[np.argsort(-overlap[overlap > 0.2])]:
            if pairs[true] < 0 and other not in pairs:
                pairs[true] = other
        return pairs


def simulate_filter(
    library: Spectra, scene: Scene, seed: int = 0, residues: Spectra | None = None
) -> SimulatedFilter:
    """Lay particles with the spectra and labels of `library` on a filter, and image it.

    Each patch of residue is a blend of two of `residues`, or by default of simulated fouling.
    """
    rng = np.random.default_rng(seed)
    axis = np.linspace(FILTERS[scene.filter][0], 3600, scene.points)
    spectra, classes = _of_height_1(library, axis), np.asarray(library.labels)
    light, on_filter = _empty_filter(axis, scene, rng), np.ones(scene.shape, bool)
    if scene.residue:
        fouling = np.array([render_component(name, axis) for name in _FOULING])
        _lay_residue(
            light, fouling if residues is None else _of_height_1(residues, axis), scene, rng
        )
    if scene.surround:
        on_filter = _cut_round(light, axis, scene, rng)

    # The place off the filter is taken, as if by one more particle.
    labels, rows = np.where(on_filter, 0, -1).astype(np.int32), list[dict]()
    for _ in range(scene.particles):
        chosen = rng.integers(len(classes))
        polymer, spectrum = classes[chosen], spectra[chosen]
        is_fibre = rng.random() < scene.fibres
        depth, known = _fibre(scene, rng) if is_fibre else _fragment(scene, rng)
        if scene.opaque and rng.random() < scene.opaque:
            polymer, spectrum = UNKNOWN, np.full(len(axis), 3)
        others = np.array([False, *(row["polymer"] != polymer for row in rows), False])
        touches = others.any() and rng.random() < scene.touching
        fibres = np.array([False, *("fibre_length" in row for row in rows), False])
        crosses = bool(
            is_fibre and scene.crossing and fibres.any() and rng.random() < scene.crossing
        )
        found = _find_room(depth, labels, fibres if crosses else others & touches, crosses, rng)
        if found is None:
            continue
        box, depth = found
        light[box] *= _transmittance(depth, spectrum, scene, rng)
        labels[box][(_coverage(depth > 0) >= 0.5) & (labels[box] == 0)] = len(rows) + 1
        rows.append({"polymer": polymer, **_truth(depth, box), **known})

    for row in light:
        row += scene.noise * rng.standard_normal(row.shape, np.float32)
    for _ in range(scene.noisy_lines):
        line = (
            rng.choice(len(light)) if rng.random() < 0.5 else np.s_[:, rng.choice(scene.shape[1])]
        )
        light[line] = rng.normal(1, 10 * scene.noise, light[line].shape)
    absorbance = np.log10(light.clip(1e-4, out=light), out=light)
    columns = ["polymer", "x", "y", "length", "width", "fibre_length", "at_edge"]
    return SimulatedFilter(axis, -absorbance, labels, pd.DataFrame(rows, columns=columns))


def _of_height_1(library: Spectra, axis: np.ndarray) -> np.ndarray:
    spectra = np.nan_to_num(library.on_axis(axis).absorbance)
    spectra = (spectra - np.percentile(spectra, 10, axis=1, keepdims=True)).clip(0)
    return spectra / spectra.max(axis=1, keepdims=True)


def _lay_residue(
    light: np.ndarray, spectra: np.ndarray, scene: Scene, rng: np.random.Generator
) -> None:
    """Patches that vary within themselves, in thickness and in the blend of two spectra."""

    def field(grain: float) -> np.ndarray:
        values = ndimage.gaussian_filter(rng.normal(size=scene.shape), grain)
        return np.tanh(values / values.std())

    height = field(rng.uniform(6, 16))
    patches, _ = ndimage.label(height > np.quantile(height, 1 - scene.residue))
    thickness, blend = 1 + 0.5 * field(rng.uniform(1.5, 6)), (1 + field(10)) / 2
    cover = ndimage.gaussian_filter((patches > 0).astype(float), scene.blur)
    for pixels in ndimage.value_indices(ndimage.grey_dilation(patches, 7), ignore_value=0).values():
        one, other = spectra[rng.integers(len(spectra), size=2)] + rng.uniform(0, 0.2)
        absorbance = one + np.outer(blend[pixels], other - one)
        absorbance *= _log_uniform(scene.residue_absorbance, rng) * thickness[pixels][:, None]
        light[pixels] *= 1 - (1 - scene.stray_light) * cover[pixels][:, None] * (
            1 - 10**-absorbance
        )


def _cut_round(
    light: np.ndarray, axis: np.ndarray, scene: Scene, rng: np.random.Generator
) -> np.ndarray:
    """Leave a disc of the filter, with air or a ring around it. Returns the disc's pixels."""
    side, (y, x) = min(scene.shape), np.indices(scene.shape)
    centre = side * rng.uniform(-0.02, 0.02, 2) + np.divide(scene.shape, 2)
    beyond = np.hypot(y - centre[0], x - centre[1]) - side * rng.uniform(0.43, 0.52)
    ring = 10 ** -(0.3 + 2 * render_component("polypropylene", axis))
    edges = (
        [(0, ring), (side * rng.uniform(0.05, 0.2), 1)] if scene.surround == "ring" else [(0, 1)]
    )
    for start, outside in edges:
        share = ndimage.gaussian_filter((beyond > start).astype(np.float32), scene.blur)
        light += share[..., None] * (np.float32(outside) - light)
    return beyond < 0


def _empty_filter(axis: np.ndarray, scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """The light that it lets through. It varies smoothly, by pixel, and from tile to tile."""
    _, component, height = FILTERS[scene.filter]
    positions, widths, strengths = _ALUMINA_BANDS.T
    alumina = strengths @ band_shapes(positions, widths, axis)
    own = height * (render_component(component, axis) if component else alumina)
    along = np.linspace(0, np.pi, len(axis))
    lines = np.r_[1350:1900:19.0, 3500:3600:23.0]
    vapour = rng.random(len(lines)) @ band_shapes(lines, np.full(len(lines), 8.0), axis)
    by_tile = [np.cos(order * along) / (1 + order) for order in range(4)]
    by_tile += [0.2 * vapour, render_component("carbon_dioxide", axis), own]

    def smooth() -> np.ndarray:
        return ndimage.zoom(rng.uniform(-1, 1, (4, 4)), np.divide(scene.shape, 4), order=2)

    y, x = np.indices(scene.shape) // scene.tile
    tiles = rng.normal(0, scene.drift, (y.max() + 1, x.max() + 1, len(by_tile)))[y, x]
    thickness = 1 + 0.15 * smooth() + rng.normal(0, 0.01, scene.shape)
    offset = 0.1 + 0.03 * smooth() + rng.normal(0, 0.003, scene.shape)
    fringes = [np.sin(axis / 40), np.cos(axis / 40)]
    weights = np.dstack([tiles, thickness, offset, 0.005 * smooth(), 0.005 * smooth()])
    shapes = np.array([*by_tile, own, np.ones(len(axis)), *fringes], np.float32)
    return np.exp(weights.astype(np.float32) @ (shapes * np.float32(-np.log(10))))


def _canvas(reach: float) -> np.ndarray:
    """Fine points, as complex numbers, on whole pixels around 0."""
    half = int(reach) + 1 + _MARGIN
    along = (np.arange(2 * half * _FINE) + 0.5) / _FINE - half
    return along + 1j * along[:, None]


def _log_uniform(bounds: tuple[float, float], rng: np.random.Generator) -> float:
    return np.exp(rng.uniform(*np.log(bounds)))


def _fragment(scene: Scene, rng: np.random.Generator) -> tuple[np.ndarray, dict]:
    """Its relative thickness on the fine points: a lobed outline, flat or rounded on top."""
    radius = _log_uniform(scene.lengths, rng) / 2
    points = _canvas(1.4 * radius) - complex(*rng.random(2))
    points *= np.exp(1j * rng.uniform(0, np.pi))
    points = points.real + 1j * points.imag * rng.uniform(1, 2.2)
    orders = np.arange(3, 7)[:, None, None]
    phases, sizes = rng.uniform(0, 7, orders.shape), rng.uniform(0, 0.35, orders.shape) / orders
    outline = radius * (1 + (sizes * np.cos(orders * np.angle(points) + phases)).sum(axis=0))
    return (1 - (np.abs(points) / outline) ** 2).clip(0) ** rng.choice([1e-6, 0.25, 0.5]), {}


def _fibre(scene: Scene, rng: np.random.Generator) -> tuple[np.ndarray, dict]:
    length, width = _log_uniform((15, max(15, 3 * scene.lengths[1])), rng), rng.uniform(1.5, 4)
    along = np.linspace(0, 1, int(length * 2 * _FINE))
    heading = rng.uniform(0, 7) + rng.normal(0, 1) * along + rng.normal(0, 0.4) * np.sin(5 * along)
    line = np.cumsum(np.exp(1j * heading)) * (length - width) / len(along)
    line -= line.mean() + complex(*rng.random(2))
    off_line = np.ones(_canvas(np.abs(line).max() + width).shape, bool)
    y, x = (np.array([line.imag, line.real]) * _FINE + len(off_line) / 2).astype(int)
    off_line[y, x] = False
    distance = ndimage.distance_transform_edt(off_line) / _FINE
    depth = (1 - (2 * distance / width) ** 2).clip(0) ** rng.choice([1e-6, 0.5])
    return depth, {"width": width, "fibre_length": length}


def _coverage(fine: np.ndarray) -> np.ndarray:
    return fine.reshape(len(fine) // _FINE, _FINE, -1, _FINE).mean(axis=(1, 3))


def _find_room(
    depth: np.ndarray,
    labels: np.ndarray,
    to_touch: np.ndarray,
    crosses: bool,
    rng: np.random.Generator,
) -> tuple[tuple[slice, ...], np.ndarray] | None:
    """A place apart from other particles, or else against or across one marked in `to_touch`."""
    body = _coverage(depth > 0) >= 0.5
    beside, near = (ndimage.binary_dilation(body, iterations=n) for n in (1, 4))
    size, targets = len(body), np.argwhere(to_touch[labels]) if to_touch.any() else None
    for _ in range(300):
        centre = rng.integers(labels.shape)
        if targets is not None:
            centre = rng.choice(targets) + rng.integers(-size // 2, size // 2, 2)
        corner = centre - size // 2
        low, high = corner.clip(0), np.minimum(corner + size, labels.shape)
        if (centre < 0).any() or (centre >= labels.shape).any():
            continue
        box, part = tuple(map(slice, low, high)), tuple(map(slice, low - corner, high - corner))
        there = labels[box]
        around = there[near[part] & (there != 0)]
        overlap = (there[body[part]] > 0).mean() if body[part].any() else 0
        is_clear = to_touch[around].all() and (0 < overlap < 0.15 if crosses else overlap == 0)
        is_whole = ndimage.label(body[part], np.ones((3, 3)))[1] == 1
        if is_clear and is_whole and (targets is None or there[beside[part]].any()):
            return box, depth[tuple(slice(span.start * _FINE, span.stop * _FINE) for span in part)]
    return None


def _transmittance(
    depth: np.ndarray, spectrum: np.ndarray, scene: Scene, rng: np.random.Generator
) -> np.ndarray:
    """Light, not absorbance, is what blur and a partly covered pixel average."""
    levels = np.ceil(depth * _LEVELS)
    covered = np.dstack([_coverage(levels == level + 1) for level in range(_LEVELS)])
    covered = ndimage.gaussian_filter(covered, scene.blur, axes=(0, 1))
    scattering = rng.uniform(0, 0.15) * np.linspace(1, rng.uniform(0.7, 2), len(spectrum))
    thickest = _log_uniform(scene.absorbance, rng) * spectrum + scattering
    lost = 1 - 10 ** -np.outer(np.arange(1, _LEVELS + 1) / _LEVELS, thickest)
    return 1 - (1 - scene.stray_light) * covered.astype(np.float32) @ lost.astype(np.float32)


def _truth(depth: np.ndarray, box: tuple[slice, ...]) -> dict:
    inside = depth > 0
    y, x = np.nonzero(inside)
    rim_y, rim_x = np.nonzero(inside & ~ndimage.binary_erosion(inside))
    turned = np.outer(rim_x + 1j * rim_y, np.exp(1j * np.radians(np.arange(180)))).real
    ferets = (np.ptp(turned, axis=0) + 0.5) / _FINE
    return {
        "x": box[1].start + (x.mean() + 0.5) / _FINE,
        "y": box[0].start + (y.mean() + 0.5) / _FINE,
        "length": ferets.max(),
        "width": ferets.min(),
        "at_edge": any(inside.take(end, axis).any() for end, axis in product((0, -1), (0, 1))),
    }


def envi_files(
    header: Path,
    wavenumbers: np.ndarray,
    absorbance: np.ndarray,
    pixel_size: float | None = None,
    interleave: str = "bip",
) -> dict[Path, bytes]:
    """The header and the .dat file of (rows, columns, points). `pixel_size` is in µm."""
    rows, columns, points = absorbance.shape
    order = {"bip": (0, 1, 2), "bil": (0, 2, 1), "bsq": (2, 0, 1)}[interleave]
    fields = {
        "description": "{Simulated by polymerid}",
        "samples": columns,
        "lines": rows,
        "bands": points,
        "data type": 4,
        "byte order": 0,
        "interleave": interleave,
        "z plot titles": "{Wavenumbers (cm-1), Absorbance}",
        "pixel size": pixel_size and f"{{{pixel_size / 1e6:g}, {pixel_size / 1e6:g}}}",
        "wavelength": f"{{{', '.join(f'{point:.3f}' for point in wavenumbers)}}}",
    }
    lines = [f"{name} = {value}\n" for name, value in fields.items() if value is not None]
    values = absorbance.transpose(order).astype("<f4", copy=False).tobytes()
    return {header: "".join(["ENVI\n", *lines]).encode(), header.with_suffix(".dat"): values}
