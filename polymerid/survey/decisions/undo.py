"""The log's steps of both kinds, and undoing one. The log only grows, so an undo is a step too."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from polymerid.errors import InputError
from polymerid.survey.decisions.index import LOST, ParticleIndex
from polymerid.survey.decisions.outlines import UNDO, Outline, undone_edits
from polymerid.survey.decisions.typed_rows import SAID, present_ids

_HISTORY = ["time", "id", "polymer", "reviewer", "note", "id_at_the_time", "step", "action"]


class NotUndoneError(InputError):
    """A step is already undone, or a later one rests on it."""


def history(log: pd.DataFrame, outlines: Sequence[Outline], index: ParticleIndex) -> pd.DataFrame:
    """A row for each entry on a particle and each step on a map, the oldest first."""
    undone = log["undoes"].map(log["step"]).map(_undo_of, na_action="ignore")
    table = log.assign(id=present_ids(log, index), id_at_the_time=log["id"], action=undone)
    table = table[_HISTORY].astype({"action": "str"}).fillna({"action": ""})
    if not outlines:
        return table
    edits = pd.DataFrame(outlines).drop_duplicates("step")
    action = edits["action"].mask(edits["action"] == UNDO, edits["undoes"].map(_undo_of))
    edits = edits.assign(id=edits["map"], id_at_the_time=edits["map"], polymer="", action=action)
    return pd.concat([table, edits[_HISTORY]]).sort_values("step", kind="stable", ignore_index=True)


def standing_steps(
    log: pd.DataFrame, outlines: Sequence[Outline], index: ParticleIndex
) -> pd.DataFrame:
    """The steps that are neither undone nor an undoing, the oldest first.

    Each has `what` it did, its `size` in entries, and the `id` of its first particle or its map.
    """
    entries, undone = _standing(log), undone_edits(outlines)
    steps = entries.drop_duplicates("step")
    steps = steps.assign(
        id=present_ids(steps, index),
        what=steps["polymer"].replace("", "undecided"),
        size=steps["step"].map(entries["step"].value_counts()),
    )[["step", "id", "what", "size"]]
    edits = {
        entry.step: (entry.step, entry.map, entry.action, 1)
        for entry in outlines
        if entry.action != UNDO and entry.step not in undone
    }
    if edits:
        steps = pd.concat([steps, pd.DataFrame(edits.values(), columns=steps.columns)])
    return steps.sort_values("step", ignore_index=True)


def undoing(log: pd.DataFrame, step: int) -> pd.DataFrame:
    """The entries from before a step, to be repeated. A particle with a later one is left out."""
    entries = _standing(log)
    particles = entries["row"].astype(object).mask(entries["row"] == LOST, entries["id"])
    entries = entries.assign(particle=particles, number=entries.index)
    last = entries.drop_duplicates("particle", keep="last").set_index("particle")
    undone = last[last["step"] == step]
    earlier = entries[(entries["step"] < step) & entries["particle"].isin(undone.index)]
    earlier = earlier.drop_duplicates("particle", keep="last").set_index("particle")
    first = undone.drop(index=earlier.index).assign(**dict.fromkeys(SAID, ""))
    restored = pd.concat([earlier, first]).loc[undone.index]
    return restored.assign(undoes=undone["number"]).reset_index(drop=True)


def _standing(log: pd.DataFrame) -> pd.DataFrame:
    return log[log["undoes"].isna() & ~log.index.isin(log["undoes"])]


def _undo_of(step: float) -> str:
    return f"undo of step {step:.0f}"
