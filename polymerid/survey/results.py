"""What a run found. Every count, wherever it is shown, is a function of its table of particles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polymerid.files import write_table
from polymerid.identification.facts import ModelFacts
from polymerid.identification.model import Library
from polymerid.io import Failure
from polymerid.io.listing import RESULT_TABLES
from polymerid.outputs import withdraw
from polymerid.spectra import Spectra
from polymerid.survey import store
from polymerid.survey.arguments import from_store
from polymerid.survey.checksums import Finder
from polymerid.survey.columns import ALWAYS_GROUPABLE, SAMPLE_COLUMNS
from polymerid.survey.correction_names import EXCLUDED
from polymerid.survey.corrections import Corrections
from polymerid.survey.counting.particles import (
    MEASURES,
    as_decided,
    as_found,
    is_counted,
    overruled,
)
from polymerid.survey.counts import MATERIALS, count_groups, count_samples
from polymerid.survey.groups import notes_on_counts
from polymerid.survey.settings import By, Counting, SizeClasses
from polymerid.survey.sizes import count_by_size

EMPTY = "empty"  # In maps.csv, the polymer and material of the bare filter.


class ModelCard(NamedTuple):
    """What results keep of the model that gave them. See `Model` and its matcher."""

    name: str
    method: str
    description: str
    threshold: float
    reference_count: int
    materials: dict[str, str]
    libraries: list[Library]
    facts: ModelFacts


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A results folder, opened.

    Attributes:
        folder: Where it is.
        corrections: The analyst's.
        counting: The columns to group by, and the size classes.
        model: The model that was used.
        version: The release of polymerid that identified the spectra.
        arguments: Those with which `analyse` runs again. Empty if any was given in memory.
        answers: A row for each spectrum, as the model left it.
        found: `particles` before the corrections, and the spectra that show only the filter.
        files: A row for each file, as in files.csv.
        filters: A row for each map, as in filters.csv.
        samples: A row for each sample and blank that is counted, with the sheet's columns.
        groupable: The columns that can be grouped by.
        refused: The files and spectra that could not be read or judged.
        run_notes: What a reader should know of the run. `notes` adds those on the counting.
    """

    folder: Path
    corrections: Corrections
    counting: Counting
    model: ModelCard
    version: str
    arguments: dict[str, Any]
    answers: pd.DataFrame
    found: pd.DataFrame
    files: pd.DataFrame
    filters: pd.DataFrame
    samples: pd.DataFrame
    groupable: list[str]
    refused: list[Failure]
    run_notes: list[str]

    def corrected(
        self, changes: Mapping[str, str] | pd.DataFrame, reviewer: str = "", note: str = ""
    ) -> Results:
        """Save corrections into corrections.csv, and give the results with them.

        `changes` are polymers by id, or rows of that file. An empty polymer takes one back.
        The folder's tables stay as they are until `count` writes them.
        """
        if isinstance(changes, Mapping):
            changes = pd.DataFrame(changes.items(), columns=["id", "polymer"])
            changes = changes.assign(reviewer=reviewer, note=note)
        return replace(self, corrections=self.corrections.changed(changes))

    def counted(self, by: By = None, size_classes: SizeClasses = None) -> Results:
        """The same particles, counted in other groups or size classes. None keeps a setting."""
        by = self.counting.by if by is None else by
        limits = self.counting.size_classes if size_classes is None else size_classes
        return replace(self, counting=Counting.of(by, limits, self.groupable))

    @property
    def grouped_by(self) -> tuple[str, ...]:
        """Unless other groups are asked for, the sieve fractions of each sample are added up."""
        has_fractions = bool((self.samples["fraction_of"] != "").any())
        return self.counting.by or ("fraction_of",) * has_fractions

    @cached_property
    def notes(self) -> list[str]:
        """What a reader of the results should know."""
        on_counts = notes_on_counts(self.samples, self.grouped_by)
        return self.corrections.notes + on_counts + self.run_notes

    @cached_property
    def identifications(self) -> pd.DataFrame:
        """A row for each spectrum, as in identifications.csv. `polymer` is the model's answer."""
        if not len(decisions := self.corrections.decisions):
            return self.answers
        analyst = decisions["polymer"].reindex(self.answers.index, fill_value="")
        return self.answers.assign(counted=is_counted(self.answers, decisions), analyst=analyst)

    @cached_property
    def decided(self) -> pd.DataFrame:
        """`found` with the corrections. An excluded row has the polymer "excluded"."""
        return as_decided(self.found, self.corrections.decisions)

    @cached_property
    def particles(self) -> pd.DataFrame:
        """A row for each counted particle, as in particles.csv."""
        counted = is_counted(self.answers, self.corrections.decisions)
        return self.decided[counted.loc[self.found.index]]

    @property
    def reviewed(self) -> dict[str, int]:
        """How many particles the analyst has confirmed, renamed and excluded."""
        polymer = self.corrections.decisions["polymer"]
        confirmed = int((polymer == self.answers["polymer"].loc[polymer.index]).sum())
        excluded = int((polymer == EXCLUDED).sum())
        renamed = len(polymer) - confirmed - excluded
        return {"confirmed": confirmed, "renamed": renamed, "excluded": excluded}

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Particles by sample and polymer, as in counts.csv."""
        return count_samples(self.particles, self.samples, "polymer")

    @cached_property
    def totals(self) -> pd.DataFrame:
        """Particles by sample and material, as in totals.csv."""
        return count_samples(self.particles, self.samples, "material")

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Particles by group and polymer, as in groups.csv."""
        return self._grouped("polymer")

    @cached_property
    def group_totals(self) -> pd.DataFrame:
        """Particles by group and material, as in group_totals.csv."""
        return self._grouped("material")

    def _grouped(self, kind: str) -> pd.DataFrame:
        if not (by := self.grouped_by):
            return pd.DataFrame()
        return count_groups(self.particles, self.samples, self.counting._replace(by=by), kind)

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The particles that have a size by sample, polymer and class, as in sizes.csv."""
        return count_by_size(self.particles, self.samples, self.counting)

    @cached_property
    def maps(self) -> pd.DataFrame:
        """Pixels and particles by map and polymer, as in maps.csv."""
        keys = ["sample", "file", "map", "material", "polymer"]
        columns = ["sample", "file", "material", "polymer", "pixels", "share", "particles", "map"]
        if not len(self.filters):
            return pd.DataFrame(columns=columns)
        filters = self.filters[self.filters["counted"]]
        bare = (filters["pixels"] * (1 - filters["share_covered"])).round()
        empty = filters[keys[:3]].assign(material=EMPTY, polymer=EMPTY, pixels=bare, particles=0)
        found = self.particles.groupby(keys)["pixels"].agg(pixels="sum", particles="size")
        maps = pd.concat([found.reset_index(), empty[bare > 0]]).astype({"pixels": int})
        maps = maps.sort_values(keys[:3], kind="stable", ignore_index=True)
        share = maps["pixels"] / maps.groupby("map")["pixels"].transform("sum")
        return maps.assign(share=share)[columns]

    def labels(self, map_name: str) -> np.ndarray:
        """(rows, columns) of a map: N in the particle `MAP#N`, 0 on the filter, and -1 in gaps."""
        place = pd.Index(self.filters["map"]).get_loc(map_name)
        return store.read_labels(self.folder, place).reshape(self.filters["rows"][place], -1)

    @cached_property
    def headline(self) -> dict[str, int]:
        """The first figures to show. The blanks' particles stand apart, unless they are all.

        They are sums of `totals`, but are counted here, as each correction waits for them.
        """
        if not len(self.samples):
            return {}
        found, decisions, samples = self.found, self.corrections.decisions, self.samples
        materials = overruled(found["material"], decisions["material"])
        counted = is_counted(self.answers, decisions).reindex(found.index)
        is_blank = samples["blank"] & ~samples["blank"].all()
        own, in_blanks = (
            materials[counted & found["sample"].isin(samples["sample"][it])].value_counts()
            for it in (~is_blank, is_blank)
        )
        shown = (it for it in MATERIALS if it != "unassigned" or it in own or it in in_blanks)
        figures = {"particles": own.sum(), **{it: own.get(it, 0) for it in shown}}
        if is_blank.any():
            figures["more in the blanks"] = in_blanks.sum()
        return {name: int(count) for name, count in figures.items()}

    def spectra(self, rows: pd.DataFrame | None = None) -> Spectra:
        """The spectra of some rows of `particles`, or of all, labelled with their polymers."""
        rows = self.particles if rows is None else rows
        return store.read_spectra(self.folder, rows)

    @cached_property
    def references(self) -> Spectra:
        """The model's library."""
        return store.read_references(self.folder)

    def write_tables(self) -> None:
        """Write the settings and each table that has rows. Remove any that has none."""
        tables = {name: getattr(self, name) for name in RESULT_TABLES}
        self.counting.write(self.folder)
        for name, table in tables.items():
            path = self.folder / f"{name}.csv"
            if name == "refused":
                table = pd.DataFrame(table, columns=Failure._fields)
            if name == "particles" and table["length_um"].notna().any():  # More digits than 4.
                lengths = table[[it for it in MEASURES if "_um" in it]]
                table = table.assign(**lengths.map("{:.10g}".format, na_action="ignore"))
            if len(table) or name in ("identifications", "particles"):
                digits = 4 if "confidence" in table else 6
                write_table(table.assign(model=self.model.name), path, digits)
            else:
                withdraw(path)


def open_results(folder: str | Path) -> Results:
    """Open the results of `analyse` or `polymerid identify`, with the folder's corrections.

    Neither the files nor the model are needed.
    """
    results = read_store(Path(folder).expanduser())
    _ = results.corrections.entries  # A fault in them is told now, and not at some later count.
    return replace(results, counting=Counting.read(results.folder, results.groupable))


def read_store(folder: Path) -> Results:
    """A run and its corrections, without the folder's settings for counting."""
    with store.opened(folder) as (manifest, table):
        card = ModelCard(**manifest["model"])
        answers, measures, details, samples = map(
            table, ("identifications", "sizes", "details", "samples")
        )
        finder = Finder(answers, table("checksums"), measures, manifest["outliner"])
        own = {*ALWAYS_GROUPABLE, *SAMPLE_COLUMNS, *MEASURES}
        with_corrections = partial(
            Results,
            counting=Counting(),
            model=card._replace(libraries=[Library(*each) for each in card.libraries]),
            version=manifest["polymerid"],
            arguments=from_store(folder, manifest["arguments"]),
            answers=answers,
            found=as_found(answers, measures, details, samples, card.materials),
            files=table("files"),
            filters=table("filters"),
            samples=samples,
            groupable=[*ALWAYS_GROUPABLE, *(it for it in (*samples, *details) if it not in own)],
            refused=[Failure(*failure) for failure in manifest["refused"]],
            run_notes=manifest["notes"],
        )
    # A fault in corrections.csv must not pass for damage to the store.
    return with_corrections(folder, Corrections.read(folder, finder, card.materials))
