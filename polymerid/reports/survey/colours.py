"""Each polymer's colour, the same on the page, the maps and the figures."""

from __future__ import annotations

from itertools import cycle

from polymerid.classes import UNKNOWN
from polymerid.survey.decisions.spelling import EXCLUDED
from polymerid.survey.results import Results

# Greens and browns are kept for natural materials, and grey for the unknown.
_COLOURS = {
    "PE": "#0072b2", "PP": "#d98200", "PS": "#c2569a", "PET": "#c8402f", "PA": "#6f52b5",
    "PC": "#1f3a70", "PUR": "#e0706f", "PVC": "#2f9fd0", "PMMA": "#8c2a5c", "ABS": "#a88cdb",
    "EVA": "#5a7fd6", "PLA": "#b5a000", "PAN": "#12939a", "CA": "#b4603a", "POM": "#7a1f1f",
    "PTFE": "#4b2a7b", "SILICONE": "#d985c4", "RUBBER": "#2b2b33", "OTHER_SYNTHETIC": "#5f7389",
    "CELLULOSE": "#4f9143", "PROTEIN": "#86693c", "CHITIN": "#8aa53a", "OTHER_NATURAL": "#2f5d3a",
    UNKNOWN: "#a3abb4", EXCLUDED: "#d9dde2",
}  # fmt: skip


def colours_of(results: Results) -> dict[str, str]:
    """For every name that the model or a correction can give. The user's own take spare ones."""
    names = dict.fromkeys([*results.model.materials, *results.corrections.names])
    polymers = [name for name in _COLOURS if name not in (UNKNOWN, EXCLUDED)]
    spare = [name for name in polymers if name not in results.model.materials]
    others = cycle(_COLOURS[name] for name in spare + polymers)
    return {name: _COLOURS.get(name) or next(others) for name in names}
