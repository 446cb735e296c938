"""The table of the Samples step: what was found, with what the user typed laid over it.

Only the typing is kept. So it still holds when files are added, or the folders are read otherwise.
"""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from polymerid.errors import InputError
from polymerid.io.names import name_key, simplify
from polymerid.survey.samples.cells import read_quantity, read_values
from polymerid.survey.samples.headings import AMOUNTS, Column, is_unit, understand
from polymerid.survey.samples.levels import FRACTION
from polymerid.survey.samples.sieve_names import sieve_key

NAME, BLANK, AMOUNT, UNIT = "sample", "blank", "volume or mass", "unit"
SHARE, BATCH, FRACTION_OF = "share analysed", "batch", "fraction of"
HEADINGS = (NAME, BLANK, AMOUNT, UNIT, SHARE, BATCH, FRACTION_OF)
OF_WHOLE = (BLANK, AMOUNT, UNIT)  # A sieve fraction has none of its own.

Cells = dict[str, str]  # By heading.

_ONLY_COPIED = ("", "place", "sieve", "type", "mass", "area", "sorted", "analysed")


def read_typed(name: str, texts: Cells, columns: Mapping[str, Column]) -> dict[str, Any]:
    """As `read_values`, but 12o is a slip of the finger, and not 12 of the unit o."""
    values = read_values(name, texts, columns)
    for role in values.keys() & AMOUNTS:
        _, unit = read_quantity(texts[role], role)
        if unit and not is_unit(unit):
            raise ValueError(f"the {role} must be a number, not {texts[role]!r}")
    return values


class Change(NamedTuple):
    row: str
    heading: str
    text: str


@dataclass(frozen=True)
class Edits:
    """All that the user did to the table. A row's key is the name under which it was found.

    Attributes:
        cells: The typed cells of each row.
        rows: Whether a row was added (True) or removed (False).
        columns: Likewise.
        moved: The row of each moved part, by the part's row as it was found, and its name.
        levels: What each level of folders is. None leaves them as they were counted.
        files: The files and folders that further drops added, so that undo can take them out.
        sheet_of_files: The name under sheets/ of a dropped sheet that has a row for each file.
    """

    cells: dict[str, Cells] = field(default_factory=dict)
    rows: dict[str, bool] = field(default_factory=dict)
    columns: dict[str, bool] = field(default_factory=dict)
    moved: dict[str, dict[str, str]] = field(default_factory=dict)
    levels: list[str] | None = None
    files: list[str] = field(default_factory=list)
    sheet_of_files: str = ""


@dataclass(frozen=True)
class SampleTable:
    """Each change gives a new table.

    Attributes:
        found: The cells of each row that was found.
        parts: As in `Found`.
        levels: Those with which they were found.
    """

    found: Mapping[str, Cells]
    parts: pd.DataFrame
    levels: tuple[str, ...]
    edits: Edits

    @cached_property
    def headings(self) -> list[str]:
        columns = dict.fromkeys(next(iter(self.found.values())), True) | self.edits.columns
        return [heading for heading, is_kept in columns.items() if is_kept]

    @property
    def own_headings(self) -> list[str]:
        return self.headings[len(HEADINGS) :]

    @cached_property
    def row_of_part(self) -> list[str]:
        """A file goes back to where it was found, if the row that it was moved to is gone."""
        rows = {*self.found, *(row for row, is_added in self.edits.rows.items() if is_added)}
        return [
            moved if (moved := self.edits.moved.get(row, {}).get(name)) in rows else row
            for name, row in self.parts[["name", "sample"]].to_numpy()
        ]

    @cached_property
    def filled(self) -> set[str]:
        """The rows that hold files, or an empty folder."""
        return set(self.row_of_part)

    @cached_property
    def rows(self) -> dict[str, Cells]:
        empty = dict.fromkeys(self.headings, "")
        rows = {}
        for row, is_kept in (dict.fromkeys(self.found, True) | self.edits.rows).items():
            if is_kept or row in self.filled:
                cells = self.found.get(row, {}) | self.edits.cells.get(row, {})
                rows[row] = {heading: cells.get(heading, "") for heading in empty}
        return rows

    @cached_property
    def wholes(self) -> dict[str, str]:
        """For each fraction, the row of its whole sample."""
        named = {name_key(cells[NAME]): row for row, cells in reversed(self.rows.items())}
        named.pop("", None)
        wholes = {row: named.get(name_key(cells[FRACTION_OF])) for row, cells in self.rows.items()}
        return {row: whole for row, whole in wholes.items() if whole and whole != row}

    @cached_property
    def fractions(self) -> dict[str, list[str]]:
        """For each sieved sample, the rows of its fractions."""
        fractions = defaultdict(list)
        for row, whole in self.wholes.items():
            fractions[whole].append(row)
        return dict(fractions)

    @cached_property
    def order(self) -> list[str]:
        """The rows, with each sample's fractions under it."""
        samples = [row for row in self.rows if row not in self.wholes]
        nested = [row for sample in samples for row in (sample, *self.fractions.get(sample, ()))]
        return list(dict.fromkeys([*nested, *self.rows]))

    def is_open(self, row: str, heading: str) -> bool:
        """Whether a cell can be typed in. One that should be empty stays open until it is."""
        cells = self.rows[row]
        if self.levels and heading in (*self.levels, FRACTION_OF) and heading != NAME:
            return row not in self.found
        if row in self.wholes and heading in OF_WHOLE:
            return bool(cells[heading])
        if row in self.fractions and heading in (SHARE, FRACTION_OF):
            return bool(cells[heading]) or (heading == SHARE and row in self.filled)
        return True

    def sieve_of(self, row: str) -> str:
        cells = self.rows[row]
        sieve = cells.get(FRACTION) or cells[NAME].rpartition("/")[2]
        return sieve_key(sieve) if row in self.wholes else ""

    def folder_of(self, cells: Cells) -> str:
        """The name under which a sample with these cells would be found, if it had files."""
        if "/" in cells[NAME]:
            return cells[NAME]
        path = [cells.get(level, "") for level in self.levels or [NAME] if level != FRACTION]
        return "/".join(filter(None, path))

    def faults(self, row: str) -> Cells:
        """Why each cell of a row that cannot be read is wrong."""
        cells, faults = self.rows[row], {}
        if not cells[NAME] and (row in self.filled or set(cells.values()) - {"", "no"}):
            faults[NAME] = "it has no name"
        for heading in (BLANK, AMOUNT, SHARE):
            role = understand(heading).role
            try:
                read_typed("", {role: cells[heading]}, {role: Column(heading, role)})
            except ValueError as error:
                faults[heading] = str(error).replace("the amount", f"the {AMOUNT}")
        return faults

    # Changes

    def typed(self, changes: Iterable[Change]) -> SampleTable:
        table, plain = self, []
        for change in changes:
            self.require(change.row, change.heading)
            if not self.is_open(change.row, change.heading):
                raise InputError(f"{self.rows[change.row][NAME]} has no {change.heading} to type.")
            text = " ".join(change.text.split())
            if change.heading == NAME:
                table = table._renamed(change.row, text)
            elif change.heading == FRACTION_OF:
                table = table._in_whole(change.row, text)
            else:
                plain.append(change._replace(text=text))
        return table._with(plain).tidied()

    def filled_down(self, row: str, heading: str) -> SampleTable:
        """Copy a cell into the empty ones below it, up to the next that holds something else.

        A sample's cell goes only to samples, and a sieve's only to the same sieve.
        """
        self.require(row, heading)
        text, changes = self.rows[row][heading], []
        if not text or heading in (NAME, BLANK):
            raise InputError("To fill down, first click a volume, a unit or another filled cell.")
        for other in self.order[self.order.index(row) + 1 :]:
            is_alike = heading == FRACTION_OF or self.sieve_of(other) == self.sieve_of(row)
            if is_alike and self.is_open(other, heading):
                if self.rows[other][heading] not in ("", text):
                    break
                is_for_blanks = self.rows[row][BLANK] == "yes" or heading not in (AMOUNT, UNIT)
                if is_for_blanks or self.rows[other][BLANK] != "yes":
                    changes.append(Change(other, heading, text))
        return self.typed(changes)

    def with_row(self, row: str | None = None, name: str = "") -> SampleTable:
        """With a new row, or with one that was found, and is now wanted although it is empty."""
        if row:
            self.require(row)
            return self._edited(rows=self.edits.rows | {row: True})
        row = f"/{secrets.token_hex(6)}"  # No name that was found starts so.
        table = self._edited(rows=self.edits.rows | {row: True})
        return table._with([Change(row, NAME, name), Change(row, BLANK, "no")])

    def without_row(self, row: str) -> SampleTable:
        self.require(row)
        if row in self.filled or row in self.fractions:
            raise InputError(f"{self.rows[row][NAME]} still has files or fractions.")
        return self._edited(rows=self.edits.rows | {row: False})

    def with_column(self, heading: str) -> SampleTable:
        heading = " ".join(heading.split())
        if not simplify(heading) or simplify(heading) in map(simplify, self.headings):
            raise InputError("Each column needs a heading of its own.")
        if understand(heading).role not in _ONLY_COPIED:
            raise InputError(
                f"{heading!r} would be mistaken for one of the table's first columns. "
                "Use that column, or choose another heading."
            )
        return self._edited(columns=self.edits.columns | {heading: True})

    def without_column(self, heading: str) -> SampleTable:
        if heading not in self.headings or heading in (*HEADINGS, *self.levels):
            raise InputError(f"The column {heading!r} cannot be removed.")
        emptied = self._with(Change(row, heading, "") for row in self.rows)
        return emptied._edited(columns=self.edits.columns | {heading: False})

    def with_files_moved(self, row: str, names: Iterable[str], to: str) -> SampleTable:
        self.require(to)
        names, moved = set(names), deepcopy(self.edits.moved)
        parts = self.parts[["name", "sample"]].to_numpy()
        for (name, origin), now in zip(parts, self.row_of_part, strict=True):
            if now == row and name in names:
                moved.setdefault(origin, {})[name] = to
        return self._edited(moved=moved)

    def with_files(self, names: list[str]) -> SampleTable:
        return self._edited(files=self.edits.files + names)

    def with_added_rows_joined(self) -> SampleTable:
        """A row that was added before its files came gives its cells to theirs, and goes."""
        unrenamed = [row for row in self.rows if NAME not in self.edits.cells.get(row, {})]
        table, found = self, {name_key(row): row for row in unrenamed if row in self.found}
        in_use = {*self.found, *self.filled, *self.fractions}
        for added in (row for row in self.rows if row not in in_use):
            if row := found.get(name_key(self.folder_of(self.rows[added]))):
                cells = [
                    Change(row, heading, text)
                    for heading, text in self.rows[added].items()
                    if text not in ("", "no") and heading != NAME and self.is_open(row, heading)
                    if heading not in self.edits.cells.get(row, {})
                ]
                table = table._with(cells)._edited(rows=table.edits.rows | {added: False})
        return table

    def with_late_fractions_joined(self) -> SampleTable:
        """A sieve whose files came after its sample was renamed still belongs to that sample."""
        changes = []
        for row in self.rows:
            whole = self.found.get(row, {}).get(FRACTION_OF, row)
            # Without levels, the user may have typed a name that another sample has now.
            is_chosen = not self.levels and row in self.wholes
            is_edited = FRACTION_OF in self.edits.cells.get(row, {})
            if whole in self.rows and whole != row and not (is_chosen or is_edited):
                changes.append(Change(row, FRACTION_OF, self.rows[whole][NAME]))
        return self._with(changes)

    def tidied(self) -> SampleTable:
        """Move a volume, a unit or a tick from a fraction to its sample, unless they differ."""
        changes, taken = [], {row: dict(self.rows[row]) for row in self.fractions}
        for row, whole in self.wholes.items():
            for heading in OF_WHOLE:
                text, own = self.rows[row][heading], taken[whole][heading]
                if text == "no":
                    changes.append(Change(row, heading, ""))
                elif text and own in ("", "no", text):
                    taken[whole][heading] = text
                    changes += [Change(whole, heading, text), Change(row, heading, "")]
        return self._with(changes)

    def require(self, row: str, heading: str = NAME) -> None:
        if row not in self.rows or heading not in self.headings:
            raise InputError("The table was changed in another tab. Try again.")

    def _renamed(self, row: str, name: str) -> SampleTable:
        """Its fractions stay its own."""
        fractions = self.fractions.get(row, [])
        if fractions and not name:
            raise InputError("A sample with fractions needs a name.")
        if fractions and self.rows[row][FRACTION_OF]:
            fractions = [row, *fractions]
        followers = [Change(fraction, FRACTION_OF, name) for fraction in fractions]
        return self._with([Change(row, NAME, name), *followers])

    def _in_whole(self, row: str, name: str) -> SampleTable:
        """A sample's row comes with its first fraction, and goes with its last."""
        table, left = self._with([Change(row, FRACTION_OF, name)]), self.wholes.get(row)
        if left and left not in table.fractions and left not in self.filled:
            kept = [
                Change(row, heading, text)
                for heading, text in self.rows[left].items()
                if heading != FRACTION_OF and not table.rows[row][heading]
            ]
            table = table._with(kept).without_row(left)
        is_listed = any(name_key(cells[NAME]) == name_key(name) for cells in table.rows.values())
        return table if is_listed or not name else table.with_row(name=name)

    def _with(self, changes: Iterable[Change]) -> SampleTable:
        """A cell that is as it was found is not kept, so that it follows the user's own sheet."""
        cells = deepcopy(self.edits.cells)
        for row, heading, text in changes:
            cells.setdefault(row, {})[heading] = text
            if text == self.found.get(row, {}).get(heading, ""):
                del cells[row][heading]
        return self._edited(cells={row: own for row, own in cells.items() if own})

    def _edited(self, **changes: Any) -> SampleTable:
        return replace(self, edits=replace(self.edits, **changes))
