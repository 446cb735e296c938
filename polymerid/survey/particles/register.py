"""What is noted of each spectrum as it streams past: enough to place it, and to tell its copies."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polymerid.spectra import Spectra
from polymerid.survey.particles.copies import Measurements, map_measurements
from polymerid.survey.particles.maps import AnalysedMap


class Register:
    def __init__(self) -> None:
        self._text: dict[str, list[str]] = {"id": [], "file": [], "group": [], "blank": []}
        self._is_pixel: list[np.ndarray] = []
        self._measurements = Measurements()

    def __len__(self) -> int:
        return len(self._text["id"])

    def add(self, spectra: Spectra) -> None:
        origins = spectra.origin_list
        self._text["id"] += spectra.ids.tolist()
        self._text["file"] += [origin.file for origin in origins]
        self._text["group"] += [""] * len(origins) if spectra.groups is None else [*spectra.groups]
        self._text["blank"] += [origin.blank for origin in origins]
        self._is_pixel.append(np.array([origin.pixel is not None for origin in origins], bool))
        self._measurements.add(spectra)

    def rows(self, filters: Sequence[AnalysedMap] = ()) -> pd.DataFrame:
        """The `id`, `file`, `group` and `blank` of each spectrum and then each map, and also:

        `is_pixel`, the `name` that a table gives it, a `measurement` number that copies share, and
        how many particles are `on_map`, or -1 if it is not a map.
        """
        maps = [(it.geometry.name, it.origin.file, it.group, it.origin.blank) for it in filters]
        tables = (
            pd.DataFrame(it, columns=list(self._text), dtype="str") for it in (self._text, maps)
        )
        rows = pd.concat(tables, ignore_index=True)
        rows["is_pixel"] = is_pixel = np.concatenate([*self._is_pixel, np.zeros(len(maps), bool)])
        rows["name"] = rows["id"].mask(is_pixel | (rows["id"] == rows["file"]), "")
        on_map = np.full(len(rows), -1)
        on_map[len(self) :] = [len(it.found.sizes) for it in filters]
        of_maps = len(self) + map_measurements(filters)[0]
        measurement = np.concatenate([self._measurements.numbers(), of_maps])
        return rows.assign(measurement=measurement, on_map=on_map)
