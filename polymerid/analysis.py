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
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.identification.answers import answer
from polymerid.identification.empty_filter import FilterSource
from polymerid.identification.loading import ModelSource, load_model
from polymerid.identification.model import Model
from polymerid.io import Failure, ReadOptions
from polymerid.io.frames import read_frame
from polymerid.io.listing import CORRECTIONS, RESULT_TABLES, Paths
from polymerid.io.reader import OnFailure, OnProgress
from polymerid.maps.examined import read_examined
from polymerid.spectra import Spectra
from polymerid.storage.files import atomic_path, locked, write_text
from polymerid.storage.outputs import make_room_in, refuse_inputs
from polymerid.survey import settings, store
from polymerid.survey.arguments import to_store
from polymerid.survey.counting.particles import join, with_places
from polymerid.survey.decisions.correction_file import read_correction_file
from polymerid.survey.particles.finding import find_particles
from polymerid.survey.particles.inputs import Inputs
from polymerid.survey.results import Results, read_results, results_of
from polymerid.survey.samples.backups import place_in_memory
from polymerid.survey.samples.levels import Levels, read_levels, sieve_folders
from polymerid.survey.samples.rows import read_rows
from polymerid.survey.samples.samples import assign_samples, groupable
from polymerid.survey.samples.sheets import take_sheets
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
    options = _with(options, pixel_size=pixel_size, grid=grid)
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
    with Inputs(spectra, on_failure=_warn) as inputs:
        sheets, loaded = take_sheets(inputs, None), load().on_filter(filter, options)
        particles, _ = find_particles(inputs, loaded, options)
    table = join(particles, assign_samples(particles, sheets, levels), loaded.materials).answers
    table.attrs["refused"] = list(map(str, inputs.refused))
    return table


def analyse(
    paths: Paths,
    out: str | Path,
    model: ModelSource = None,
    *,
    samples: Paths | None = None,
    folders: Levels = None,
    by: By = None,
    size_classes: SizeClasses = None,
    method: str | None = None,
    threshold: float | None = None,
    filter: FilterSource | None = None,
    allow_steps: Collection[str] = (),
    pixel_size: float | None = None,
    grid: str | None = None,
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
    out, options = Path(out).expanduser(), _with(options, pixel_size=pixel_size, grid=grid)
    if out.is_file():
        raise InputError(f"{out} is a file. Name a folder for the results.")
    paths = paths if isinstance(paths, str | PathLike) else list(paths)
    reading = {"paths": paths, "samples": samples, "filter": filter, "options": options}
    levels = read_levels(folders)
    with ExitStack() as until_written:
        new_folders = [folder for folder in (out, *out.parents) if not folder.exists()]
        until_written.callback(_remove_empty, new_folders)
        with Inputs(paths, out, on_failure) as inputs:
            # A fault in the sheet or the settings is told before the slow work.
            sheets = take_sheets(inputs, _sheet_paths(samples))
            files = [*map(str, sheets.paths), *(source.path for source in inputs.listing.sources)]
            refuse_inputs([out / store.FILE, *_written(out)], files)
            sheet = read_rows(sheets.sheets, sieve_folders(inputs.listing.folders, levels))
            columns = groupable(sheet, levels, inputs.inventory().depth)
            counting = Counting.of(by, size_classes, columns)
            loaded = load_model(model, method, allow_steps=allow_steps, threshold=threshold)
            loaded = loaded.on_filter(filter, options)
            naming = {"model": model, "method": method, "threshold": loaded.chosen_threshold}
            remember_corrections(out, loaded.materials)
            with atomic_path(out / store.FILE) as scratch, zipfile.ZipFile(scratch, "w") as archive:
                writer = store.StoreWriter(archive, loaded, out)
                done = dict(map(read_examined, examined))
                particles, maps = find_particles(
                    inputs, loaded, options, on_progress, writer.add, done
                )
                assigned = assign_samples(particles, sheets, levels)
                run = writer.finish(particles, maps, assigned, to_store(out, reading | naming))
                del maps  # Their pixels are stored, and would stay in memory while all is drawn.
                until_written.enter_context(locked(out))  # Two runs must not mix their results.
                remember_corrections(out, loaded.materials)  # Those made during this run.
                results = results_of(run, particles, assigned).counted(*counting)
                # A misspelt id is refused while the earlier results still stand.
                results = replace(results, corrections=results.corrections.remembered())
                kept = make_room_in(out, [out / store.FILE])
        (out / store.SAMPLES_FILE).unlink(missing_ok=True)
        results = replace(results, on_files=tuple(kept))
        return _write(results, figures) if write else results


def count(
    folder: str | Path,
    *,
    samples: Paths | None = None,
    folders: Levels = None,
    by: By = None,
    size_classes: SizeClasses = None,
    missing: Missing | None = None,
    figures: bool = True,
) -> Results:
    """Write a results folder's tables, figures and report again. No spectrum is read.

    It applies the folder's corrections.csv, and reads the sample sheet again if it has changed.

    Args:
        samples: As for `analyse`. By default, as the folder was last counted.
        folders: Likewise.
        by: Likewise.
        size_classes: Likewise.
        missing: "restore" or "forget" the saved corrections that corrections.csv has lost.
        figures: As for `analyse`.
    """
    if missing not in (None, *get_args(Missing)):
        raise InputError(f"missing must be 'restore' or 'forget', not {missing!r}.")
    folder = Path(folder).expanduser()
    store.require(folder)
    with locked(folder):
        results = read_results(folder, _sheet_paths(samples), folders)
        refuse_inputs(_written(folder), results.survey.samples.sheets.paths)
        counting = Counting.read(folder, results.groupable, by, size_classes)
        corrections = results.corrections.remembered()
        if missing:
            corrections = corrections.with_missing(restored=missing == "restore")
        return _write(replace(results, corrections=corrections, counting=counting), figures)


def remember_corrections(folder: Path, materials: Mapping[str, str] = MappingProxyType({})) -> None:
    """Tie new corrections to the spectra that the analyst saw, before a run replaces those.

    `materials` are the classes of that run's model, which a correction may name too.
    """
    if not (folder / CORRECTIONS).exists():
        return
    try:
        seen = results_of(*store.read_run(folder)).corrections
    except InputError:  # There is no earlier run to be read, or the fault is told just below.
        read_correction_file(folder / CORRECTIONS)
        return
    replace(seen, materials={**materials, **seen.materials}, is_replaced=True).remembered()


def _sheet_paths(samples: Paths | None) -> list[Path] | None:
    """None leaves the choice to the folder."""
    paths = [samples] if isinstance(samples, str | PathLike) else samples or ()
    return [Path(path).expanduser() for path in paths] or None


def _written(folder: Path) -> list[Path]:
    tables = (f"{name}.csv" for name in RESULT_TABLES)
    return [folder / name for name in (settings.FILE, REPORT, METHODS, *tables)]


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
    return replace(results, on_files=(*moved, *results.on_files)) if moved else results


@one_blas_thread()
def _identify_in_memory(spectra: Spectra, model: Model) -> pd.DataFrame:
    starts = range(0, max(len(spectra), 1), _ROWS_AT_ONCE)
    parts = (spectra[start : start + _ROWS_AT_ONCE] for start in starts)
    with ThreadPoolExecutor(1) as pool:
        placed = pool.submit(place_in_memory, spectra)  # Copies are sought beside the matching.
        table = pd.concat([answers.table for answers in answer(parts, model)], ignore_index=True)
        return with_places(table, placed.result())


def _with(options: ReadOptions | None, **given: Any) -> ReadOptions | None:
    given = {name: value for name, value in given.items() if value is not None}
    return replace(options or ReadOptions(), **given) if given else options


def _remove_empty(folders: list[Path]) -> None:
    """An empty folder that a failed run left among the spectra would pass for a clean sample."""
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()
