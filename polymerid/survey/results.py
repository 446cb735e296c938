"""A results folder, opened: its tables, and the files that they come from and go into."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.identification.card import ModelCard
from polymerid.io import Failure
from polymerid.io.listing import CORRECTIONS, RESULT_TABLES
from polymerid.io.names import notes_naming, printable_name
from polymerid.spectra import Spectra
from polymerid.storage.outputs import withdraw
from polymerid.storage.tables import write_table
from polymerid.survey import store
from polymerid.survey.counting.particles import MEASURES, join
from polymerid.survey.counting.tables import Tables
from polymerid.survey.decisions.correction_file import read_correction_file
from polymerid.survey.decisions.decisions import Decisions
from polymerid.survey.decisions.index import ParticleIndex
from polymerid.survey.particles.table import Particles
from polymerid.survey.samples.levels import Levels, read_levels
from polymerid.survey.samples.samples import Samples, assign_samples
from polymerid.survey.settings import By, Counting, SizeClasses
from polymerid.survey.store import Run
from polymerid.techniques import Technique

_ALWAYS_WRITTEN = ("identifications", "particles")


@dataclass(frozen=True, eq=False, repr=False)
class Results(Tables):
    """The tables of a run.

    Attributes:
        has_new_samples: Whether its samples are newer than those that the folder holds.
        folder_notes: Notes on edited files that were moved aside, and on what is gone.
    """

    run: Run
    has_new_samples: bool = False
    folder_notes: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return self.run.folder

    @property
    def model(self) -> ModelCard:
        return self.run.model

    @property
    def version(self) -> str:
        return self.run.version

    @property
    def arguments(self) -> dict[str, Any]:
        """Those with which `analyse` gives these results again. Empty if any was in memory."""
        if not self.run.arguments:
            return {}
        sheets, levels = self.survey.samples.sheets, self.survey.samples.levels
        return self.run.arguments | {
            "samples": sheets.paths if sheets.are_given else None,
            "folders": "/".join(levels) or None,
        }

    @cached_property
    def notes(self) -> list[str]:
        return [*self.folder_notes, *super().notes]

    def corrected(
        self, changes: Mapping[str, str] | pd.DataFrame, reviewer: str = "", note: str = ""
    ) -> Results:
        """Save decisions into the log and corrections.csv, and give the results with them.

        `changes` are polymers by id, or rows of that file. An empty polymer takes one back.
        The folder's tables stay as they are until `count` writes them.
        """
        if isinstance(changes, Mapping):
            changes = pd.DataFrame(changes.items(), columns=["id", "polymer"])
            changes = changes.assign(reviewer=reviewer, note=note)
        self.run.require_current()  # After another run, an id may be that of another spectrum.
        return replace(self, corrections=self.corrections.changed(changes))

    def counted(self, by: By = None, size_classes: SizeClasses = None) -> Results:
        """The same particles, counted in other groups or size classes. None keeps a setting."""
        return replace(self, counting=self.counting.changed(by, size_classes, self.groupable))

    def with_saved_counting(self, by: By = None, size_classes: SizeClasses = None) -> Results:
        """As `counted`, but None takes the setting with which the folder was last counted."""
        needs_saved = by is None or size_classes is None
        saved = Counting.saved(self.folder) if needs_saved else Counting()
        counting = saved.limited_to(self.groupable).changed(by, size_classes, self.groupable)
        lost = [name for name in saved.by if name not in counting.by and by is None]
        note = "No longer grouped by {}, as there is no such column now. Choose another with --by."
        return replace(self, counting=counting).with_notes(notes_naming({note: lost}))

    def with_notes(self, notes: Sequence[str]) -> Results:
        """With further notes on the folder, which come first."""
        return replace(self, folder_notes=(*notes, *self.folder_notes)) if notes else self

    def labels(self, map_name: str) -> np.ndarray:
        """(rows, columns) of a map: N in the particle `MAP#N`, 0 on the filter, and -1 in gaps."""
        place = pd.Index(self.filters["map"]).get_loc(map_name)
        return self.run.labels(place).reshape(self.filters["rows"][place], -1)

    def spectra(self, rows: pd.DataFrame | None = None) -> Spectra:
        """The spectra of some rows of `particles`, or of all, labelled with their polymers."""
        return self.run.spectra(self.particles if rows is None else rows)

    @property
    def technique(self) -> Technique:
        return self.run.technique

    @cached_property
    def references(self) -> Spectra:
        """The model's library."""
        return self.run.references()

    def save_samples(self) -> None:
        """Keep the samples for the next count, if they have changed."""
        if self.has_new_samples:
            store.save_samples(self.run, self.survey.samples)

    def write_tables(self) -> None:
        """Write the settings and each table that has rows. Remove any that has none."""
        self.run.require_current()
        tables = {name: getattr(self, name) for name in RESULT_TABLES}
        self.save_samples()
        self.counting.write(self.folder)
        for name, table in tables.items():
            path = self.folder / f"{name}.csv"
            if name == "refused":
                table = pd.DataFrame(table, columns=Failure._fields)
            if name == "particles" and table["length_um"].notna().any():
                # Positions and sizes need more digits than the four of the other numbers.
                lengths = table[[measure for measure in MEASURES if "_um" in measure]]
                table = table.assign(**lengths.map("{:.10g}".format, na_action="ignore"))
            if len(table) or name in _ALWAYS_WRITTEN:
                digits = 4 if "confidence" in table else 6
                write_table(table.assign(model=self.model.name), path, digits)
            else:
                withdraw(path)


def open_results(folder: str | Path) -> Results:
    """Open the results of `analyse` or `polymerid identify`, with the corrections and the sheet.

    Neither the files nor the model are needed.
    """
    results = read_results(Path(folder).expanduser())
    results.corrections.check()
    return results.with_saved_counting()


def read_results(folder: Path, sheets: list[Path] | None = None, levels: Levels = None) -> Results:
    """A folder's run, without its settings for counting.

    Its samples are decided again if a sheet has changed, or if `sheets` or `levels` are given.
    """
    run, particles, samples = store.read_run(folder)
    current = samples.sheets.refreshed() if sheets is None else samples.sheets.given(sheets)
    has_new_samples = current is not samples.sheets or levels is not None
    if has_new_samples:
        levels = samples.levels if levels is None else read_levels(levels)
        current = current.with_folders_not_read(set(particles.inventory.folders))
        samples = assign_samples(particles, current, levels)
    results = replace(results_of(run, particles, samples), has_new_samples=has_new_samples)
    note = "The sheet is no longer where it was, so the samples are as they were last counted: {}."
    gone = [printable_name(path.name) for path in current.paths if not path.exists()]
    return results.with_notes(notes_naming({note: gone}))


def results_of(run: Run, particles: Particles, samples: Samples) -> Results:
    """Put a survey's three tables together: its particles, its samples and its decisions."""
    index = ParticleIndex(particles, samples.places["duplicate_of"], run.outliner)
    decisions = Decisions.read(run.folder, index, run.model.materials)
    return Results(join(particles, samples, run.model.materials), decisions, Counting(), run)


def remember_corrections(folder: Path, materials: Mapping[str, str] = MappingProxyType({})) -> None:
    """Tie new corrections to the spectra that the analyst saw, before a run replaces those.

    `materials` are the classes of that run's model, which a correction may name too.
    """
    if not (folder / CORRECTIONS).exists():
        return
    try:
        seen = results_of(*store.read_run(folder)).corrections
    except InputError:
        # There is no earlier run that can be read. A fault in corrections.csv is still reported.
        read_correction_file(folder / CORRECTIONS)
        return
    replace(seen, materials={**materials, **seen.materials}, allows_new_ids=True).remembered()
