"""`polymerid convert`: any files to one table."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from polymerid.cli.reading import (
    AxisUnit,
    LabelColumn,
    LabelSheet,
    Paths,
    Reading,
    SampleColumn,
    Unit,
)


def command(
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The table to write: .csv, .csv.gz or .parquet.")],
    library: Annotated[
        bool,
        typer.Option(
            "--library",
            help="Take classes from folders, headings or a sheet too, and stop at any bad file.",
        ),
    ] = False,
    unit: Unit = None,
    axis_unit: AxisUnit = None,
    label_column: LabelColumn = None,
    sample_column: SampleColumn = None,
    label_sheet: LabelSheet = None,
) -> None:
    """Write spectra as one table of absorbance: id, then ascending wavenumbers."""
    from polymerid.io import ReadOptions, read_library, read_spectra, write_spectra
    from polymerid.io.output import TABLE_SUFFIXES, check_output

    check_output(out, [*paths, *([label_sheet] if label_sheet else [])], TABLE_SUFFIXES)
    options = ReadOptions(unit, axis_unit, label_column, sample_column, label_sheet)
    with Reading() as reading:
        if library or label_sheet:
            spectra = read_library(paths, options, on_progress=reading.advance, exclude=[out])
        else:
            spectra = read_spectra(
                paths,
                options,
                on_failure=reading.report,
                on_progress=reading.advance,
                exclude=[out],
            )
        write_spectra(spectra, out)
    low, high = spectra.wavenumbers[[0, -1]]
    count = "1 spectrum" if len(spectra) == 1 else f"{len(spectra):,} spectra"
    typer.echo(f"Wrote {out}: {count}, {len(spectra.wavenumbers):,} points, {low:g}-{high:g} cm-1")
    if spectra.origins is not None and (
        unsure := sum(origin.unit_basis == "unsure" for origin in spectra.origins)
    ):
        typer.echo(f"The unit of {unsure:,} is a guess: see `polymerid inspect`.", err=True)
    reading.finish()
