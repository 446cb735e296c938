"""A results folder, opened: its tables, and the files that they come from and go into."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polymerid.io import Failure
from polymerid.io.listing import RESULT_TABLES
from polymerid.io.names import notes_naming, printable_name
from polymerid.spectra import Spectra
from polymerid.storage.files import write_table
from polymerid.storage.outputs import withdraw
from polymerid.survey import store
from polymerid.survey.counting.particles import MEASURES, join
from polymerid.survey.counting.tables import Tables
from polymerid.survey.decisions.decisions import Decisions
from polymerid.survey.decisions.index import ParticleIndex
from polymerid.survey.particles.finding import Particles
from polymerid.survey.samples.levels import Levels, read_levels
from polymerid.survey.samples.samples import Samples, assign_samples
from polymerid.survey.settings import By, Counting, SizeClasses
from polymerid.survey.store import ModelCard, Run

_ALWAYS_WRITTEN = ("identifications", "particles")


@dataclass(frozen=True, eq=False, repr=False)
class Results(Tables):
    """The tables of a run.

    Attributes:
        is_recounted: Whether its samples are newer than those that the folder holds.
        on_files: Notes on edited files that were moved aside, and on sheets that are gone.
    """

    run: Run
    is_recounted: bool = False
    on_files: tuple[str, ...] = ()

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
        sheets, levels = self.survey.samples.sheets, self.survey.samples.levels
        samples = {"samples": sheets.paths if sheets.are_given else None}
        return self.run.arguments and self.run.arguments | samples | {
            "folders": "/".join(levels) or None
        }

    @cached_property
    def notes(self) -> list[str]:
        return [*self.on_files, *super().notes]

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
        by = self.counting.by if by is None else by
        limits = self.counting.size_classes if size_classes is None else size_classes
        return replace(self, counting=Counting.of(by, limits, self.groupable))

    def labels(self, map_name: str) -> np.ndarray:
        """(rows, columns) of a map: N in the particle `MAP#N`, 0 on the filter, and -1 in gaps."""
        place = pd.Index(self.filters["map"]).get_loc(map_name)
        return self.run.labels(place).reshape(self.filters["rows"][place], -1)

    def spectra(self, rows: pd.DataFrame | None = None) -> Spectra:
        """The spectra of some rows of `particles`, or of all, labelled with their polymers."""
        return self.run.spectra(self.particles if rows is None else rows)

    @cached_property
    def references(self) -> Spectra:
        """The model's library."""
        return self.run.references()

    def save_samples(self) -> None:
        if self.is_recounted:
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
            if name == "particles" and table["length_um"].notna().any():  # More digits than 4.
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
    _ = results.corrections.log  # A fault in them is told now, and not at some later count.
    return replace(results, counting=Counting.read(results.folder, results.groupable))


def read_results(folder: Path, sheets: list[Path] | None = None, levels: Levels = None) -> Results:
    """A folder's run, without its settings for counting.

    Its samples are decided again if a sheet has changed, or if `sheets` or `levels` are given.
    """
    run, particles, samples = store.read_run(folder)
    now = samples.sheets.refreshed() if sheets is None else samples.sheets.given(sheets)
    is_recounted = now is not samples.sheets or levels is not None
    if is_recounted:
        levels = samples.levels if levels is None else read_levels(levels)
        now = now.with_folders_not_read(set(particles.inventory.folders))
        samples = assign_samples(particles, now, levels)
    note = "The sheet is no longer where it was, so the samples are as they were last counted: {}."
    gone = notes_naming(
        {note: [printable_name(path.name) for path in now.paths if not path.exists()]}
    )
    results = results_of(run, particles, samples)
    return replace(results, is_recounted=is_recounted, on_files=tuple(gone))


def results_of(run: Run, particles: Particles, samples: Samples) -> Results:
    survey = join(particles, samples, run.model.materials)
    index = ParticleIndex(particles, survey.answers["duplicate_of"], run.outliner)
    return Results(survey, Decisions.read(run.folder, index, run.model.materials), Counting(), run)
