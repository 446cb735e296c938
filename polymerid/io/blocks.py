"""A file to read, and the blocks of spectra that it gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from polymerid.io.dialect import Dialect
from polymerid.spectra import MapGeometry


class Source(NamedTuple):
    """A file to read.

    Attributes:
        path: Where it is now, which for a zip's member is a temporary folder.
        file: What users call it; see `Origin.file`.
        named: Whether it was asked for by name, rather than found in a folder.
    """

    path: str
    file: str
    named: bool = False

    @property
    def folder(self) -> str:
        return self.file.rpartition("/")[0]


class TextLayout(NamedTuple):
    """How a text file holds one spectrum in two columns: its dialect, and the rows above them."""

    dialect: Dialect
    above: list[list[str]]


@dataclass
class Block:
    """Spectra as a file stores them: in any order, in any unit, perhaps padded.

    Attributes:
        axis: (points,).
        values: (spectra, points). The reader may change them in place.
        format: The file format, in words.
        name: Which block, sheet or layout of the file this is.
        axis_unit: One of `AXIS_UNITS`, if the file declares it.
        units: What the file declares, as `terms.parse_unit` names it: once, or for each spectrum.
        titles: What the file calls each spectrum, if it holds more than one.
        notes: The table's other columns, by heading.
        pixels: (spectra, 2), the column and row in a map.
        map: That map. Its name is empty, unless the file holds several.
        declared_as: "image" if the format makes these pixels but gives no shape, and "series" if
            it says that they follow each other in time.
        problems: Why a spectrum cannot be used, by its row.
        first: How many of the file's spectra came before these.
        alone: Whether this is the file's only spectrum.
        text_layout: For a text file of two columns, what the files after it may reuse.
    """

    axis: np.ndarray
    values: np.ndarray
    format: str
    name: str
    axis_unit: str | None = None
    units: str | Sequence[str | None] | None = None
    titles: Sequence[str] | None = None
    notes: dict[str, list[str]] = field(default_factory=dict)
    pixels: np.ndarray | None = None
    map: MapGeometry | None = None
    declared_as: Literal["", "image", "series"] = ""
    problems: dict[int, str] = field(default_factory=dict)
    first: int = 0
    alone: bool = False
    text_layout: TextLayout | None = None
