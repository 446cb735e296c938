"""What the user can tell the reader."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from polymerid.errors import InputError
from polymerid.io import limits

UNITS = ("absorbance", "transmittance", "reflectance")
AXIS_UNITS = ("cm-1", "um", "nm")

_SHAPE = re.compile(r"0*([1-9][0-9]{0,11})\s*[x×*]\s*0*([1-9][0-9]{0,11})")


@dataclass(frozen=True)
class ReadOptions:
    """What the user knows and the files do not say.

    Attributes:
        unit: "absorbance", "transmittance" or "reflectance", for files that declare none, or
            whose shape contradicts the unit that they declare.
        axis_unit: "cm-1", "um" or "nm", for files that declare none.
        label_column: The column of classes, if it has none of the usual names.
        sample_column: The column that replicates share, if it has none of the usual names.
        label_sheet: A table that gives each file or id its class; used by `read_library`.
        pixel_size: The distance between a map's pixels in µm. It overrides the file's.
        grid: The columns and rows of maps whose files give no shape, as "14x10". With "none",
            such spectra are particles, and so are those of a table with positions such as x and y.
    """

    unit: str | None = None
    axis_unit: str | None = None
    label_column: str | None = None
    sample_column: str | None = None
    label_sheet: str | Path | None = None
    pixel_size: float | None = None
    grid: str | None = None

    def __post_init__(self) -> None:
        if self.pixel_size is not None and not 0 < self.pixel_size < math.inf:
            raise InputError(f"the pixel size must be over 0 µm, not {self.pixel_size:g}")
        for name, allowed in (("unit", UNITS), ("axis_unit", AXIS_UNITS)):
            value = getattr(self, name)
            if value not in (None, *allowed):
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        if self.grid is not None:
            object.__setattr__(self, "grid", _plain_grid(self.grid))

    @property
    def shape(self) -> tuple[int, int] | None:
        """The columns and rows that `grid` gives."""
        match = _SHAPE.fullmatch(self.grid or "")
        return (int(match[1]), int(match[2])) if match else None


def _plain_grid(typed: object) -> str:
    text = str(typed).strip().lower()
    if text == "none":
        return text
    match = _SHAPE.fullmatch(text)
    if not match:
        raise InputError(f"the grid must be columns x rows, such as 14x10, or none, not {typed!r}")
    limits.check_pixels(int(match[1]) * int(match[2]))
    return f"{match[1]}x{match[2]}"
