"""What the commands that count particles share: their options, and a summary that fits a screen."""

from __future__ import annotations

import shutil
import textwrap
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer
from typer.core import TyperCommand

from polymerid.cli.modelling import cell_text
from polymerid.cli.reading import printable
from polymerid.reports.wording import rounded
from polymerid.survey.counting.groups import group_names
from polymerid.survey.results import Results

SCREEN_LINES = 23
_NARROWEST, _WIDEST = 80, 100
_MOST_NOTES, _MOST_REFUSED = 3, 2
_PANEL = "Counting"
_OF_SPECTRA = (
    *("id", "polymer", "second_polymer", "confidence", "best_match", "nearest_reference"),
    *("match_score", "flags", "analyst"),
)

Samples = Annotated[
    list[Path] | None,
    typer.Option(
        "--samples",
        help="A sheet with the columns sample, blank, volume or mass, and share analysed, in place "
        "of the folder's samples.csv. Repeat it to add a sheet with a row for each file.",
        rich_help_panel=_PANEL,
    ),
]
Folders = Annotated[
    str | None,
    typer.Option(
        "--folders",
        metavar="LEVEL/LEVEL...",
        help="What each level of folders is, such as date/sample/fraction. Names other than "
        "sample and fraction become columns.",
        rich_help_panel=_PANEL,
    ),
]
By = Annotated[
    list[str] | None,
    typer.Option(
        "--by",
        metavar="COLUMN...",
        help="Write groups.csv by these columns of the sheet, or by folder1, folder2, sample, "
        "batch, shape or size_class.",
        rich_help_panel=_PANEL,
    ),
]
SizeClasses = Annotated[
    str | None,
    typer.Option(
        "--size-classes",
        metavar="UM,UM...",
        help="The lengths between the size classes, in µm, such as 20,50,100.",
        rich_help_panel=_PANEL,
    ),
]


class CountingCommand(TyperCommand):
    """Lets `--by` take several words. A command's module names it in `SETTINGS`, as `cls`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = {
            name
            for option in self.params
            if option.param_type_name == "option" and not getattr(option, "is_flag", False)
            for name in option.opts
        }
        columns = _further_columns(args, with_value)
        spread = [f"--by={word}" if place in columns else word for place, word in enumerate(args)]
        return super().parse_args(ctx, spread)


def _further_columns(args: list[str], with_value: set[str]) -> set[int]:
    """The places of the words that follow the value of `--by`, and are not the command's paths."""
    further, has_path, is_after_by, place = list[int](), False, False, 0
    while place < len(args):
        word = args[place]
        if word.startswith("-"):
            is_after_by = word.partition("=")[0] == "--by"
        elif is_after_by:
            further.append(place)
        else:
            has_path = True
        place += 2 if word in with_value else 1
    existing = [place for place in further if Path(args[place]).expanduser().exists()]
    if has_path:
        return set(further) - {place for place in existing if "/" in args[place]}
    # With no path elsewhere, the words that name one are paths, or else the last word is.
    return set(further) - set(existing or further[-1:])


def print_summary(results: Results) -> None:
    """What was found, in at most `SCREEN_LINES` lines. The files that were refused go to stderr."""
    width = min(max(shutil.get_terminal_size((_WIDEST, 0)).columns, _NARROWEST), _WIDEST)
    head, foot, refused = _head(results, width), _foot(results, width), _refused(results, width)
    lines, room = list[str](), SCREEN_LINES - len(head + foot + refused)
    for table, file in _tables(results, room):
        if room >= min(len(table) + 2, 4):
            drawn = ["", *_drawn(table, file, room - 1, width)]
            lines += drawn
            room -= len(drawn)
    typer.echo("\n".join(head + lines + foot))
    if refused:
        typer.echo("\n".join(refused), err=True)


def _head(results: Results, width: int) -> list[str]:
    model = f"Model: {results.model.name} ({results.model.method})."
    figures = ", ".join(f"{count:,} {name}" for name, count in results.headline.items())
    found = f"Found {figures.replace('particles,', 'particles:')}."
    if reviewed := [f"{verb} {count:,}" for verb, count in results.reviewed.items() if count]:
        found += f" The analyst {', '.join(reviewed)}."
    return [_cut(printable(model), width), *_wrapped(found, width)]


def _foot(results: Results, width: int) -> list[str]:
    lines = ["", *_columns_used(results, width)]
    for note in results.notes[:_MOST_NOTES]:
        lines += _wrapped(f"Note: {note}", width)
    more = len(results.notes) - _MOST_NOTES
    if more > 0:
        lines.append(f"{more:,} more {'notes are' if more > 1 else 'note is'} in report.html.")
    folder = _cut(printable(results.folder), width - 38)
    return [*lines, f"The tables are in {folder}. Open report.html."]


def _refused(results: Results, width: int) -> list[str]:
    lines = []
    for failure in results.refused[:_MOST_REFUSED]:
        lines += _wrapped(f"Cannot use {failure}", width)
    if count := len({failure.file for failure in results.refused}):
        files = "1 file" if count == 1 else f"{count:,} files"
        lines.append(f"{files} could not be used, wholly or in part; see refused.csv.")
    return lines


def _columns_used(results: Results, width: int) -> list[str]:
    lines = [f"  {use:<13}{printable(names)}" for use, names in results.columns_used.items()]
    lines = [line if len(line) <= width else f"{line[: width - 1]}…" for line in lines]
    return ["The sheet's columns gave:", *lines, ""] if lines else []


def _tables(results: Results, room: int) -> list[tuple[pd.DataFrame, str]]:
    """The tables to show, the most useful first. Each comes with the file that holds all of it."""
    tables, spectra = [], results.identifications
    listed = spectra[spectra["duplicate_of"] == ""]
    groups, totals, filters = results.group_totals, results.totals, results.filters
    # With --folders, the samples are whole already.
    if len(groups) and (results.counting.by or not results.survey.samples.levels):
        names = group_names(groups[list(results.grouped_by)])
        tables.append((_by_row(groups, names, " / ".join(results.grouped_by)), "group_totals.csv"))
    if len(totals) and len(listed) > 1:
        names = totals["sample"] + totals["blank"].map({True: " (blank)", False: ""})
        tables.append((_by_row(totals, names, "sample"), "totals.csv"))
    if 0 < len(listed) <= room - 2:
        if (listed["second_polymer"] == "").all():
            listed = listed.drop(columns="second_polymer")
        tables.append((listed.filter(_OF_SPECTRA), "identifications.csv"))
    if len(filters):
        maps = filters[["map", "particles"]].assign(
            covered=filters["share_covered"].map("{:.1%}".format),
            smallest=[f"{size:g} µm" if size > 0 else "1 pixel" for size in filters["smallest_um"]],
        )
        tables.append((maps[filters["counted"]], "filters.csv"))
    return tables


def _by_row(totals: pd.DataFrame, names: pd.Series, heading: str) -> pd.DataFrame:
    plastics = totals[totals["material"] == "plastic"]
    table = names[plastics.index].to_frame(heading)
    for material, rows in totals.groupby("material", sort=False):
        table[material] = rows["count"].to_numpy()
    if plastics["amount"].notna().any():
        figures = plastics[["concentration", "concentration_low", "concentration_high", "unit"]]
        table["plastic (95% interval)"] = [
            f"{rounded(value)} ({rounded(low)}-{rounded(high)}) per {unit}" if unit else ""
            for value, low, high, unit in figures.to_numpy()
        ]
    if plastics["above_blank"].notna().any():
        table["above blanks"] = plastics["above_blank"].map({True: "yes", False: "no"})
    return table


def _drawn(table: pd.DataFrame, file: str, height: int, width: int) -> list[str]:
    """Text to the left, and numbers to the right. Long names lose their middle."""
    shown = table if len(table) < height else table[: height - 2]
    columns = [[printable(name), *map(cell_text, cells)] for name, cells in shown.items()]
    widths = [max(map(len, column)) for column in columns]
    room = width - 2 * (len(widths) - 1)
    while sum(widths) > room:
        # The names give way first, so that figures stay whole.
        place = 0 if widths[0] > 12 else widths.index(max(widths))
        widths[place] -= min(sum(widths) - room, max(widths[place] - 20, 1))
    for column, size, dtype in zip(columns, widths, shown.dtypes, strict=True):
        align = str.rjust if dtype.kind in "iuf" else str.ljust
        column[:] = [align(_cut(cell, size), size) for cell in column]
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if shown is not table:
        lines.append(f"... and {len(table) - len(shown):,} more in {file}")
    return lines


def _wrapped(text: str, width: int) -> list[str]:
    options: dict[str, Any] = {"max_lines": 2, "placeholder": " ...", "break_on_hyphens": False}
    return textwrap.wrap(printable(text), width, subsequent_indent="  ", **options)


def _cut(text: str, size: int) -> str:
    start = (size - 1) // 3
    return text if len(text) <= size else f"{text[:start]}…{text[start + 1 - size :]}"
