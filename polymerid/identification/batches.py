"""Spectra as they are read, gathered into batches that are worth matching."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from polymerid.identification.grid import GRID
from polymerid.quality import assess
from polymerid.spectra import Spectra, concatenate

# Files whose axes differ are read one by one, and a match costs as much for one as for hundreds.
_LEAST_ROWS = 1000


class Batch(NamedTuple):
    """Spectra on the matcher's grid, with what only their own axes show.

    Attributes:
        spectra: On `GRID`.
        flags: Their quality flags.
        ranges: (spectra, 2), the lowest and highest wavenumber measured.
    """

    spectra: Spectra
    flags: dict[str, np.ndarray]
    ranges: np.ndarray


def gather(parts: Iterable[Spectra]) -> Iterator[Batch]:
    waiting, rows = [], 0
    for part in parts:
        waiting.append(Batch(part.on_axis(GRID), assess(part), _ranges(part)))
        rows += len(part)
        if rows >= _LEAST_ROWS:
            yield _joined(waiting)
            waiting, rows = [], 0
    if waiting:
        yield _joined(waiting)


def _ranges(spectra: Spectra) -> np.ndarray:
    measured = np.isfinite(spectra.absorbance)
    ends = measured.argmax(axis=1), -1 - measured[:, ::-1].argmax(axis=1)
    return spectra.wavenumbers[np.column_stack(ends)]


def _joined(batches: list[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    spectra, flags, ranges = zip(*batches, strict=True)
    joined_flags = {name: np.concatenate([each[name] for each in flags]) for name in flags[0]}
    return Batch(concatenate(spectra, GRID), joined_flags, np.concatenate(ranges))
