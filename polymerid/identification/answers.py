"""The loop that identifies: it takes spectra as they are read, and gives tables of answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.identification.labels import is_polyolefin
from polymerid.identification.model import Model
from polymerid.identification.readings import Readings
from polymerid.models.matches import Matches
from polymerid.quality import assess, flag_text
from polymerid.spectra import Spectra
from polymerid.threads import in_order

# Files with different axes are read one by one. They are gathered into batches, because matching
# one spectrum takes as long as matching hundreds.
_LEAST_ROWS = 1000


class Answers(NamedTuple):
    """A batch of spectra on the grid, with a row of `table` for each.

    Attributes:
        references: (spectra, up to 3), the model's closest reference of each of the best classes.
        ranges: (spectra, 2), the lowest and highest wavenumber that was measured.
    """

    spectra: Spectra
    table: pd.DataFrame
    references: np.ndarray
    ranges: np.ndarray


def answer(parts: Iterable[Spectra], model: Model) -> Iterator[Answers]:
    """Identify spectra on any axes, in their order, without holding more than a few batches."""
    readings = Readings(model)

    def answered(batch: list[Spectra]) -> Answers:
        batch, reread = readings.choose(batch)
        # Quality is judged before resampling, which would smooth the noise and cut the range.
        flags = [assess(part) for part in batch]
        quality = {flag: np.concatenate([part[flag] for part in flags]) for flag in flags[0]}
        spectra, matches = model.match(*batch)
        table = _table(spectra, quality | reread, matches, model)
        ranges = np.vstack([_ranges(part) for part in batch])
        return Answers(spectra, table, matches.ranked_reference, ranges)

    return in_order(answered, _gathered(parts))


def _gathered(parts: Iterable[Spectra]) -> Iterator[list[Spectra]]:
    waiting, rows = [], 0
    for part in parts:
        waiting.append(part)
        rows += len(part)
        if rows >= _LEAST_ROWS:
            yield waiting
            waiting, rows = [], 0
    if waiting:
        yield waiting


def _ranges(spectra: Spectra) -> np.ndarray:
    if np.isfinite(spectra.absorbance[:, [0, -1]]).all():
        return np.tile(spectra.wavenumbers[[0, -1]], (len(spectra), 1))
    measured = np.isfinite(spectra.absorbance)
    ends = measured.argmax(axis=1), -1 - measured[:, ::-1].argmax(axis=1)
    return spectra.wavenumbers[np.column_stack(ends)]


def _table(
    spectra: Spectra, quality: dict[str, np.ndarray], matches: Matches, model: Model
) -> pd.DataFrame:
    classifier, origins = model.classifier, spectra.origin_list
    polymer = pd.Series(matches.polymer, dtype="str")
    columns = {
        "id": spectra.ids,
        "file": pd.array([origin.file for origin in origins], "str"),
        "polymer": polymer,
        "material": polymer.map(model.material_of),
        "best_match": matches.best_match,
        "confidence": matches.confidence,
        "nearest_reference": reference_names(classifier.references)[matches.ranked_reference[:, 0]],
        "match_score": matches.match_score,
        "flags": pd.array(flag_text(matches.flags | quality), "str"),
    }
    for rank, word in enumerate(("second", "third"), start=1):
        exists = rank < matches.ranked.shape[1]
        columns[f"{word}_match"] = (
            classifier.search_.classes[matches.ranked[:, rank]] if exists else ""
        )
        columns[f"{word}_confidence"] = matches.ranked_probability[:, rank] if exists else np.nan
    pixels = np.full((len(spectra), 2), np.nan)
    if in_maps := [row for row, origin in enumerate(origins) if origin.pixel is not None]:
        pixels[in_maps] = [origins[row].pixel for row in in_maps]
    columns["pixel_x"], columns["pixel_y"] = (pd.array(axis, dtype="Int64") for axis in pixels.T)
    columns |= {"model": model.name, "method": classifier.method}
    columns["second_polymer"] = matches.second_polymer
    misleading = quality["noisy"] | quality["saturated"] | (matches.second_polymer != "")
    polyolefins = [name for name in classifier.search_.classes if is_polyolefin(name)]
    rows = np.isin(matches.polymer, polyolefins)
    index = np.full(len(spectra), np.nan)
    index[rows] = model.technique.carbonyl_index(spectra.absorbance[rows])
    columns["carbonyl_index"] = np.where(misleading, np.nan, index)
    return pd.DataFrame(columns)


def reference_names(references: Spectra) -> np.ndarray:
    """Each reference's substance, or its id where the library names nothing finer than a class."""
    substances = np.asarray(references.substances)
    return np.where(
        (substances == "") | (substances == references.labels), references.ids, substances
    )
