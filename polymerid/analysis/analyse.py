"""`polymerid.analyse`: a whole run, from the files to a results folder."""

from __future__ import annotations

import zipfile
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from polymerid.analysis.count import sheet_paths, write_results, written_files
from polymerid.analysis.identify import log_failure, updated_options
from polymerid.errors import InputError
from polymerid.identification.empty_filter import FilterSource
from polymerid.identification.loading import ModelSource, load_model
from polymerid.io import ReadOptions
from polymerid.io.listing import Paths
from polymerid.io.reader import OnFailure, OnProgress
from polymerid.maps.examined import read_examined
from polymerid.storage.files import atomic_path, locked
from polymerid.storage.outputs import make_room_in, refuse_inputs
from polymerid.survey import store
from polymerid.survey.arguments import to_store
from polymerid.survey.particles.finding import find_particles
from polymerid.survey.particles.inputs import Inputs, take_sheets
from polymerid.survey.results import Results, remember_corrections, results_of
from polymerid.survey.samples.levels import Levels, read_levels, sieve_folders
from polymerid.survey.samples.rows import read_rows
from polymerid.survey.samples.samples import assign_samples, groupable
from polymerid.survey.samples.sheets import Sheets
from polymerid.survey.settings import By, Counting, SizeClasses
from polymerid.survey.store_writer import StoreWriter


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
    on_failure: OnFailure = log_failure,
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
    out = Path(out).expanduser()
    options = updated_options(options, pixel_size=pixel_size, grid=grid)
    if out.is_file():
        raise InputError(f"{out} is a file. Name a folder for the results.")
    paths = paths if isinstance(paths, str | PathLike) else list(paths)
    levels = read_levels(folders)
    with ExitStack() as until_written:
        new_folders = [folder for folder in (out, *out.parents) if not folder.exists()]
        until_written.callback(_remove_empty, new_folders)
        with Inputs(paths, out, on_failure) as inputs:
            sheets = take_sheets(inputs, sheet_paths(samples))
            counting = _check_before_run(inputs, sheets, levels, out, by, size_classes)
            loaded = load_model(model, method, allow_steps=allow_steps, threshold=threshold)
            loaded = loaded.on_filter(filter, options)
            arguments = to_store(
                out, paths, filter, model, method, loaded.chosen_threshold, options
            )
            remember_corrections(out, loaded.materials)

            # Any fault within this block leaves the earlier results as they are.
            with atomic_path(out / store.FILE) as scratch, zipfile.ZipFile(scratch, "w") as archive:
                writer = StoreWriter(archive, loaded, out)
                particles, maps = find_particles(
                    inputs,
                    loaded,
                    options,
                    on_progress,
                    writer.add,
                    dict(map(read_examined, examined)),
                )
                assigned = assign_samples(particles, sheets, levels)
                run = writer.finish(particles, maps, assigned, arguments)
                del maps  # Their pixels are stored, and would stay in memory while all is drawn.
                until_written.enter_context(locked(out))  # Two runs must not mix their results.
                remember_corrections(out, loaded.materials)  # Some may have been made meanwhile.
                results = results_of(run, particles, assigned).counted(*counting)
                results = replace(results, corrections=results.corrections.remembered())
                results = results.with_notes(make_room_in(out, [out / store.FILE]))
        (out / store.SAMPLES_FILE).unlink(missing_ok=True)
        return write_results(results, figures) if write else results


def _check_before_run(
    inputs: Inputs,
    sheets: Sheets,
    levels: Sequence[str],
    out: Path,
    by: By,
    size_classes: SizeClasses,
) -> Counting:
    """Report a fault in the sheets, the output folder or the settings before the slow work."""
    files = [*map(str, sheets.paths), *(source.path for source in inputs.listing.sources)]
    refuse_inputs([out / store.FILE, *written_files(out)], files)
    rows = read_rows(sheets.sheets, sieve_folders(inputs.listing.folders, levels))
    return Counting().changed(by, size_classes, groupable(rows, levels, inputs.inventory().depth))


def _remove_empty(folders: list[Path]) -> None:
    """An empty folder that a failed run left among the spectra would pass for a clean sample."""
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()
