"""Spectra on one wavenumber axis. They are checked when made, so other code need not check."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from polymerid.axis import check_axis, common_axis, resample
from polymerid.errors import InputError

_TEXT_FIELDS = ("ids", "labels", "groups", "substances")
_ROW_FIELDS = (*_TEXT_FIELDS, "origins")


class MapGeometry(NamedTuple):
    """A whole map, with its empty and unreadable pixels.

    Attributes:
        name: Unique in one reading: its file and, if that holds several maps, "#" and which.
        columns: How many pixels wide it is.
        rows: How many pixels high it is.
        pixel_width: The distance between columns in µm, if the file says.
        pixel_height: The distance between rows in µm, if the file says.
    """

    name: str
    columns: int
    rows: int
    pixel_width: float | None = None
    pixel_height: float | None = None

    @property
    def pixel_size(self) -> tuple[float, float] | None:
        """Width and height. A single row or column has only one, which then serves for both."""
        width, height = self.pixel_width or self.pixel_height, self.pixel_height or self.pixel_width
        return (width, height) if width and height else None


class Origin(NamedTuple):
    """Where a spectrum came from, and how it was understood.

    Attributes:
        file: Its path from the folder or zip that was named, or the name of a file named directly.
        folder: The folder part of `file`; empty at the top.
        format: The file format, in words.
        block: Which block, sheet or layout of the file held it.
        unit: What the file's values were, such as "absorbance" or "%T".
        unit_basis: What decided `unit`: "declared", "shape", "option" or "unsure". The last
            means that the unit is a guess, or that the shape contradicts the declared unit.
        axis_unit: What the file's axis was: "cm-1", "um" or "nm".
        trimmed: Points of padding cut from the low and from the high wavenumber end.
        pixel: Its column and row, if the file is a map.
        blank: "yes" or "no", if its table says whether it belongs to a blank sample.
        map: The map that `pixel` lies in.
        checksums: Of its values as the file stores them, before any choice of unit.
        other_unit: What the values may be instead, if no unit was stated and the shape leaves any
            doubt. Identification tries both.
    """

    file: str
    folder: str = ""
    format: str = ""
    block: str = ""
    unit: str = "absorbance"
    unit_basis: str = "declared"
    axis_unit: str = "cm-1"
    trimmed: tuple[int, int] = (0, 0)
    pixel: tuple[int, int] | None = None
    blank: str = ""
    map: MapGeometry | None = None
    checksums: tuple[float, ...] = ()
    other_unit: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Spectra:
    """Absorbance spectra on one axis. `spectra[rows]` selects by slice, indices or mask.

    Attributes:
        wavenumbers: (points,), in cm-1, strictly ascending.
        absorbance: (spectra, points), NaN where a spectrum was not measured.
        ids: (spectra,), text.
        labels: (spectra,), each spectrum's class, if the source has classes.
        groups: (spectra,), the physical sample that replicates share, if the source says.
        substances: (spectra,), a name finer than the class, if the source has one.
        origins: (spectra,), an `Origin` for each spectrum that was read from a file.
        technique: The name of the technique that measured them.
    """

    wavenumbers: np.ndarray
    absorbance: np.ndarray
    ids: np.ndarray
    labels: np.ndarray | None = None
    groups: np.ndarray | None = None
    substances: np.ndarray | None = None
    origins: np.ndarray | None = None
    technique: str = "infrared"

    def __post_init__(self) -> None:
        wavenumbers, absorbance = check_axis(self.wavenumbers), np.asarray(self.absorbance)
        if absorbance.dtype != np.float32:
            absorbance = absorbance.astype(np.float64, copy=False)
        if absorbance.shape[1:] != wavenumbers.shape:
            raise InputError(
                f"absorbance must have shape (spectra, {len(wavenumbers)}), not {absorbance.shape}"
            )
        object.__setattr__(self, "wavenumbers", wavenumbers)
        object.__setattr__(self, "absorbance", absorbance)
        for name, values in self._row_fields().items():
            if len(values) != len(absorbance):
                raise InputError(f"{len(values)} {name} for {len(absorbance)} spectra")
            items = map(str, values) if name in _TEXT_FIELDS else values
            object.__setattr__(self, name, np.fromiter(items, object, len(values)))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: int | slice | Sequence[int] | np.ndarray) -> Spectra:
        rows = [int(rows)] if isinstance(rows, int | np.integer) else rows
        selected = {name: values[rows] for name, values in self._row_fields().items()}
        return replace(self, absorbance=self.absorbance[rows], **selected)

    def __repr__(self) -> str:
        low, high = self.wavenumbers[[0, -1]]
        classes = "" if self.labels is None else f", {len(set(self.labels))} classes"
        return f"<Spectra: {len(self)} x {len(self.wavenumbers)}, {low:g}-{high:g} cm-1{classes}>"

    @property
    def origin_list(self) -> list[Origin]:
        """The origins, with an empty one for each spectrum that was not read from a file."""
        return [Origin(file="")] * len(self) if self.origins is None else self.origins.tolist()

    def on_axis(self, wavenumbers: np.ndarray) -> Spectra:
        """The same spectra on another axis; see `polymerid.axis.resample`."""
        absorbance = resample(self.wavenumbers, self.absorbance, wavenumbers)
        return replace(self, wavenumbers=wavenumbers, absorbance=absorbance)

    def _row_fields(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in _ROW_FIELDS}
        return {name: values for name, values in fields.items() if values is not None}


def concatenate(parts: Iterable[Spectra], wavenumbers: np.ndarray | None = None) -> Spectra:
    """Stack spectra on `wavenumbers`, by default an axis that covers all of them.

    Where only some parts have them, missing labels and substances are empty, and a spectrum
    without a group is a group of its own.
    """
    alike = groupby(parts, key=lambda part: (part.wavenumbers.tobytes(), part.absorbance.dtype))
    runs = [_stack(run, dtype) for (_, dtype), run in alike]
    if not runs:
        raise InputError("there are no spectra")
    if wavenumbers is None:
        if len(runs) == 1:
            return runs[0]
        wavenumbers = common_axis([run.wavenumbers for run in runs], list(map(len, runs)))
    dtype = np.result_type(*{run.absorbance.dtype for run in runs})
    runs.reverse()
    return _stack((runs.pop().on_axis(wavenumbers) for _ in range(len(runs))), dtype)


def merge_libraries(libraries: Sequence[Spectra], axis: np.ndarray | None = None) -> Spectra:
    """As `concatenate`, for labelled libraries whose groups must stay apart."""
    parts = []
    for number, library in enumerate(libraries, start=1):
        if library.labels is None:
            raise InputError(f"library {number} has no labels")
        groups = library.ids if library.groups is None else library.groups
        substances = library.labels if library.substances is None else library.substances
        parts.append(replace(library, groups=f"{number}:" + groups, substances=substances))
    return concatenate(parts, axis)


def _stack(parts: Iterable[Spectra], dtype: np.dtype) -> Spectra:
    """Parts on one axis. Each is freed once copied, so that the values are held only once."""
    values, fields, techniques = bytearray(), [], set()
    for part in parts:
        values += np.ascontiguousarray(part.absorbance, dtype).data
        fields.append(part._row_fields())
        techniques.add(part.technique)
    if len(techniques) > 1:
        raise InputError(f"{' and '.join(sorted(techniques))} spectra cannot be put together")
    present = {name for some in fields for name in some}
    joined = {name: np.concatenate([_field(some, name) for some in fields]) for name in present}
    absorbance = np.frombuffer(values, dtype).reshape(-1, len(part.wavenumbers))
    return Spectra(part.wavenumbers, absorbance, **joined, technique=part.technique)


def _field(fields: dict[str, np.ndarray], name: str) -> np.ndarray:
    ids = fields["ids"]
    if name in fields:
        return fields[name]
    if name == "origins":
        return np.fromiter((Origin(file="") for _ in ids), object, len(ids))
    return ids if name == "groups" else np.full(len(ids), "", object)
