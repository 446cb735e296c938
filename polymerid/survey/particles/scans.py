"""A scan is a single spectrum or a whole map: what is placed in a sample, and may have copies."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polymerid.copies.measurements import Measurements
from polymerid.maps.analysed import AnalysedMap
from polymerid.maps.copies import MapMeasurements, map_measurements
from polymerid.spectra import Spectra
from polymerid.techniques import technique_named

_TEXTS = ["id", "file", "group", "blank"]


class ScanRecorder:
    """Notes each spectrum as it streams past."""

    def __init__(self) -> None:
        self._texts: dict[str, list[str]] = {name: [] for name in _TEXTS}
        self._is_pixel: list[bool] = []
        self._ranges: list[float] = []
        self._measurements = Measurements()

    def add(self, spectra: Spectra) -> None:
        origins = spectra.origin_list
        self._texts["id"] += spectra.ids.tolist()
        self._texts["file"] += [origin.file for origin in origins]
        self._texts["group"] += [""] * len(origins) if spectra.groups is None else [*spectra.groups]
        self._texts["blank"] += [origin.blank for origin in origins]
        self._is_pixel += [origin.pixel is not None for origin in origins]
        self._ranges += [_range(spectra)] * len(spectra)
        self._measurements.add(spectra)

    def scans(
        self, maps: Sequence[AnalysedMap] = (), copies: MapMeasurements | None = None
    ) -> pd.DataFrame:
        """A row for each spectrum, and then for each map. `copies` are of the maps, if known.

        Its columns are `id` and `file`; `group` and `blank`, if its table has a column of samples
        or of blanks; a `measurement` number that copies share; `map_pixels`, which is 0 for a
        spectrum; `is_pixel`, for a spectrum of a map that was not analysed as a whole; and its
        `extent`: its range in cm-1, times its area if it is a map.
        """
        spectra = pd.DataFrame(self._texts, dtype="str").assign(
            measurement=self._measurements.numbers(),
            map_pixels=0,
            is_pixel=np.array(self._is_pixel, bool),
            extent=np.array(self._ranges, float),
        )
        if not maps:
            return spectra
        copies = copies or map_measurements(maps)
        texts = [
            (scan.geometry.name, scan.origin.file, scan.group, scan.origin.blank) for scan in maps
        ]
        of_maps = pd.DataFrame(texts, columns=_TEXTS, dtype="str").assign(
            measurement=len(spectra) + copies.maps,
            map_pixels=[scan.geometry.rows * scan.geometry.columns for scan in maps],
            is_pixel=False,
            extent=copies.areas * [_range(scan.spectra()) for scan in maps],
        )
        return pd.concat([spectra, of_maps], ignore_index=True)


def _range(spectra: Spectra) -> float:
    """The width of the measured range, as far as it lies on the model's grid."""
    grid = technique_named(spectra.technique).grid.wavenumbers
    return float(np.ptp(spectra.wavenumbers[[0, -1]].clip(grid[0], grid[-1])))
