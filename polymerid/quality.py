"""Flags for what is wrong with a measurement, such as noise, saturation or spikes."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import compress

import numpy as np

from polymerid.banded import distinct_rows
from polymerid.flags import UNIT_UNSURE
from polymerid.spectra import Spectra
from polymerid.techniques import technique_named


def assess(spectra: Spectra) -> dict[str, np.ndarray]:
    """For each flag, which spectra have it. A spectrum's flags depend on it alone."""
    is_unsure = np.array([origin.unit_basis == "unsure" for origin in spectra.origin_list], bool)
    return technique_named(spectra.technique).check_quality(spectra) | {UNIT_UNSURE: is_unsure}


def flag_text(flags: Mapping[str, np.ndarray]) -> list[str]:
    """Each spectrum's flags, joined by semicolons."""
    combinations, which = distinct_rows(np.column_stack(list(flags.values())))
    texts = [";".join(compress(flags, combination)) for combination in combinations]
    return np.array(texts, object)[which].tolist()
