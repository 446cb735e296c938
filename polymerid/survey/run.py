"""Identifying a survey's spectra as they stream past, and joining the answers to its inventory."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.identification.answers import Answers, answer
from polymerid.identification.model import Model
from polymerid.io import Failure, ReadOptions
from polymerid.io.reader import OnProgress
from polymerid.spectra import Spectra
from polymerid.survey.bare import explain_bare, is_bare
from polymerid.survey.checksums import SUMS, checksums, map_checksum
from polymerid.survey.details import describe
from polymerid.survey.inventory import Inventory, Survey
from polymerid.survey.particles.maps import AnalysedMap, examine, notes_on, particle_rows
from polymerid.threads import one_blas_thread

SIMULATED_NOTE = (
    "The model was trained on simulated spectra, made from a table of bands. It is less accurate "
    "than the default model: confirm its answers before you report them."
)
_NARROW = "too little of the library's range was measured"
_POSITION = ["pixel_x", "pixel_y"]
_RANGE_STEP = 50  # cm-1. Ranges are rounded to this, since judging one takes a while.
_USUAL_RANGE = (700, 3200)  # Every class has its telling bands within this.


class Findings(NamedTuple):
    """What a run found.

    Attributes:
        identifications: The rows of identifications.csv, indexed by their place in the run.
        sizes: For those that are particles of maps, their measures.
        details: For each, what a sheet with a row for each file says of it.
        checksums: For each, its checksums, and that of its map.
        filters: The maps, in the order of `Inventory.maps`.
    """

    identifications: pd.DataFrame
    sizes: pd.DataFrame
    details: pd.DataFrame
    checksums: pd.DataFrame
    filters: list[AnalysedMap]
    inventory: Inventory
    refused: list[Failure]
    notes: list[str]


@one_blas_thread()
def identify_survey(
    survey: Survey,
    model: Model,
    options: ReadOptions | None = None,
    on_progress: OnProgress | None = None,
    keep: Callable[[Answers], object] = lambda answers: None,
    examined: Mapping[str, list[AnalysedMap]] = MappingProxyType({}),
) -> Findings:
    """Identify every spectrum and mapped particle. Only `keep` sees their values, in batches.

    `examined` has the maps of any files that need no reading again, by the files' real paths.
    """
    filters: list[AnalysedMap] = []
    tables, short_ranges = [], Counter[tuple[int, int]]()
    singles = single_spectra(survey, model, filters, options, on_progress, examined)
    sums: list[np.ndarray] = []

    def noted(parts: Iterable[Spectra]) -> Iterator[Spectra]:
        """Checksums are of spectra as they were read, which no model or filter has changed."""
        for part in parts:
            sums.append(checksums(part))
            yield part

    # A map has had its own filter taken off.
    means = answer(noted(map(AnalysedMap.spectra, filters)), replace(model, empty_filter=None))
    for answers in chain(answer(noted(singles), model), means):
        keep(answers)
        tables.append(answers.table)
        is_narrow = answers.table["flags"].str.contains("narrow_range").to_numpy()
        is_new = is_narrow & ~answers.table["file"].isin([it.origin.file for it in filters])
        _refuse_narrow(answers.table[is_new], answers.ranges[is_new], survey)
        ends = (answers.ranges[~is_narrow] / _RANGE_STEP).round() * _RANGE_STEP
        is_short = (ends[:, 0] > _USUAL_RANGE[0]) | (ends[:, 1] < _USUAL_RANGE[1])
        short_ranges.update(map(tuple, ends[is_short].astype(int).tolist()))
    inventory = survey.inventory(filters)
    notes = [SIMULATED_NOTE] * model.is_simulated + _range_notes(short_ranges, model)
    # Empty filters give tables with no rows, whose types must not count.
    table = pd.concat([it for it in tables if len(it)] or tables, ignore_index=True)
    placed, sizes = inventory.spectra, pd.DataFrame()
    marks = pd.DataFrame(np.vstack(sums), columns=[*SUMS, "norm"]).assign(map_sum=np.nan)
    if filters:
        mapped = particle_rows(filters, inventory.maps).set_axis(table.index[len(placed) :])
        table.loc[mapped.index, _POSITION] = mapped[_POSITION]
        of_maps = [map_checksum(it.found.wavenumbers, it.probes) for it in filters]
        marks.loc[mapped.index, "map_sum"] = np.repeat(of_maps, [len(it.ids) for it in filters])
        sizes = mapped.drop(columns=[*placed.columns, *_POSITION])
        placed = pd.concat([placed, mapped[placed.columns]])
    table = with_samples(table, placed)
    files, on_bare = explain_bare(table, inventory.files)
    details, samples, unmatched = describe(table, inventory)
    notes += notes_on(filters) + on_bare + inventory.notes + unmatched
    inventory = inventory._replace(files=files, samples=samples)
    marks = marks.loc[table.index]
    return Findings(table, sizes, details, marks, filters, inventory, survey.refused, notes)


def single_spectra(
    survey: Survey,
    model: Model,
    filters: list[AnalysedMap],
    options: ReadOptions | None = None,
    on_progress: OnProgress | None = None,
    examined: Mapping[str, list[AnalysedMap]] = MappingProxyType({}),
) -> Iterator[Spectra]:
    """The spectra that are in no map. Each map is examined, and added to `filters`."""
    order = {source.file: place for place, source in enumerate(survey.sources)}
    for source in survey.sources if examined else ():
        filters += [it.moved_to(source) for it in examined.get(os.path.realpath(source.path), ())]
    survey.skip({it.origin.file for it in filters})
    yield from survey.batches(options, on_progress, lambda it: filters.append(examine(it, model)))
    filters.sort(key=lambda it: order[it.origin.file])
    for each in filters:
        if each.found.is_narrow:
            low, high = each.found.wavenumbers[[0, -1]]
            survey.refuse(Failure(each.origin.file, f"{_NARROW}: {low:.0f}-{high:.0f} cm-1"))
    filters[:] = [it for it in filters if not it.found.is_narrow]  # Or it would pass for clean.


def with_samples(answers: pd.DataFrame, placed: pd.DataFrame) -> pd.DataFrame:
    """The rows of identifications.csv."""
    table = answers if len(answers) == len(placed) else answers.loc[placed.index]
    table.insert(2, "sample", placed["sample"])
    for place, name in enumerate(("counted", "duplicate_of"), table.columns.get_loc("method") + 1):
        table.insert(place, name, placed[name])
    table["counted"] &= ~is_bare(table)
    return table


def _refuse_narrow(table: pd.DataFrame, ranges: np.ndarray, survey: Survey) -> None:
    """One refusal for each file that has spectra with too narrow a range."""
    for spectrum, file, (low, high) in zip(table["id"], table["file"], ranges, strict=True):
        if not any(it.file == file and it.cause.startswith(_NARROW) for it in survey.refused[-1:]):
            which = "" if spectrum == file else f" in {spectrum}"
            survey.refuse(
                Failure(file, f"{_NARROW}{which}: {low:.0f}-{high:.0f} cm-1, less any gaps")
            )


def _range_notes(counts: Counter[tuple[int, int]], model: Model) -> list[str]:
    """One note for each set of classes that some of the spectra could not show."""
    by_classes: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for ends in counts:
        if unseen := tuple(model.matcher.unseen_classes(*ends)):
            by_classes.setdefault(unseen, []).append(ends)
    return [
        f"Classes that cannot be seen from {min(ranges)[0]} to {max(end for _, end in ranges)} "
        f"cm-1, the range of {sum(counts[ends] for ends in ranges):,} of the spectra: "
        f"{', '.join(unseen)}. Their counts may be too low."
        for unseen, ranges in by_classes.items()
    ]
