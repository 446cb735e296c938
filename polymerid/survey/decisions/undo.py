"""Undoing a step of the log, which only grows: the entries from before that step are repeated."""

from __future__ import annotations

import pandas as pd

from polymerid.survey.decisions.index import LOST
from polymerid.survey.decisions.typed_rows import SAID


def standing(log: pd.DataFrame) -> pd.DataFrame:
    """The entries that are neither undone nor an undoing."""
    return log[log["undoes"].isna() & ~log.index.isin(log["undoes"])]


def undoing(log: pd.DataFrame, step: int) -> pd.DataFrame:
    """The entries that put a step's particles back. One with a later entry is left as it is."""
    entries = standing(log)
    particles = entries["row"].astype(object).mask(entries["row"] == LOST, entries["id"])
    entries = entries.assign(particle=particles, number=entries.index)
    last = entries.drop_duplicates("particle", keep="last").set_index("particle")
    undone = last[last["step"] == step]
    earlier = entries[(entries["step"] < step) & entries["particle"].isin(undone.index)]
    earlier = earlier.drop_duplicates("particle", keep="last").set_index("particle")
    first = undone.drop(index=earlier.index).assign(**dict.fromkeys(SAID, ""))
    restored = pd.concat([earlier, first]).loc[undone.index]
    return restored.assign(undoes=undone["number"]).reset_index(drop=True)
