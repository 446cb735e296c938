"""`polymerid convert`: any files to one table."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from polymerid.cli.reading import (
    AxisUnit,
    Grid,
    LabelColumn,
    LabelSheet,
    Paths,
    PixelSize,
    Reading,
    SampleColumn,
    Unit,
    printable,
)


def command(
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The table to write: .csv, .csv.gz or .parquet.")],
    library: Annotated[
        bool,
        typer.Option(
            "--library",
            help="Also take classes from folders, headings or a sheet, and stop at any bad file.",
        ),
    ] = False,
    particles: Annotated[
        bool,
        typer.Option(
            "--particles", help="Write each particle's mean spectrum in place of a map's pixels."
        ),
    ] = False,
    model: Annotated[
        str | None, typer.Option(help="With --particles, the model that is used to find them.")
    ] = None,
    unit: Unit = None,
    axis_unit: AxisUnit = None,
    pixel_size: PixelSize = None,
    grid: Grid = None,
    label_column: LabelColumn = None,
    sample_column: SampleColumn = None,
    label_sheet: LabelSheet = None,
) -> None:
    """Write spectra as one table of absorbance: id, then ascending wavenumbers."""
    from polymerid.cli.modelling import show_progress_notes
    from polymerid.conversion import check_nothing_lost, read_survey
    from polymerid.errors import InputError
    from polymerid.identification.loading import load_model
    from polymerid.io import ReadOptions, read_library, write_spectra
    from polymerid.io.writing import TABLE
    from polymerid.storage.outputs import check_output, first_input

    check_output(out, TABLE, [*filter(Path.is_file, paths), label_sheet])
    options = ReadOptions(
        unit, axis_unit, label_column, sample_column, label_sheet, pixel_size, grid
    )
    if particles and (library or label_sheet):
        raise InputError("--particles cannot be used with --library or --label-sheet.")
    finder = None
    if particles:
        show_progress_notes()
        finder = load_model(model)
    columns, notes = None, list[str]()
    with Reading() as reading:
        if library or label_sheet:
            spectra = read_library(paths, options, on_progress=reading.advance, exclude=[out])
        else:
            spectra, columns, notes = read_survey(
                paths, options, out, reading.report, reading.advance, finder
            )
        if first_input([out], paths) and out.stat().st_size:
            check_nothing_lost(out, spectra)
        write_spectra(spectra, out, columns)
    low, high = spectra.wavenumbers[[0, -1]]
    count = "1 spectrum" if len(spectra) == 1 else f"{len(spectra):,} spectra"
    points = f"{len(spectra.wavenumbers):,} points, {low:g}-{high:g} cm-1"
    typer.echo(f"Wrote {printable(out)}: {count}, {points}")
    if unsure := sum(origin.unit_basis == "unsure" for origin in spectra.origin_list):
        typer.echo(
            f"The unit is in doubt for {unsure:,} of them: see `polymerid inspect`.", err=True
        )
    for note in notes:
        typer.echo(f"Note: {printable(note)}", err=True)
    reading.finish()
