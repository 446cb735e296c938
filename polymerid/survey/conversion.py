"""A survey's files as one table, which `identify` counts as it would the files."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.duplicates import copied_from
from polymerid.identification.model import Model
from polymerid.io import ReadOptions, read_spectra
from polymerid.io.listing import Paths
from polymerid.io.names import some_of
from polymerid.io.reader import OnFailure, OnProgress, combine
from polymerid.spectra import Spectra
from polymerid.survey.inventory import Survey
from polymerid.survey.particles.maps import AnalysedMap, particle_rows
from polymerid.survey.run import single_spectra
from polymerid.survey.sample_sheet import SampleSheet, SheetFaultError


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
    notes, filters = [], list[AnalysedMap]()
    with ExitStack() as stack:
        try:
            survey = stack.enter_context(Survey(paths, None, on_failure=on_failure, exclude=[out]))
        except SheetFaultError as error:
            notes.append(f"Samples go by folders and names alone. {error}")
            survey = Survey(paths, SampleSheet(), on_failure=on_failure, exclude=[out])
            stack.enter_context(survey)
        parts = survey.batches(options, on_progress)
        if model:
            parts = single_spectra(survey, model, filters, options, on_progress)
        spectra = combine(chain(parts, map(AnalysedMap.spectra, filters)))
        inventory = survey.inventory(filters)
    if not len(spectra):
        raise InputError("No particle was found on the maps, so there is no table to write.")
    samples = inventory.spectra["sample"].tolist()
    if filters:
        samples += particle_rows(filters, inventory.maps)["sample"].tolist()
    elif len(samples) < len(spectra):
        spectra = spectra[inventory.spectra.index.to_numpy()]
    with_rows = set(samples)
    if clean := [it.name for it in inventory.samples if it.name not in with_rows]:
        notes.append(
            f"With no spectra, these have no row: {some_of(clean)}. "
            "To count them as 0, list them in a sheet for `identify --samples`."
        )
    if with_rows == {survey.top} and not any(origin.blank for origin in spectra.origin_list):
        return spectra, {}, notes
    blanks = {sample.name for sample in inventory.samples if sample.blank}
    columns = {"sample": samples, "blank": ["yes" if it in blanks else "no" for it in samples]}
    if spectra.groups is not None:
        own = np.where(
            (spectra.groups == spectra.ids) | (spectra.groups == samples), "", spectra.groups
        )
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
