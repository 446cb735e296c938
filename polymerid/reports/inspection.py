"""What `polymerid inspect` shows: a summary of each file, and a row for each spectrum."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import Any

import numpy as np

from polymerid.axis import gaps, typical_step
from polymerid.io.names import MAP_NAMES
from polymerid.quality import assess, flag_text
from polymerid.spectra import MapGeometry, Origin, Spectra
from polymerid.storage.outputs import Kind, starts_like

ROWS = Kind("a table from `polymerid inspect`", starts_like(rb"id,file,label,format,"), (".csv",))
PLOT = Kind("a plot", lambda path: b"Matplotlib" in path.read_bytes(), (".png", ".pdf", ".svg"))

_PLOTTED_FILES = 12
_PLOTTED_SPECTRA = 7
_NAMED_CLASSES = 12
_BASES = {
    "declared": "declared by the file",
    "option": "given by --unit",
    "shape": "judged by its shape",
    "unsure": "in doubt (check it, and give --unit)",
}


@dataclass
class FileSummary:
    """One file's spectra, counted as they stream past. `curves` are the first few."""

    file: str
    rows: int = 0
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    low: float = np.inf
    high: float = -np.inf
    points: int = 0
    trimmed: tuple[int, int] = (0, 0)
    maps: dict[str, MapGeometry] = field(default_factory=dict)
    curves: list[tuple[str, np.ndarray, np.ndarray]] = field(default_factory=list)

    def add(self, row: dict[str, Any], origin: Origin) -> None:
        self.rows += 1
        self.low, self.high = min(self.low, row["first"]), max(self.high, row["last"])
        self.points = max(self.points, row["points"])
        self.trimmed = _larger(self.trimmed, origin.trimmed)
        if origin.map:
            self.maps[origin.map.name] = origin.map
        converted = "" if origin.unit == "absorbance" else "; converted to absorbance"
        with_gaps = f", with {row['gaps']} gap(s)" if row["gaps"] else ""
        found = {
            "format": [origin.format],
            "block": [origin.block],
            "axis": [] if origin.axis_unit == "cm-1" else [f", converted from {origin.axis_unit}"],
            "step": [f"{row['step']:.4g} cm-1{with_gaps}"],
            "unit": [f"{origin.unit}, {_BASES[origin.unit_basis]}{converted}"],
            "classes": [row["label"]] if row["label"] else [],
            "flags": row["flags"].split(";") if row["flags"] else [],
        }
        for name, values in found.items():
            self.counts.setdefault(name, Counter()).update(values)

    def describe(self) -> dict[str, str]:
        low, high = self.trimmed
        most = "up to " if self.rows > 1 else ""
        lines = {
            "format": self._tally("format"),
            "block": self._tally("block"),
            "spectra": f"{self.rows:,}{self._maps()}",
            "classes": self._tally("classes"),
            "range": f"{self.low:.1f}-{self.high:.1f} cm-1, {self.points:,} points"
            + "".join(self.counts["axis"]),
            "step": self._tally("step"),
            "unit": self._tally("unit", " | "),
            "trimmed": f"{most}{low} points at the low end, {high} at the high end"
            if low or high
            else "nothing",
            "flags": self._tally("flags") or "none",
        }
        return {name: text for name, text in lines.items() if text}

    def _maps(self) -> str:
        shapes = Counter(map(_map_shape, self.maps.values()))
        return "".join(
            f", {'a map' if count == 1 else f'{count:,} maps'} of {shape}"
            for shape, count in shapes.items()
        )

    def _tally(self, name: str, between: str = ", ") -> str:
        counts = self.counts[name]
        parts = [
            value if count == self.rows else f"{value} ({count:,})"
            for value, count in counts.most_common(_NAMED_CLASSES)
        ]
        rest = len(counts) - len(parts)
        return between.join(parts) + (f" and {rest:,} more" if rest else "")


class Inspection:
    """Follows a stream of spectra, and keeps what the table and the plot need."""

    def __init__(self, keep_rows: bool) -> None:
        self.files = 0
        self.shown: list[FileSummary] = []
        self.rows: list[dict[str, Any]] | None = [] if keep_rows else None

    def summarise(self, batches: Iterable[Spectra]) -> Iterator[FileSummary]:
        described = (item for batch in batches for item in _describe(batch))
        for file, items in groupby(described, key=lambda item: item[1].file):
            summary = FileSummary(file)
            self.files += 1
            plotted = self.files <= _PLOTTED_FILES
            if plotted:
                self.shown.append(summary)
            for row, origin, wavenumbers, absorbance in items:
                summary.add(row, origin)
                if self.rows is not None:
                    self.rows.append(row)
                if plotted and summary.rows <= _PLOTTED_SPECTRA:
                    summary.curves.append((row["id"], wavenumbers, absorbance.copy()))
            yield summary


def _map_shape(geometry: MapGeometry) -> str:
    sides = geometry.pixel_width, geometry.pixel_height
    size = " x ".join("?" if side is None else f"{side:g}" for side in sides)
    each = f"each {size} µm" if any(sides) else "size not given"
    return f"{geometry.columns} x {geometry.rows} pixels ({each})"


def _larger(one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    return max(one[0], other[0]), max(one[1], other[1])


def _describe(batch: Spectra) -> Iterator[tuple[dict[str, Any], Origin, np.ndarray, np.ndarray]]:
    axis, measured = batch.wavenumbers, np.isfinite(batch.absorbance)
    firsts, lasts = axis[measured.argmax(axis=1)], axis[::-1][measured[:, ::-1].argmax(axis=1)]
    points, flags = measured.sum(axis=1), flag_text(assess(batch))
    step, gap_count = typical_step(axis), int(gaps(axis).sum())
    for index, origin in enumerate(batch.origin_list):
        row = {
            "id": batch.ids[index],
            "file": origin.file,
            "label": "" if batch.labels is None else batch.labels[index],
            "format": origin.format,
            "block": origin.block,
            "first": firsts[index],
            "last": lasts[index],
            "points": points[index],
            "step": step,
            "gaps": gap_count,
            "axis_unit": origin.axis_unit,
            "unit": origin.unit,
            "unit_basis": origin.unit_basis,
            "trimmed_low": origin.trimmed[0],
            "trimmed_high": origin.trimmed[1],
            "pixel_x": origin.pixel and origin.pixel[0],
            "pixel_y": origin.pixel and origin.pixel[1],
            "flags": flags[index],
            **dict(zip_longest(MAP_NAMES, origin.map or ())),
        }
        yield row, origin, axis, batch.absorbance[index]
