"""A scan is a single spectrum or a whole map: what is placed in a sample, and may have copies."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polymerid.copies.measurements import Measurements
from polymerid.maps.analysed import AnalysedMap
from polymerid.maps.copies import map_measurements
from polymerid.spectra import Spectra

_TEXTS = ["id", "file", "group", "blank"]


class ScanRecorder:
    """Notes each spectrum as it streams past."""

    def __init__(self) -> None:
        self._texts: dict[str, list[str]] = {name: [] for name in _TEXTS}
        self._is_pixel: list[bool] = []
        self._measurements = Measurements()

    def add(self, spectra: Spectra) -> None:
        origins = spectra.origin_list
        self._texts["id"] += spectra.ids.tolist()
        self._texts["file"] += [origin.file for origin in origins]
        self._texts["group"] += [""] * len(origins) if spectra.groups is None else [*spectra.groups]
        self._texts["blank"] += [origin.blank for origin in origins]
        self._is_pixel += [origin.pixel is not None for origin in origins]
        self._measurements.add(spectra)

    def scans(
        self, maps: Sequence[AnalysedMap] = (), numbers: np.ndarray | None = None
    ) -> pd.DataFrame:
        """A row for each spectrum, and then for each map. `numbers` are the maps' measurements.

        Its columns are `id` and `file`; `group` and `blank`, if its table has a column of samples
        or of blanks; a `measurement` number that copies share; `map_pixels`, which is 0 for a
        spectrum; and `is_pixel`, for a spectrum of a map that was not analysed as a whole.
        """
        spectra = pd.DataFrame(self._texts, dtype="str").assign(
            measurement=self._measurements.numbers(),
            map_pixels=0,
            is_pixel=np.array(self._is_pixel, bool),
        )
        if not maps:
            return spectra
        texts = [
            (each.geometry.name, each.origin.file, each.group, each.origin.blank) for each in maps
        ]
        of_maps = pd.DataFrame(texts, columns=_TEXTS, dtype="str").assign(
            measurement=len(spectra) + (map_measurements(maps)[0] if numbers is None else numbers),
            map_pixels=[each.geometry.rows * each.geometry.columns for each in maps],
            is_pixel=False,
        )
        return pd.concat([spectra, of_maps], ignore_index=True)
