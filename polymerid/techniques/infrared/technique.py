"""Infrared absorption, measured by ATR or under a microscope."""

from __future__ import annotations

from dataclasses import replace

from polymerid.axis import CO2_BAND
from polymerid.datasets import openspecy
from polymerid.datasets.band_table import INFRARED_BANDS
from polymerid.datasets.materials import SUPPLEMENT
from polymerid.datasets.names import DEFAULT_DATASETS
from polymerid.datasets.simulated import simulate_references
from polymerid.grid import Grid
from polymerid.spectra import Spectra, concatenate
from polymerid.techniques.infrared import checks
from polymerid.techniques.infrared.band_detection import detect_bands
from polymerid.techniques.infrared.examples import Examples
from polymerid.techniques.infrared.grid import AXIS, GRID
from polymerid.techniques.infrared.vetoes import (
    FringedMembrane,
    OpaqueMembrane,
    ShortChain,
    Stearate,
)
from polymerid.techniques.infrared.weathering import carbonyl_index
from polymerid.techniques.technique import Technique, Windows
from polymerid.techniques.vetoes import NarrowRange, NoSignal

_SIMULATED_EACH = 3
_DISTURBANCES = (
    *("Baseline", "Fouling", "Scattering", "Saturation", "Gases"),
    *("Resolution", "Shift", "Filter", "Field"),
)


def default_library() -> Spectra:
    """Open Specy's audited references, and simulated ones of what those lack."""
    parts = openspecy.load_references(AXIS), simulate_references(SUPPLEMENT, _SIMULATED_EACH, AXIS)
    # The references of one substance are not independent, so they are one group.
    return concatenate([replace(part, groups=part.substances) for part in parts], AXIS)


# Most are the fingerprint, the nitrile band and the C-H stretches. Only CO2 and the diamond of an
# ATR crystal absorb between those.
_WINDOWS = Windows(
    fingerprint=(600, 1820),
    stretches_above=2700,
    sharp=(Grid(618, 1820, 6), Grid(2208, 2274, 6), Grid(2790, 3120, 6)),
    broad=(Grid(640, 1860, 20), Grid(2700, 3660, 30)),
    nitrile=(2218, 2258),
    shapes=(Grid(640, 1800, 8), Grid(2216, 2270, 8), Grid(2800, 3100, 8)),
    signatures=(Grid(648, 1800, 8), Grid(2216, 2270, 8), Grid(2800, 3100, 8)),
    strong_bands=((600, 1900), (2700, 3200)),
    # Outside these lie the strong bands of oxides, quartz, carbonates, silicates, sulfates, sugars,
    # cellulose nitrate, water and protein.
    foreign_bands=((720, 770), (885, 975), (1150, 1250), (1300, 1380), (1490, 1530), (1680, 1800)),
    membrane_bands=((1144, 1168), (1200, 1228)),  # Of PTFE and of PC.
)

INFRARED = Technique(
    name="infrared",
    quantity="absorbance",
    grid=GRID,
    air=CO2_BAND,
    windows=_WINDOWS,
    vetoes=(
        NarrowRange(_WINDOWS.fingerprint),
        NoSignal(silent=Grid(2430, 2720, 12), bands=(Grid(630, 1820, 12), Grid(2790, 3120, 12))),
        Stearate(),
        ShortChain(),
        FringedMembrane(),
        OpaqueMembrane(),
    ),
    quality_flags=checks.FLAG_MEANINGS,
    # Gases in the beam are common, and such spectra are named rightly about as often as others.
    harmless_flags=("co2", "water_vapour"),
    check_quality=checks.check_quality,
    bands=INFRARED_BANDS,
    examples=Examples,
    examples_in_words=(
        "physically simulated distortions of the references (ATR, transmission and reflection "
        "optics, filters, fouling, oxidation, additives and noise), and on simulated substances "
        "that belong to no class"
    ),
    disturbances={name.lower(): f"{__package__}.disturbances.{name}" for name in _DISTURBANCES},
    default_datasets=DEFAULT_DATASETS,
    default_library=default_library,
    detect_bands=detect_bands,
    carbonyl_index=carbonyl_index,
)
