"""Identifying the spectra of a run as they stream past, and the particles on its maps."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType

import numpy as np
import pandas as pd

from polymerid.identification.answers import Answers, answer
from polymerid.identification.model import Model
from polymerid.identification.visibility import unseen_classes
from polymerid.io import Failure, ReadOptions
from polymerid.io.checksums import CHECKSUMS, checksums
from polymerid.io.reader import OnProgress
from polymerid.maps.analysed import AnalysedMap
from polymerid.maps.copies import map_measurements
from polymerid.maps.examined import examine
from polymerid.maps.tables import map_row, notes_on_maps, particle_table
from polymerid.spectra import Spectra
from polymerid.survey.particles.inputs import Inputs
from polymerid.survey.particles.table import ABSORBANCE_CHECKSUMS, Particles
from polymerid.threads import one_blas_thread

_SIMULATED_NOTE = (
    "The model was trained on simulated spectra, made from a table of bands. It is less accurate "
    "than the default model: confirm its answers before you report them."
)
_NARROW = "too little of the library's range was measured"
_POSITION = ["pixel_x", "pixel_y"]
_RANGE_STEP = 50  # cm-1. Ranges are rounded to this, since judging one takes a while.
_USUAL_RANGE = (700, 3200)  # Every class has its telling bands within this.


@one_blas_thread()
def find_particles(
    inputs: Inputs,
    model: Model,
    options: ReadOptions | None = None,
    on_progress: OnProgress | None = None,
    keep: Callable[[Answers], object] = lambda answers: None,
    examined: Mapping[str, list[AnalysedMap]] = MappingProxyType({}),
) -> tuple[Particles, list[AnalysedMap]]:
    """Identify every spectrum and mapped particle. Only `keep` sees their values, in batches.

    `examined` has the maps of any files that need no reading again, by the files' real paths.
    """
    maps, tables, keys = list[AnalysedMap](), list[pd.DataFrame](), list[np.ndarray]()
    short_ranges = Counter[tuple[int, int]]()

    def record(answers: Answers) -> None:
        keep(answers)
        tables.append(answers.table)
        short_ranges.update(_short_ranges(answers))

    singles = single_spectra(inputs, model, maps, options, on_progress, examined)
    for answers in answer(_with_keys_noted(singles, keys), model):
        record(answers)
        _refuse_narrow(answers, inputs)
    # A map has had its own filter taken off.
    means = _with_keys_noted(map(AnalysedMap.spectra, maps), keys)
    for answers in answer(means, replace(model, empty_filter=None)):
        record(answers)

    copies = map_measurements(maps)
    scans = inputs.scans(maps, copies)
    # Empty filters give tables with no rows, whose types must not count.
    table = pd.concat([part for part in tables if len(part)] or tables, ignore_index=True)
    on_maps = pd.DataFrame()
    if maps:
        on_maps = pd.concat(map(particle_table, maps)).assign(measurement=copies.particles)
        on_maps.index = table.index[len(table) - len(on_maps) :]
        table.loc[on_maps.index, _POSITION] = on_maps[_POSITION]
    notes = [_SIMULATED_NOTE] if model.is_simulated else []
    particles = Particles(
        table,
        pd.DataFrame(np.vstack(keys), columns=[*CHECKSUMS, *ABSORBANCE_CHECKSUMS]),
        on_maps.drop(columns=_POSITION, errors="ignore"),
        pd.DataFrame(map(map_row, maps)),
        scans,
        inputs.inventory(),
        notes + _notes_on_ranges(short_ranges, model) + notes_on_maps(maps),
    )
    return particles, maps


def single_spectra(
    inputs: Inputs,
    model: Model,
    maps: list[AnalysedMap],
    options: ReadOptions | None = None,
    on_progress: OnProgress | None = None,
    examined: Mapping[str, list[AnalysedMap]] = MappingProxyType({}),
) -> Iterator[Spectra]:
    """The spectra that are in no map. Each map is examined, and added to `maps`."""
    sources = inputs.listing.sources
    if examined:
        for source in sources:
            done = examined.get(os.path.realpath(source.path), ())
            maps += [analysed.moved_to(source) for analysed in done]
    inputs.listing.done = {analysed.origin.file for analysed in maps}
    yield from inputs.batches(options, on_progress, lambda cube: maps.append(examine(cube, model)))
    order = {source.file: place for place, source in enumerate(sources)}
    maps.sort(key=lambda analysed: order[analysed.origin.file])
    # No particle is found on a map whose range is too narrow, so it would pass for clean.
    for analysed in maps:
        if analysed.found.is_narrow:
            low, high = analysed.found.wavenumbers[[0, -1]]
            inputs.refuse(Failure(analysed.origin.file, f"{_NARROW}: {low:.0f}-{high:.0f} cm-1"))
    maps[:] = [analysed for analysed in maps if not analysed.found.is_narrow]


def _with_keys_noted(parts: Iterable[Spectra], keys: list[np.ndarray]) -> Iterator[Spectra]:
    """Add each part's checksums to `keys`, before a model or filter has changed its values."""
    for part in parts:
        of_absorbance = checksums(part.wavenumbers, part.absorbance)
        stored = [origin.checksums for origin in part.origin_list]
        has_stored = stored and all(stored)  # A particle's mean spectrum is stored nowhere.
        keys.append(np.hstack([stored if has_stored else of_absorbance, of_absorbance]))
        yield part


def _is_narrow(answers: Answers) -> np.ndarray:
    return answers.table["flags"].str.contains("narrow_range").to_numpy()


def _refuse_narrow(answers: Answers, inputs: Inputs) -> None:
    """One refusal for each file that has spectra with too narrow a range."""
    for row in np.flatnonzero(_is_narrow(answers)):
        spectrum, file = answers.table["id"].iat[row], answers.table["file"].iat[row]
        if any(last.file == file and _NARROW in last.cause for last in inputs.refused[-1:]):
            continue
        which = "" if spectrum == file else f" in {spectrum}"
        low, high = answers.ranges[row]
        inputs.refuse(Failure(file, f"{_NARROW}{which}: {low:.0f}-{high:.0f} cm-1, less any gaps"))


def _short_ranges(answers: Answers) -> list[tuple[int, int]]:
    ends = (answers.ranges[~_is_narrow(answers)] / _RANGE_STEP).round() * _RANGE_STEP
    is_short = (ends[:, 0] > _USUAL_RANGE[0]) | (ends[:, 1] < _USUAL_RANGE[1])
    return list(map(tuple, ends[is_short].astype(int).tolist()))


def _notes_on_ranges(counts: Counter[tuple[int, int]], model: Model) -> list[str]:
    """One note for each set of classes that some of the spectra could not show."""
    by_classes: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for ends in counts:
        if unseen := tuple(unseen_classes(model.classifier, *ends)):
            by_classes.setdefault(unseen, []).append(ends)
    return [
        f"Classes that cannot be seen from {min(ranges)[0]} to {max(end for _, end in ranges)} "
        f"cm-1, the range of {sum(counts[ends] for ends in ranges):,} of the spectra: "
        f"{', '.join(unseen)}. Their counts may be too low."
        for unseen, ranges in by_classes.items()
    ]
