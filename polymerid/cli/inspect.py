"""`polymerid inspect`: what was read, and how it was understood."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from polymerid.cli.reading import AxisUnit, Grid, LabelColumn, Paths, Reading, Unit, printable


def command(
    paths: Paths,
    plot: Annotated[
        Path | None,
        typer.Option(help="Draw the first 12 files' spectra in this .png, .pdf or .svg file."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Also write a CSV table with one row for each spectrum.")
    ] = None,
    unit: Unit = None,
    axis_unit: AxisUnit = None,
    grid: Grid = None,
    label_column: LabelColumn = None,
) -> None:
    """Say what each file holds, how it was understood, and what is wrong with its spectra."""
    from polymerid.io import ReadOptions
    from polymerid.io.listing import Listing
    from polymerid.io.reader import Reader
    from polymerid.reports.inspection import PLOT, ROWS, Inspection
    from polymerid.storage.outputs import check_output

    # Neither kind is ever read as spectra, so one that lies in a folder is not an input.
    for path, kind in ((plot, PLOT), (out, ROWS)):
        if path:
            check_output(path, kind, [file for file in paths if file.is_file()])
    inspection = Inspection(keep_rows=out is not None)
    options = ReadOptions(unit, axis_unit, label_column, grid=grid)
    with Reading() as reading, Listing(paths, [out] if out else []) as listing:
        # With --grid, the user asks how the files will be counted.
        reader = Reader(listing, options, reading.report, reading.advance, to_count=bool(grid))
        for summary in inspection.summarise(reader.batches()):
            lines = [f"  {name:<9}{printable(text)}" for name, text in summary.describe().items()]
            typer.echo("\n".join([printable(summary.file), *lines]))
    if out and inspection.shown:
        from polymerid.reports.inspection_output import write_rows

        write_rows(inspection, out)
        typer.echo(f"Wrote {printable(out)}")
    if plot and inspection.shown:
        from polymerid.reports.inspection_output import write_plot

        write_plot(inspection, plot)
        typer.echo(
            f"Drew {len(inspection.shown)} of {inspection.files:,} files in {printable(plot)}"
        )
    reading.finish()
