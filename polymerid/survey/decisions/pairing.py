"""Which entry of the log each row of corrections.csv stands for. Any other row is new."""

from __future__ import annotations

from collections import defaultdict

import pandas as pd

from polymerid.survey.decisions.spelling import spreadsheet_key


def pair_rows(rows: pd.DataFrame, listed: pd.DataFrame) -> dict[int, int]:
    """By line, the label of its entry among those `listed`. Each entry has at most one row."""
    said = ("polymer", "reviewer", "note")
    typed = {name: rows[name].tolist() for name in ("id", *said)}
    entries = {name: listed[name].tolist() for name in ("id", "listed_as", *said)}
    pairs: dict[int, int] = {}

    def pair_by(of_rows: list, of_entries: list) -> None:
        taken, waiting = set(pairs.values()), defaultdict(list)
        for label, *key in zip(listed.index, *of_entries, strict=True):
            if label not in taken:
                waiting[*key].append(label)
        for line, *key in reversed(list(zip(rows.index, *of_rows, strict=True))):
            if line not in pairs and waiting[*key]:
                pairs[line] = waiting[*key].pop()

    pair_by(list(typed.values()), [entries[name] for name in ("listed_as", *said)])
    if len(pairs) < min(len(rows), len(listed)):
        pair_by([typed["id"], typed["polymer"]], [entries["listed_as"], entries["polymer"]])
        # A spreadsheet saves 1.10 as 1.1, and may save a copy from before the ids changed.
        for ids in (entries["listed_as"], entries["id"]):
            keys = [list(map(spreadsheet_key, each)) for each in (typed["id"], ids)]
            pair_by([keys[0], typed["polymer"]], [keys[1], entries["polymer"]])
    return pairs
