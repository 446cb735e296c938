"""Identifying a laboratory's files as they stream past, into a folder of tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.files import write_table, write_tables
from polymerid.identification.answers import (
    LoggingReader,
    Paths,
    Reader,
    answer_table,
    nothing_read,
)
from polymerid.identification.batches import gather
from polymerid.identification.counts import count_by_material, count_by_polymer
from polymerid.identification.evidence import Evidence, Rows
from polymerid.identification.exports import Exports
from polymerid.identification.layout import RESULT_FILES, Layout
from polymerid.identification.loading import ModelSource, load_model
from polymerid.identification.model import Model
from polymerid.identification.survey import Survey
from polymerid.io import Failure, ReadOptions

SIMULATED_NOTE = (
    "The model was trained on simulated spectra, made from a table of bands. It is less accurate "
    "than the default model: confirm its answers before you report them."
)
_RANGE_STEP = 50  # cm-1. Ranges are rounded to this, since judging one takes a while.
_USUAL_RANGE = (700, 3200)  # Every class has its telling bands within this.


@dataclass(frozen=True, eq=False)
class Results:
    """What a run found.

    Attributes:
        folder: Where the tables are.
        model: The model that was used.
        materials: The number of spectra of each material, map pixels included.
        counts: Particles by sample and polymer, as in counts.csv.
        totals: Particles by sample and material, as in totals.csv.
        maps: Pixels by map and polymer, as in maps.csv.
        pixels: The file, position and polymer of every pixel.
        refused: The files and spectra that could not be read or judged.
        notes: What a reader of the results should know.
        shown: The rows for the report.
    """

    folder: Path
    model: Model
    materials: Counter[str]
    counts: pd.DataFrame
    totals: pd.DataFrame
    maps: pd.DataFrame
    pixels: pd.DataFrame
    refused: list[Failure]
    notes: list[str]
    shown: Rows


def write_results(
    paths: Paths,
    out: str | Path,
    model: ModelSource = None,
    *,
    samples: str | Path | None = None,
    method: str | None = None,
    options: ReadOptions | None = None,
    reader: Reader | None = None,
) -> Results:
    """Identify every spectrum, and write the tables into `out` in place of any earlier results.

    Memory does not grow with the spectra. `samples` is the sample sheet.
    """
    out = Path(out).expanduser()
    survey = Survey(Layout(paths, samples, out))
    run = _Run(survey, load_model(model, method), reader or LoggingReader())
    write_tables(run.tables(options or ReadOptions()), out / RESULT_FILES[0], digits=4)
    for name in RESULT_FILES[1:]:
        (out / name).unlink(missing_ok=True)
    results = run.results(out)
    refused = pd.DataFrame(results.refused, columns=Failure._fields)
    tables = {"counts": results.counts, "totals": results.totals, "maps": results.maps}
    for name, table in (tables | {"refused": refused}).items():
        if len(table):
            write_table(table.assign(model=results.model.name), out / f"{name}.csv", digits=6)
    return results


class _Run:
    """The tallies of one run."""

    def __init__(self, survey: Survey, model: Model, reader: Reader) -> None:
        self.survey, self.model, self.reader = survey, model, reader
        self.materials: Counter[str] = Counter()
        self.particles: Counter[tuple[str, str]] = Counter()
        self.ranges: Counter[tuple[int, int]] = Counter()
        self.too_narrow: set[str] = set()
        self.pixels: list[pd.DataFrame] = []
        self.evidence, self.exports = Evidence(), Exports()

    def tables(self, options: ReadOptions) -> Iterator[pd.DataFrame]:
        survey, layout, model = self.survey, self.survey.layout, self.model
        for spectra, flags, ranges in gather(
            self.reader.batches(layout.paths, options, layout.exclude)
        ):
            matches = model.matcher.match(spectra)
            table = answer_table(spectra, flags, matches, model, survey.samples_of(spectra))
            self._tally(table)
            self._note_ranges(table, ranges, matches.flags["narrow_range"])
            self.evidence.add(spectra, matches, table)
            yield table
        if not self.materials:
            raise nothing_read(layout.paths, self.reader.failures)

    def results(self, folder: Path) -> Results:
        pixels = pd.concat(self.pixels, ignore_index=True) if self.pixels else _NO_PIXELS
        with_particles = {sample for sample, _ in self.particles}
        refused = [failure.file for failure in self.reader.failures]
        samples, notes = self.survey.samples(with_particles, set(pixels["sample"]), refused)
        notes = self._range_notes() + self.exports.notes() + notes
        tallied = self.particles, samples, self.model.material_of
        return Results(
            folder=folder,
            model=self.model,
            materials=self.materials,
            counts=count_by_polymer(*tallied),
            totals=count_by_material(*tallied),
            maps=_map_shares(pixels),
            pixels=pixels,
            refused=self.reader.failures,
            notes=[SIMULATED_NOTE] * self.model.is_simulated + notes,
            shown=self.evidence.rows(),
        )

    def _tally(self, table: pd.DataFrame) -> None:
        is_pixel = table["pixel_x"].notna().to_numpy()
        self.materials.update(table["material"].tolist())
        is_particle = ~is_pixel & ~self.exports.among(table)
        samples, polymers = (table[name].to_numpy()[is_particle] for name in ("sample", "polymer"))
        self.particles.update(zip(samples, polymers, strict=True))
        if is_pixel.any():
            self.pixels.append(table.loc[is_pixel, _NO_PIXELS.columns])

    def _note_ranges(self, table: pd.DataFrame, ranges: np.ndarray, narrow: np.ndarray) -> None:
        ends = (ranges[~narrow] / _RANGE_STEP).round() * _RANGE_STEP
        cut_short = (ends[:, 0] > _USUAL_RANGE[0]) | (ends[:, 1] < _USUAL_RANGE[1])
        self.ranges.update(map(tuple, ends[cut_short].astype(int).tolist()))
        for row in np.flatnonzero(narrow):
            if (file := table["file"].iat[row]) not in self.too_narrow:
                self.too_narrow.add(file)
                which = "" if (spectrum := table["id"].iat[row]) == file else f" in {spectrum}"
                cause = (
                    f"too little of the library's range was measured{which}: "
                    f"{ranges[row, 0]:.0f}-{ranges[row, 1]:.0f} cm-1, less any gaps"
                )
                self.reader.report(Failure(file, cause))

    def _range_notes(self) -> list[str]:
        """One note for each set of classes that some of the spectra could not show."""
        by_classes: dict[tuple[str, ...], list[tuple[int, int]]] = {}
        for ends in self.ranges:
            if unseen := tuple(self.model.matcher.unseen_classes(*ends)):
                by_classes.setdefault(unseen, []).append(ends)
        return [
            f"Classes that cannot be seen from {min(ranges)[0]} to {max(end for _, end in ranges)} "
            f"cm-1, the range of {sum(self.ranges[ends] for ends in ranges):,} of the spectra: "
            f"{', '.join(unseen)}. Their counts may be too low."
            for unseen, ranges in by_classes.items()
        ]


_NO_PIXELS = pd.DataFrame(columns=["sample", "file", "material", "polymer", "pixel_x", "pixel_y"])


def _map_shares(pixels: pd.DataFrame) -> pd.DataFrame:
    keys = ["sample", "file", "material", "polymer"]
    maps = pixels.groupby(keys).size().rename("pixels").reset_index()
    return maps.assign(share=maps["pixels"] / maps.groupby("file")["pixels"].transform("sum"))
