"""From a laboratory's files to answers, counts and a report."""

from __future__ import annotations

import logging
import zipfile
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Literal, get_args

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.files import atomic_path, locked, write_text
from polymerid.identification.answers import answer
from polymerid.identification.empty_filter import FilterSource
from polymerid.identification.loading import ModelSource, load_model
from polymerid.identification.model import Model
from polymerid.io import Failure, ReadOptions
from polymerid.io.frames import read_frame
from polymerid.io.listing import CORRECTIONS, RESULT_TABLES, Paths
from polymerid.io.reader import OnFailure, OnProgress
from polymerid.outputs import make_room_in, refuse_inputs
from polymerid.spectra import Spectra
from polymerid.survey import settings, store
from polymerid.survey.arguments import to_store
from polymerid.survey.correction_file import read_correction_file
from polymerid.survey.corrections import Corrections
from polymerid.survey.inventory import Survey, place_in_memory
from polymerid.survey.particles.examined import read_examined
from polymerid.survey.results import Results, open_results, read_store
from polymerid.survey.run import identify_survey, with_samples
from polymerid.survey.settings import By, Counting, SizeClasses
from polymerid.threads import one_blas_thread

Missing = Literal["restore", "forget"]

REPORT, METHODS = "report.html", "methods.txt"
_ROWS_AT_ONCE = 5000

_log = logging.getLogger(__name__)


def _warn(failure: Failure) -> None:
    _log.warning("Cannot use %s", failure)


def identify(
    spectra: Spectra | pd.DataFrame | Paths,
    model: ModelSource = None,
    *,
    method: str | None = None,
    threshold: float | None = None,
    filter: FilterSource | None = None,
    allow_steps: Collection[str] = (),
    pixel_size: float | None = None,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """Name the polymer of each spectrum: one row each, with the columns of identifications.csv.

    A map's file gives a row for each particle on it. The rows whose `counted` is true are the
    particles. The others are copies, the bare filter, or pixels that were given as `Spectra`.

    Args:
        spectra: Files, folders or zips, `Spectra`, or a DataFrame. A file that cannot be read is
            logged as a warning and listed in the table's `attrs["refused"]`.
        model: A `Model`, its file, or "simulated". By default the default model.
        method: "correlation" for a plain search of the model's references.
        threshold: The least confidence for a name. By default, the model's.
        filter: Spectra of the empty filter, in any of the forms of `spectra`. It is taken off.
        allow_steps: The import paths of steps that the model may run.
        pixel_size: The distance between the pixels of maps in µm. By default, what each file says.
        options: How to read the files, where they do not say.
    """
    options = _with_pixel_size(options, pixel_size)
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
    with Survey(spectra, on_failure=_warn) as survey:
        findings = identify_survey(survey, load().on_filter(filter, options), options)
    table = findings.identifications.reset_index(drop=True)
    table.attrs["refused"] = list(map(str, findings.refused))
    return table


def analyse(
    paths: Paths,
    out: str | Path,
    model: ModelSource = None,
    *,
    samples: Paths | None = None,
    by: By = None,
    size_classes: SizeClasses = None,
    method: str | None = None,
    threshold: float | None = None,
    filter: FilterSource | None = None,
    allow_steps: Collection[str] = (),
    pixel_size: float | None = None,
    options: ReadOptions | None = None,
    on_failure: OnFailure = _warn,
    on_progress: OnProgress | None = None,
    examined: Sequence[str | Path] = (),
    figures: bool = True,
    write: bool = True,
) -> Results:
    """Identify every spectrum, count the particles, and write the results into the folder `out`.

    Args:
        samples: The sample sheet, if it is not the folder's samples.csv. Or a list of sheets.
        by: The columns or folder levels by which to group, as in ["station", "folder1"].
        size_classes: The lengths between the size classes, in µm.
        on_failure: Called for each file that cannot be used.
        on_progress: Called with the number of files done, of all files, and of spectra read.
        examined: Files from `examine_file`, whose maps are then not read again.
        figures: If false, nothing is drawn, and an earlier run's figures are withdrawn.
        write: If false, only results.polymerid is written, and `count` writes the rest.

    The other arguments are those of `identify`.
    """
    out, options = Path(out).expanduser(), _with_pixel_size(options, pixel_size)
    if out.is_file():
        raise InputError(f"{out} is a file. Name a folder for the results.")
    paths = paths if isinstance(paths, str | PathLike) else list(paths)
    reading = {"paths": paths, "samples": samples, "filter": filter, "options": options}
    with ExitStack() as until_written:
        until_written.callback(_remove_empty, [it for it in (out, *out.parents) if not it.exists()])
        with Survey(paths, samples, out, on_failure) as survey:
            refuse_inputs([out / store.FILE, *_written(out)], survey.inputs)
            counting = Counting.of(by, size_classes, survey.groupable)
            loaded = load_model(model, method, allow_steps=allow_steps, threshold=threshold)
            loaded = loaded.on_filter(filter, options)
            naming = {"model": model, "method": method, "threshold": loaded.chosen_threshold}
            remember_corrections(out, loaded.materials)
            with atomic_path(out / store.FILE) as scratch, zipfile.ZipFile(scratch, "w") as archive:
                writer = store.StoreWriter(archive, loaded)
                done = dict(map(read_examined, examined))
                findings = identify_survey(survey, loaded, options, on_progress, writer.add, done)
                finder = writer.finish(findings, to_store(out, reading | naming))
                del findings
                until_written.enter_context(locked(out))  # Two runs must not mix their results.
                remember_corrections(out, loaded.materials)  # Those made during this run.
                # A misspelt id is refused while the earlier results still stand.
                Corrections.read(out, finder, loaded.materials).remembered()
                moved = make_room_in(out, [out / store.FILE])
        results = read_store(out).counted(*counting)
        results = replace(results, run_notes=moved + results.run_notes)
        return _write(results, figures) if write else results


def count(
    folder: str | Path,
    *,
    by: By = None,
    size_classes: SizeClasses = None,
    missing: Missing | None = None,
    figures: bool = True,
) -> Results:
    """Write a results folder's tables, figures and report again, with its corrections.csv.

    Args:
        by: As for `analyse`. By default, as the folder was last counted.
        size_classes: Likewise.
        missing: "restore" or "forget" the saved corrections that corrections.csv has lost.
        figures: As for `analyse`.
    """
    if missing not in (None, *get_args(Missing)):
        raise InputError(f"missing must be 'restore' or 'forget', not {missing!r}.")
    store.require(folder := Path(folder).expanduser())
    with locked(folder):
        is_set = by is not None and size_classes is not None
        results = (read_store if is_set else open_results)(folder).counted(by, size_classes)
        corrections = results.corrections.remembered()
        if missing:
            corrections = corrections.with_missing(restored=missing == "restore")
        return _write(replace(results, corrections=corrections), figures)


def remember_corrections(folder: Path, materials: Mapping[str, str] = MappingProxyType({})) -> None:
    """Tie new corrections to the spectra that the analyst saw, before a run replaces those.

    `materials` are the classes of that run's model, which a correction may name too.
    """
    if not (folder / CORRECTIONS).exists():
        return
    try:
        seen = read_store(folder).corrections
    except InputError:  # There is no earlier run to be read, or the fault is told just below.
        read_correction_file(folder / CORRECTIONS)
        return
    replace(seen, materials={**materials, **seen.materials}, is_replaced=True).remembered()


def _written(folder: Path) -> list[Path]:
    tables = (f"{it}.csv" for it in RESULT_TABLES)
    return [folder / it for it in (settings.FILE, REPORT, METHODS, *tables)]


def _write(results: Results, figures: bool) -> Results:
    from polymerid.reports.survey.figures import write_figures
    from polymerid.reports.survey.methods import methods
    from polymerid.reports.survey.page import write_report

    folder = results.folder
    moved = make_room_in(folder, _written(folder))
    results.write_tables()
    write_text(methods(results).text, folder / METHODS)
    write_report(results, folder / REPORT)
    moved += write_figures(results, figures)
    return replace(results, run_notes=moved + results.run_notes) if moved else results


@one_blas_thread()
def _identify_in_memory(spectra: Spectra, model: Model) -> pd.DataFrame:
    starts = range(0, max(len(spectra), 1), _ROWS_AT_ONCE)
    parts = (spectra[start : start + _ROWS_AT_ONCE] for start in starts)
    with ThreadPoolExecutor(1) as pool:
        placed = pool.submit(place_in_memory, spectra)  # Copies are sought beside the matching.
        table = pd.concat([answers.table for answers in answer(parts, model)], ignore_index=True)
        return with_samples(table, placed.result())


def _with_pixel_size(options: ReadOptions | None, pixel_size: float | None) -> ReadOptions | None:
    return (
        options if pixel_size is None else replace(options or ReadOptions(), pixel_size=pixel_size)
    )


def _remove_empty(folders: list[Path]) -> None:
    """An empty folder that a failed run left among the spectra would pass for a clean sample."""
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()
