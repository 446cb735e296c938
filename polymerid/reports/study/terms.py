"""The words for each disturbance and for flattered recipes, in figures and on the page alike."""

from typing import NamedTuple

FLATTERED_MARK = "†"
FLATTERED = (
    f"{FLATTERED_MARK} Flattered: trained on simulated disturbances like those that test it."
)


class DisturbanceTerms(NamedTuple):
    """`title` and `unit` are short enough for a figure. `severity` says what the unit measures."""

    title: str
    meaning: str
    severity: str
    unit: str


_RELATIVE = "× tallest band"
DISTURBANCES = {
    "baseline": DisturbanceTerms("Baseline", "A curved baseline", "its rise and fall", _RELATIVE),
    "fouling": DisturbanceTerms(
        "Fouling", "Bands of biofilm, water and sediment", "their height", _RELATIVE
    ),
    "scattering": DisturbanceTerms(
        "Scattering",
        "Scattering and dispersion, which raise one flank of each band and lower the other",
        "the height of that swing",
        "× band height",
    ),
    "saturation": DisturbanceTerms(
        "Saturation",
        "A thick particle with light going past it, which flattens the strong bands",
        "the true height of the tallest band",
        "absorbance",
    ),
    "gases": DisturbanceTerms(
        "Water and CO₂",
        "Lines of water vapour and carbon dioxide, up or down",
        "the height of each gas's lines",
        _RELATIVE,
    ),
    "resolution": DisturbanceTerms(
        "Resolution", "A lower resolution", "a sharp line's width at half height", "cm⁻¹"
    ),
    "shift": DisturbanceTerms(
        "Axis shift", "A wrongly calibrated axis", "the shift, up or down", "cm⁻¹"
    ),
    "filter": DisturbanceTerms(
        "Filter", "Bands of a filter under the particle", "their height", _RELATIVE
    ),
    "field": DisturbanceTerms(
        "Field",
        "All causes as they are found together: another specimen, aged and fouled, on another "
        "instrument",
        "how many of the particles are measured by microscope, and not by the gentler attenuated "
        "total reflection",
        "share by microscope",
    ),
}


def terms_of(disturbance: str) -> DisturbanceTerms:
    """A user's own is named by its import path, and its unit is unknown."""
    own = DisturbanceTerms(disturbance.rpartition(".")[2], "The user's own transformer", "", "")
    return DISTURBANCES.get(disturbance, own)


def marked(name: str, flattered: bool) -> str:
    return f"{name} {FLATTERED_MARK}" if flattered else name
