"""Which rows of the table the names in a sheet mean."""

from __future__ import annotations

from collections import defaultdict
from posixpath import dirname
from typing import Any

import pandas as pd

from polymerid.app.draft.table import BLANK, NAME, Cells, SampleTable
from polymerid.io.names import endings, name_key
from polymerid.survey.samples.levels import level_key
from polymerid.survey.samples.sieve_names import sieve_key


class RowNames:
    """The rows that a name may mean: M1 is also May/M1, and a renamed row keeps its first name."""

    def __init__(self, table: SampleTable) -> None:
        self._table = table
        self._rows: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(3)]
        exact, by_ending, as_found = self._rows
        for row, cells in table.rows.items():
            exact[name_key(cells[NAME])].append(row)
            for name in endings(name_key(cells[NAME])):
                by_ending[name].append(row)
            for name in endings(name_key(row)):
                as_found[name].append(row)

    def rows_named(self, name: str) -> list[str]:
        key = name_key(name)
        return next((rows[key] for rows in self._rows if key and key in rows), [])

    def best_column(self, cells: pd.DataFrame) -> tuple[Any, int]:
        """The column that names the most rows, and how many."""
        counts = {
            heading: sum(bool(self.rows_named(name)) for name in set(column))
            for heading, column in cells.items()
        }
        return max(counts.items(), key=lambda item: item[1], default=("", 0))

    def only_outer_folders(self, cells: pd.DataFrame) -> list[str]:
        """The folders around rows that a sheet names, if it names no row but blanks."""
        table, texts = self._table, pd.unique(cells.to_numpy().ravel())
        samples = {row for row, own in table.rows.items() if own[BLANK] != "yes"}
        if table.levels or any(samples.intersection(self.rows_named(text)) for text in texts):
            return []
        around = {name for row in samples for name in endings(name_key(dirname(row)))}
        return [text for text in texts if text and name_key(text) in around]

    def rows_meant(self, name: str, sieve: str, record: Any, said: Cells) -> list[str]:
        """Among rows of one name, those whose outer folders the sheet's other cells name."""
        table, keys = self._table, {level_key("", text) for text in record}
        rows = [row for row in self.rows_named(name) if self._has_levels(row, said)]
        if len(rows) > 1:
            folders = {row: {level_key("", part) for part in row.split("/")} for row in rows}
            most = max(len(own & keys) for own in folders.values())
            rows = [row for row in rows if len(folders[row] & keys) == most]
        if len({name_key(table.rows[row][NAME]) for row in rows}) == 1:
            rows = rows[:1]  # Rows with one name are one sample.
        if sieve:
            rows = [part for row in rows for part in table.fractions.get(row, [row])]
            rows = [row for row in rows if table.sieve_of(row) in ("", sieve_key(sieve))]
        return rows

    def _has_levels(self, row: str, said: Cells) -> bool:
        table = self._table
        whole = table.rows[table.wholes.get(row, row)]
        folders = {level: whole.get(level) for level in table.levels if level != NAME}
        return all(
            level_key(level, said[level]) == level_key(level, folder)
            for level, folder in folders.items()
            if folder and level in said
        )
