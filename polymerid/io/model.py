"""What passes between the parts of the reader."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polymerid.errors import InputError
from polymerid.io.dialect import Dialect

UNITS = ("absorbance", "transmittance", "reflectance")
AXIS_UNITS = ("cm-1", "um", "nm")


@dataclass(frozen=True)
class ReadOptions:
    """What the user knows and the files do not say.

    Attributes:
        unit: "absorbance", "transmittance" or "reflectance", for files that declare none, or
            that declare another which their shape belies.
        axis_unit: "cm-1", "um" or "nm", for files that declare none.
        label_column: The column of classes, if it has none of the usual names.
        sample_column: The column that replicates share, if it has none of the usual names.
        label_sheet: A table that gives each file or id its class; used by `read_library`.
    """

    unit: str | None = None
    axis_unit: str | None = None
    label_column: str | None = None
    sample_column: str | None = None
    label_sheet: str | Path | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("unit", UNITS), ("axis_unit", AXIS_UNITS)):
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")


class Failure(NamedTuple):
    """A file, or some spectra in it, that could not be read."""

    file: str
    cause: str

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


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


@dataclass
class Block:
    """Spectra as a file stores them: in any order, in any unit, perhaps padded.

    Attributes:
        axis: (points,).
        values: (spectra, points). The reader may change them in place.
        format: The file format, in words.
        name: Which block, sheet or layout of the file this is.
        axis_unit: One of `AXIS_UNITS`, if the file declares it.
        units: What the file declares, as `units.parse_unit` names it: once, or for each spectrum.
        titles: What the file calls each spectrum, if it holds more than one.
        notes: The table's other columns, by heading.
        pixels: (spectra, 2), the column and row in a map.
        problems: Why a spectrum cannot be used, by its row.
        first: How many of the file's spectra came before these.
        alone: Whether this is the file's only spectrum.
        text_start: For columns of text, the line from 0 where the numbers begin, and their dialect.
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
    problems: dict[int, str] = field(default_factory=dict)
    first: int = 0
    alone: bool = False
    text_start: tuple[int, Dialect] | None = None


class NoSpectraError(InputError):
    """A table is readable, but holds no spectra."""


class SheetError(NoSpectraError):
    """A table describes samples or files instead of holding spectra."""


@contextmanager
def damage_reported(*errors: type[BaseException]) -> Iterator[None]:
    """Turn what a library raises for a damaged file into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(f"the file is truncated or damaged ({error})") from error


def cause_of(error: InputError | OSError) -> str:
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)
