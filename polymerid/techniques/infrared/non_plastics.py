"""Made-up minerals, solvents, oils and detergents, put together from their group frequencies."""

from __future__ import annotations

import numpy as np

from polymerid.techniques.infrared.grid import GRID
from polymerid.techniques.simulation.bands import (
    Components,
    Part,
    bands_between,
    shifted,
    to_unit_height,
)
from polymerid.techniques.simulation.specimens import FILLERS

_HEADS = ("alkyl_sulfate", "alkyl_sulfate", "aryl_sulfonate", "ethoxylate", "carboxylate")
_GROUPS = (
    *("alcohol", "ketone", "acetate_ester", "phenyl"),
    *("chloroalkyl", "small_amide", "ethoxylate", "short_alkyl"),
)
_ADDITIVES = (
    *("metal_stearate", "fatty_acid", "fatty_amide", "lipid"),
    *("phthalate", "terephthalate", "adipate", "mineral_oil"),
)
_DETERGENT: tuple[Part, ...] = (
    (("fatty_chain",), 1, 1, 1),
    (_HEADS, 1, 0.7, 3),
    (_HEADS, 0.2, 0.2, 1.5),
    (("moisture", "water"), 0.5, 0.03, 0.6),
)
_MOLECULE: tuple[Part, ...] = (
    (_GROUPS, 1, 1, 1),
    (_GROUPS, 0.25, 0.2, 1),
    (("short_alkyl", "mineral_oil"), 0.5, 0.05, 1),
)
# In cm-1, where the strong bands of each kind of mineral lie.
_STRETCHES = (
    *((850, 1150), (880, 1080), (950, 1230)),  # Silicates.
    *((1040, 1220), (930, 1130)),  # Sulfates, phosphates.
    *((1330, 1520), (900, 1480)),  # Carbonates and nitrates, borates.
    *((720, 920), (500, 760)),  # Arsenates and tungstates, oxides.
)
# Without grease, any sediment with a little C-H would pass for a filled rubber.
_ON_MINERALS: tuple[Part, ...] = (
    (("lipid", "metal_stearate", "wax", "mineral_oil"), 0.35, 0.01, 0.2),
    (("water", "moisture"), 0.3, 0.03, 1),
)


def make_chemicals(components: Components, n: int = 1000) -> np.ndarray:
    """(spectra, grid): detergents, small molecules, and plastics' additives with no plastic."""
    rand = components.rand
    # A small molecule has a few sharp skeletal bands of its own.
    skeleton = bands_between(rand, 2 * n, 620, 1320, 8, 26) * rand.log_uniform(2 * n, 0.04, 0.7)
    # Its neighbours in the molecule move a group's bands, and change their heights.
    groups = shifted(GRID, components.mix(2 * n, _MOLECULE), 10 * rand.curves(2 * n, 90))
    molecules = groups * np.exp(0.5 * rand.curves(2 * n, 40)) + skeleton
    additives = components.mix(n, [(_ADDITIVES, 1, 1, 1)])
    return to_unit_height(np.vstack([components.mix(n, _DETERGENT), molecules, additives]))


def make_minerals(components: Components, n: int = 2000) -> np.ndarray:
    """(spectra, grid): the fillers that plastics hold, and minerals of every common anion."""
    rand = components.rand
    low, high = np.hsplit(rand.rows(n, np.array(_STRETCHES)), 2)
    minerals = bands_between(rand, n, low, high, 25, 130)
    minerals += rand.log_uniform(n, 0.05, 0.8) * bands_between(rand, n, 560, 900, 10, 60)
    hydroxyl = rand.chance(n, 0.4) * rand.log_uniform(n, 0.02, 0.4)
    minerals += hydroxyl * bands_between(rand, n, 3150, 3690, 12, 200)
    fillers = components.mix(n // 2, [(FILLERS, 1, 1, 1), (FILLERS, 0.6, 0.1, 1)])
    minerals = to_unit_height(np.vstack([minerals, fillers]))
    return minerals + components.mix(len(minerals), _ON_MINERALS)
