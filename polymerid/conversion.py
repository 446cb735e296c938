"""A survey's files as one table, which `identify` counts as it would the files."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.duplicates import copied_from
from polymerid.identification.model import Model
from polymerid.io import ReadOptions, read_spectra
from polymerid.io.listing import Paths
from polymerid.io.names import notes_naming
from polymerid.io.reader import OnFailure, OnProgress, combine
from polymerid.maps.analysed import AnalysedMap
from polymerid.spectra import Spectra
from polymerid.survey.particles.finding import single_spectra
from polymerid.survey.particles.inputs import Inputs, take_sheets
from polymerid.survey.samples.layout import place_scans
from polymerid.survey.samples.rows import SheetRows, read_rows
from polymerid.survey.samples.sample import SamplesError


def read_survey(
    paths: Paths,
    options: ReadOptions,
    out: Path,
    on_failure: OnFailure,
    on_progress: OnProgress,
    model: Model | None = None,
) -> tuple[Spectra, dict[str, list[str]], list[str]]:
    """The spectra, the columns that keep their samples and blanks, and notes on what cannot be.

    With a `model`, a map gives its particles' mean spectra in place of its pixels.
    """
    notes, maps = [], list[AnalysedMap]()
    with Inputs(paths, on_failure=on_failure, exclude=[out]) as inputs:
        try:
            sheet = read_rows(take_sheets(inputs, None).sheets)
        except SamplesError as error:
            notes.append(f"Samples go by folders and names alone. {error}")
            sheet = SheetRows()
            take_sheets(inputs, [])
        parts = inputs.batches(options, on_progress)
        if model:
            parts = single_spectra(inputs, model, maps, options, on_progress)
        spectra = combine(chain(parts, map(AnalysedMap.spectra, maps)))
        layout = place_scans(inputs.scans(maps), inputs.inventory(), sheet)
    if not len(spectra):
        raise InputError("No particle was found on the maps, so there is no table to write.")
    rows = [1] * (len(layout.scans) - len(maps)) + [len(each.ids) for each in maps]
    names = np.repeat(layout.scans["sample"].to_numpy(object), rows).tolist()
    if len(names) < len(spectra):  # The pixels of a map that was not read to its end.
        spectra = spectra[layout.scans.index.to_numpy()]
    with_rows = set(names)
    fractions = [(part, sample) for sample in layout.samples for part in sample.fractions]
    empty = [part.name for part, _ in fractions if part.is_counted and part.name not in with_rows]
    note = (
        "With no spectra, these have no row: {}. "
        "To count them as 0, list them in a sheet for `identify --samples`."
    )
    notes += notes_naming({note: empty})
    if with_rows == {inputs.top} and not any(origin.blank for origin in spectra.origin_list):
        return spectra, {}, notes
    blanks = {part.name for part, sample in fractions if sample.blank}
    columns = {"sample": names, "blank": ["yes" if name in blanks else "no" for name in names]}
    if spectra.groups is not None:
        is_told = (spectra.groups == spectra.ids) | (spectra.groups == names)
        own = np.where(is_told, "", spectra.groups)
        columns |= {"specimen": own.tolist()} if own.any() else {}
    return replace(spectra, groups=None), columns, notes


def check_nothing_lost(earlier: Path, spectra: Spectra) -> None:
    """A table among the inputs may be replaced only by one that holds all that it does."""
    old = read_spectra(earlier)
    labels = set() if spectra.labels is None else set(spectra.labels)
    has_labels = old.labels is None or labels >= set(old.labels)
    if not (has_labels and copied_from(old, spectra).all()):
        raise InputError(
            f"{earlier} is an input, with spectra or classes that the other files lack, and would "
            "be overwritten. Choose another name."
        )
