"""`polymerid.identify`: the model's answer for each spectrum, as a table. It writes no file."""

from __future__ import annotations

import logging
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.identification.answers import answer
from polymerid.identification.empty_filter import FilterSource
from polymerid.identification.loading import ModelSource, load_model
from polymerid.identification.model import Model
from polymerid.io import Failure, ReadOptions
from polymerid.io.frames import read_frame
from polymerid.io.listing import Paths
from polymerid.spectra import Spectra
from polymerid.survey.counting.particles import join, with_places
from polymerid.survey.particles.finding import find_particles
from polymerid.survey.particles.inputs import Inputs, take_sheets
from polymerid.survey.particles.scans import ScanRecorder
from polymerid.survey.particles.table import Inventory
from polymerid.survey.samples.backups import count_once
from polymerid.survey.samples.levels import Levels, read_levels
from polymerid.survey.samples.placement import Placement
from polymerid.survey.samples.samples import assign_samples
from polymerid.survey.samples.tree import FolderTree
from polymerid.threads import one_blas_thread

_ROWS_AT_ONCE = 5000

_log = logging.getLogger(__name__)


def identify(
    spectra: Spectra | pd.DataFrame | Paths,
    model: ModelSource = None,
    *,
    folders: Levels = None,
    method: str | None = None,
    threshold: float | None = None,
    filter: FilterSource | None = None,
    allow_steps: Collection[str] = (),
    pixel_size: float | None = None,
    grid: str | None = None,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """Name the polymer of each spectrum: one row each, with the columns of identifications.csv.

    A map's file gives a row for each particle on it. The rows whose `counted` is true are the
    particles. The others are copies, the bare filter, or pixels that were given as `Spectra`.

    Args:
        spectra: Files, folders or zips, `Spectra`, or a DataFrame. A file that cannot be read is
            logged as a warning and listed in the table's `attrs["refused"]`.
        model: A `Model`, its file, or "simulated". By default the default model.
        folders: What each level of the files' folders is, as in "date/sample/fraction".
        method: "correlation" for a plain search of the model's references.
        threshold: The least confidence for a name. By default, the model's.
        filter: Spectra of the empty filter, in any of the forms of `spectra`. It is taken off.
        allow_steps: The import paths of steps that the model may run.
        pixel_size: The distance between the pixels of maps in µm. By default, what each file says.
        grid: The columns and rows of maps whose files give no shape, as "14x10", or "none".
        options: How to read the files, where they do not say.
    """
    options = updated_options(options, pixel_size=pixel_size, grid=grid)
    load = partial(load_model, model, method, allow_steps=allow_steps, threshold=threshold)
    if getattr(spectra, "dtype", np.dtype(object)).kind in "iuf":
        raise InputError(
            "Numbers alone are not spectra. Give a DataFrame with the wavenumbers as its column "
            "names, or polymerid.Spectra(wavenumbers, absorbance, ids)."
        )
    if isinstance(spectra, pd.DataFrame):
        spectra = read_frame(spectra, options)
    if isinstance(spectra, Spectra):
        return _identify_in_memory(spectra, load().on_filter(filter, options))
    levels = read_levels(folders)
    with Inputs(spectra, on_failure=log_failure) as inputs:
        sheets, loaded = take_sheets(inputs, None), load().on_filter(filter, options)
        particles, _ = find_particles(inputs, loaded, options)
    table = join(particles, assign_samples(particles, sheets, levels), loaded.materials).answers
    table.attrs["refused"] = list(map(str, inputs.refused))
    return table


def log_failure(failure: Failure) -> None:
    _log.warning("Cannot use %s", failure)


def updated_options(options: ReadOptions | None, **given: Any) -> ReadOptions | None:
    """The options, with each of the given values that is not None."""
    given = {name: value for name, value in given.items() if value is not None}
    return replace(options or ReadOptions(), **given) if given else options


@one_blas_thread()
def _identify_in_memory(spectra: Spectra, model: Model) -> pd.DataFrame:
    starts = range(0, max(len(spectra), 1), _ROWS_AT_ONCE)
    parts = (spectra[start : start + _ROWS_AT_ONCE] for start in starts)
    table = pd.concat([answers.table for answers in answer(parts, model)], ignore_index=True)

    recorder = ScanRecorder()
    recorder.add(spectra)
    scans = recorder.scans()
    no_files = Inventory("", "", [], [], [], {}, [])
    places, _ = count_once(scans, Placement(FolderTree(no_files, scans["file"].unique())))
    return with_places(table, places)
