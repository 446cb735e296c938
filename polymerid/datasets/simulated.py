"""A library of simulated ATR spectra, generated from the table of bands."""

from __future__ import annotations

import numpy as np

from polymerid.axis import check_axis
from polymerid.datasets.band_table import INFRARED_BANDS, Bands
from polymerid.datasets.bands import band_shapes, render_component
from polymerid.datasets.materials import EXTRAS, MATERIALS, Blend
from polymerid.errors import InputError
from polymerid.spectra import Spectra
from polymerid.threads import one_blas_thread

CLASSES = tuple(MATERIALS)
DEFAULT_AXIS = np.linspace(401.2, 3992.6, 1863).round(1)

MEDIAN_HEIGHT = 0.22
HEIGHT_LOG_SD = 0.55
STRENGTH_LOG_SD = 0.12
DEPTH_EXPONENT_SD = 0.15
MAX_SHIFT = 2.5
WIDTH_FACTORS = (0.8, 1.3)
BASELINE_SD = 0.015
DETECTOR_NOISE_SD = 2e-4
# Rounding hides the last bits, in which one BLAS differs from the next.
DECIMALS = 6


@one_blas_thread()
def simulate_library(
    per_class: int = 10, seed: int = 0, wavenumbers: np.ndarray | None = None
) -> Spectra:
    """Simulate `per_class` samples of each of `CLASSES`, taking a class's materials in turn.

    Args:
        per_class: Spectra in each class.
        seed: The same seed gives the same samples, on whatever axis they are drawn.
        wavenumbers: Ascending, in cm-1. By default 1,863 points from 401.2 to 3992.6.
    """
    if per_class < 1:
        raise InputError(f"per_class must be at least 1, not {per_class}")
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}")
    axis = DEFAULT_AXIS.copy() if wavenumbers is None else check_axis(np.array(wavenumbers))
    if axis[0] <= 0:
        raise InputError("wavenumbers must be positive")
    absorbance = np.empty((len(CLASSES), per_class, len(axis)))
    substances = np.empty((len(CLASSES), per_class), dtype=object)
    for index, (label, materials) in enumerate(MATERIALS.items()):
        for turn, (substance, blend) in enumerate(list(materials.items())[:per_class]):
            rows = np.s_[index, turn :: len(materials)]
            rng = np.random.default_rng([seed, *substance.encode()])
            absorbance[rows] = _samples(label, blend, len(substances[rows]), axis, rng)
            substances[rows] = f"simulated {substance}"
    ids = [f"simulated_{label}_{number + 1}" for label in CLASSES for number in range(per_class)]
    return Spectra(
        wavenumbers=axis,
        absorbance=absorbance.reshape(-1, len(axis)),
        ids=np.array(ids),
        labels=np.repeat(CLASSES, per_class),
        substances=substances.ravel().astype(str),
    )


@one_blas_thread()
def simulate_references(
    materials: dict[str, dict[str, Blend]], count: int, wavenumbers: np.ndarray
) -> Spectra:
    """`count` clean spectra of each material, of height 1: no additives, dirt or noise."""
    spectra, names, labels = [], [], []
    for label, blends in materials.items():
        for substance, blend in blends.items():
            rng = np.random.default_rng(list(substance.encode()))
            spectra.append(np.matmul(*_material(blend, count, wavenumbers, rng)).round(DECIMALS))
            names += [f"simulated {substance}"] * count
            labels += [label] * count
    ids = [f"{name} {row % count + 1}" for row, name in enumerate(names)]
    return Spectra(
        wavenumbers, np.vstack(spectra), np.array(ids), np.array(labels), substances=np.array(names)
    )


def _samples(
    label: str, blend: Blend, count: int, axis: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Spectra of one material. All that varies is linear, so they are one matrix product."""
    parts = [
        _material(blend, count, axis, rng),
        _extras(label, count, axis, rng),
        _baseline(count, axis, rng),
    ]
    weights, shapes = zip(*parts, strict=True)
    contact = MEDIAN_HEIGHT * rng.lognormal(0, HEIGHT_LOG_SD, (count, 1))
    spectra = (contact * np.hstack(weights)) @ np.vstack(shapes)
    spectra += rng.normal(0, DETECTOR_NOISE_SD, spectra.shape)
    return spectra.round(DECIMALS, out=spectra)


def _material(
    blend: Blend, count: int, axis: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Weights (count, shapes) and shapes (shapes, points) of a blend, scaled to a height of 1."""
    tables = [INFRARED_BANDS.bands_of(component) for component in blend]
    bands = Bands(*map(np.concatenate, zip(*tables, strict=True)))
    amounts = [rng.uniform(np.min(amount), np.max(amount), count) for amount in blend.values()]
    strengths = np.hstack(
        [np.outer(amount, table.strengths) for amount, table in zip(amounts, tables, strict=True)]
    )
    strengths *= rng.lognormal(0, STRENGTH_LOG_SD, strengths.shape)
    # The crystal, its angle and any air gap change how depth of penetration grows with wavelength.
    strengths *= bands.positions ** rng.normal(0, DEPTH_EXPONENT_SD, (count, 1))
    heights = strengths @ band_shapes(bands.positions, bands.widths, bands.positions)
    strengths /= heights.max(axis=1, keepdims=True)
    return _shifted_and_broadened(bands, strengths, axis, rng)


def _shifted_and_broadened(
    bands: Bands, strengths: np.ndarray, axis: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's band is interpolated between four: low or high, narrow or broad."""

    def fractions() -> tuple[np.ndarray, np.ndarray]:
        # Half is the instrument's and common to a sample's bands; half is each band's own.
        fraction = (rng.random((len(strengths), 1)) + rng.random(strengths.shape)) / 2
        return 1 - fraction, fraction

    # A shift well under the width keeps the interpolated band a single peak.
    shift = np.minimum(MAX_SHIFT, bands.widths / 5)
    by_position = zip((-shift, shift), fractions(), strict=True)
    by_width = list(zip(WIDTH_FACTORS, fractions(), strict=True))
    weights, shapes = [], []
    for offset, position_share in by_position:
        for factor, width_share in by_width:
            weights.append(strengths * position_share * width_share)
            shapes.append(band_shapes(bands.positions + offset, bands.widths * factor, axis))
    return np.hstack(weights), np.vstack(shapes)


def _extras(
    label: str, count: int, axis: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Additives, ageing and fouling: mostly absent or slight, now and then heavy."""
    extras = [extra for extra in EXTRAS if label in extra.classes]
    present = rng.random((count, len(extras))) < [extra.share for extra in extras]
    amounts = rng.beta(1, 2, present.shape) * [extra.most for extra in extras]
    return present * amounts, np.array([render_component(e.component, axis) for e in extras])


def _baseline(
    count: int, axis: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """An offset and slow waves, such as a baseline correction leaves behind."""
    orders = np.arange(4)
    waves = np.cos(np.outer(orders, axis) * np.pi / 4000)
    return rng.normal(0, BASELINE_SD / (1 + orders), (count, len(orders))), waves
