"""What the commands that count particles share: their options, and a summary that fits a screen."""

from __future__ import annotations

import shutil
import textwrap
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer
from typer.core import TyperCommand

from polymerid.cli.modelling import cell_text
from polymerid.cli.reading import printable
from polymerid.reports.wording import rounded
from polymerid.survey.results import Results

SCREEN_LINES = 23
_NARROWEST, _WIDEST = 80, 100
_MOST_NOTES, _MOST_REFUSED = 3, 2
_PANEL = "Counting"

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
        options = [it for it in self.params if it.param_type_name == "option"]
        valued = {name for it in options if not getattr(it, "is_flag", False) for name in it.opts}
        further, has_path, place = list[int](), False, 0
        while place < len(args):
            word = args[place]
            place += 2 if word in valued else 1
            has_path |= not word.startswith("-")
            if word.partition("=")[0] == "--by":
                words = list(takewhile(lambda it: not it.startswith("-"), args[place:]))
                further += range(place, place := place + len(words))
        # With no path elsewhere, the words that name one are paths, or else the last word is.
        paths = [it for it in further if Path(args[it]).expanduser().exists()]
        paths = [it for it in paths if "/" in args[it]] if has_path else paths or further[-1:]
        columns = set(further) - set(paths)
        spread = [f"--by={word}" if place in columns else word for place, word in enumerate(args)]
        return super().parse_args(ctx, spread)


def print_summary(results: Results) -> None:
    """What was found, in at most `SCREEN_LINES` lines. The files that were refused go to stderr."""
    width = min(max(shutil.get_terminal_size((_WIDEST, 0)).columns, _NARROWEST), _WIDEST)

    def wrapped(text: str) -> list[str]:
        options: dict[str, Any] = {"max_lines": 2, "placeholder": " ...", "break_on_hyphens": False}
        return textwrap.wrap(printable(text), width, subsequent_indent="  ", **options)

    figures = ", ".join(f"{count:,} {name}" for name, count in results.headline.items())
    model = f"Model: {results.model.name} ({results.model.method})."
    found = f"Found {figures.replace('particles,', 'particles:')}."
    if reviewed := {name: count for name, count in results.reviewed.items() if count}:
        found += f" The analyst {', '.join(f'{name} {it:,}' for name, it in reviewed.items())}."
    head = [_cut(printable(model), width), *wrapped(found)]
    refused = [
        line for it in results.refused[:_MOST_REFUSED] for line in wrapped(f"Cannot use {it}")
    ]
    if count := len({it.file for it in results.refused}):
        files = f"{count:,} file{'s' * (count > 1)}"
        refused.append(f"{files} could not be used, wholly or in part; see refused.csv.")
    foot = ["", *_columns_used(results, width)]
    for note in results.notes[:_MOST_NOTES]:
        foot += wrapped(f"Note: {note}")
    if (more := len(results.notes) - _MOST_NOTES) > 0:
        foot.append(f"{more:,} more note{'s are' if more > 1 else ' is'} in report.html.")
    folder = _cut(printable(results.folder), width - 38)
    foot.append(f"The tables are in {folder}. Open report.html.")

    lines, room = list[str](), SCREEN_LINES - len(head + foot + refused)
    for table, file in _tables(results, room):
        if room >= min(len(table) + 2, 4):
            drawn = ["", *_drawn(table, file, room - 1, width)]
            lines, room = lines + drawn, room - len(drawn)
    typer.echo("\n".join(head + lines + foot))
    if refused:
        typer.echo("\n".join(refused), err=True)


def _columns_used(results: Results, width: int) -> list[str]:
    lines = [f"  {use:<13}{printable(names)}" for use, names in results.columns_used.items()]
    lines = [line if len(line) <= width else f"{line[: width - 1]}…" for line in lines]
    return ["The sheet's columns gave:", *lines, ""] if lines else []


def _tables(results: Results, room: int) -> list[tuple[pd.DataFrame, str]]:
    """Each with the file that holds all of it, the most wanted first."""
    tables, spectra = [], results.identifications
    listed = spectra[spectra["duplicate_of"] == ""]
    groups = results.group_totals
    # With --folders, the samples are whole already.
    if len(groups) and (results.counting.by or not results.survey.samples.levels):
        names = groups[list(results.grouped_by)].agg(" / ".join, axis=1)
        tables.append((_by_row(groups, names, " / ".join(results.grouped_by)), "group_totals.csv"))
    if len(totals := results.totals) and len(listed) > 1:
        names = totals["sample"] + totals["blank"].map({True: " (blank)", False: ""})
        tables.append((_by_row(totals, names, "sample"), "totals.csv"))
    if 0 < len(listed) <= room - 2:
        second = ["second_polymer"] * bool((listed["second_polymer"] != "").any())
        columns = ["id", "polymer", *second, "confidence", "best_match", "nearest_reference"]
        columns += ["match_score", "flags", *["analyst"] * ("analyst" in listed)]
        tables.append((listed[columns], "identifications.csv"))
    if len(filters := results.filters):
        maps = filters[["map", "particles"]].assign(
            covered=filters["share_covered"].map("{:.1%}".format),
            smallest=[f"{it:g} µm" if it > 0 else "1 pixel" for it in filters["smallest_um"]],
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
    while (excess := sum(widths) + 2 * (len(widths) - 1) - width) > 0:
        # The names give way first, so that figures stay whole.
        place = 0 if widths[0] > 12 else widths.index(max(widths))
        widths[place] -= min(excess, max(widths[place] - 20, 1))
    for column, size, dtype in zip(columns, widths, shown.dtypes, strict=True):
        column[:] = [
            f"{_cut(it, size):{'>' if dtype.kind in 'iuf' else '<'}{size}}" for it in column
        ]
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    return lines + [f"... and {len(table) - len(shown):,} more in {file}"] * (shown is not table)


def _cut(text: str, size: int) -> str:
    start = (size - 1) // 3
    return text if len(text) <= size else f"{text[:start]}…{text[start + 1 - size :]}"
