"""Bringing the log up to date with what was typed, changed or deleted in corrections.csv.

Here each entry also has the `row` of its particle or `LOST`, and its `line` in that file or 0.
"""

from __future__ import annotations

from collections import defaultdict

import pandas as pd

from polymerid.errors import InputError
from polymerid.io.names import name_key
from polymerid.survey.decisions.index import IDENTITY_COLUMNS, LOST, ParticleIndex
from polymerid.survey.decisions.spelling import (
    may_be_rounded,
    refuse_rounded_ids,
    spelt_ids,
    spreadsheet_key,
)

SAID = ["polymer", "material", "reviewer", "note"]  # What a decision says.


def with_lines(log: pd.DataFrame, typed: pd.DataFrame, index: ParticleIndex) -> pd.DataFrame:
    """The stored log, with each listed entry paired with its row of the file."""
    log = log.assign(row=index.find(log), line=0)
    listed = log[log["listed_as"] != ""]
    pairs = _pairs(typed, listed)
    if len(pairs) < len(listed):  # The ids may have been brought up to date by hand.
        updated = listed.assign(listed_as=present_ids(listed, index))
        pairs = max(pairs, _pairs(typed, updated), key=len)
    if pairs:
        log.loc[list(pairs.values()), "line"] = list(pairs)
        log.loc[list(pairs.values()), "listed_as"] = typed["id"][list(pairs)].to_numpy()
    return log


def with_new_rows(
    log: pd.DataFrame, typed: pd.DataFrame, index: ParticleIndex, when: str, allows_new_ids: bool
) -> pd.DataFrame:
    """With an entry for each row that is new, or has a new reviewer or note."""
    paired = log[log["line"] > 0]
    rows = typed.loc[paired["line"]].set_axis(paired.index)
    is_overruled = paired["row"].duplicated(keep="last") & (paired["row"] != LOST)
    is_edited = (rows[SAID] != paired[SAID]).any(axis=1) & ~is_overruled
    new = typed.drop(index=paired["line"])
    if new.empty and not is_edited.any():
        return log
    edited = paired[is_edited].assign(**rows.loc[is_edited, SAID])
    earlier = log[log["listed_as"] != ""]
    refuse_rounded_ids(new["id"], typed["id"], index)
    ids = spelt_ids(_meant_ids(new, log, index), index, earlier["listed_as"], allows_new_ids)
    new = new.assign(id=ids, listed_as=new["id"], line=new.index, saved=False)
    new = as_entries(new[(new["id"] != "") & (new["polymer"] != "")], earlier, index)
    return _appended(log, edited.index, pd.concat([edited, new]).sort_values("line"), when)


def without_deleted_rows(log: pd.DataFrame, when: str) -> pd.DataFrame:
    """A typed row that is gone was taken back, unless its id has passed to another particle."""
    gone = log[has_lost_its_line(log) & ~log["saved"]]
    if len(gone):
        # Such an overwritten row is treated like a saved one, so that a note names it as missing.
        is_overwritten = gone["listed_as"].isin(log["listed_as"][log["line"] > 0])
        is_overwritten &= (gone["row"] != LOST) & ~gone["row"].isin(in_force(log)["row"])
        log = log.assign(saved=log["saved"] | log.index.isin(gone.index[is_overwritten]))
        log = taken_back(log, gone[~is_overwritten], when)
    # A decision that comes back into force is entered again, so that the last entry holds.
    holding = in_force(log).drop_duplicates("row", keep="last")
    back = holding[log["row"].duplicated(keep="last")[holding.index]]
    return _appended(log, back.index, back, when) if len(back) else log


def taken_back(log: pd.DataFrame, entries: pd.DataFrame, when: str) -> pd.DataFrame:
    """With an entry that takes back each of these, unless another decision has replaced it."""
    alone = entries[~entries["row"].isin(in_force(log)["row"])]
    empty = dict.fromkeys([*SAID, "listed_as"], "")
    return _appended(log, entries.index, alone.assign(**empty), when)


def has_lost_its_line(log: pd.DataFrame) -> pd.Series:
    """Whether an entry had a row in corrections.csv, which is no longer there."""
    return (log["listed_as"] != "") & (log["line"] == 0)


def in_force(log: pd.DataFrame) -> pd.DataFrame:
    """The entries that have both a row in corrections.csv and a particle."""
    return log[(log["line"] > 0) & (log["row"] != LOST)]


def present_ids(entries: pd.DataFrame, index: ParticleIndex) -> pd.Series:
    """The id of each entry's particle, or the one that it had if it is lost."""
    ids, found = entries["id"].copy(), entries["row"][entries["row"] != LOST]
    if len(found):
        ids[found.index] = index.ids[found]
    return ids


def as_entries(decided: pd.DataFrame, earlier: pd.DataFrame, index: ParticleIndex) -> pd.DataFrame:
    """With the identity of the particle that has each id, or else of the one that had it."""
    rows = index.rows_of(decided["id"])
    here, gone = decided[rows != LOST], decided[rows == LOST]
    entries = here.join(index.identities(rows[rows != LOST]).set_axis(here.index))
    if len(gone):
        known = earlier.drop_duplicates("listed_as", keep="last").set_index("listed_as")
        entries = pd.concat([entries, gone.join(known[IDENTITY_COLUMNS], on="id")])
    entries = entries.loc[decided.index]
    return entries.assign(row=index.find(entries))


def _appended(
    log: pd.DataFrame, replaced: pd.Index, added: pd.DataFrame, when: str
) -> pd.DataFrame:
    """With the `added` entries. The `replaced` ones stay, but no longer have a row in the file."""
    log = log.copy()
    log.loc[replaced, ["listed_as", "line"]] = "", 0
    return pd.concat([log, added.assign(time=when)[list(log)]], ignore_index=True)


def _pairs(typed: pd.DataFrame, listed: pd.DataFrame) -> dict[int, int]:
    """The entry of each line of the file. Exact matches are paired first, and then looser ones."""
    pairs: dict[int, int] = {}
    loosely = spreadsheet_key if may_be_rounded(typed["id"]) else name_key
    for spelt, names in (
        (str, ["polymer", "reviewer", "note"]),
        (str, ["polymer"]),
        (loosely, ["polymer"]),
    ):
        entries = listed[["listed_as", *names]].drop(index=list(pairs.values()))
        rows = typed[["id", *names]].drop(index=list(pairs))
        waiting = defaultdict(list)
        for label, name, *said in entries.astype(object).itertuples(name=None):
            waiting[spelt(name), *said].append(label)
        for line, name, *said in rows[::-1].astype(object).itertuples(name=None):
            if waiting[spelt(name), *said]:
                pairs[line] = waiting[spelt(name), *said].pop()
    return pairs


def _meant_ids(new: pd.DataFrame, log: pd.DataFrame, index: ParticleIndex) -> pd.Series:
    """A spreadsheet may save an old copy of the file, from before a particle's id changed.

    Its row then repeats an earlier entry, while the later row for that particle is gone.
    """
    gone = log[has_lost_its_line(log) & (log["row"] != LOST)]
    earlier = log[log["row"].isin(gone["row"])]
    said = zip(earlier["id"], earlier["polymer"], strict=True)
    meant = dict(zip(said, present_ids(earlier, index), strict=True))
    rows = zip(new["id"], new["polymer"], strict=True)
    return pd.Series([meant.get(row, row[0]) for row in rows], new.index, "str")


def refuse_disagreement(entries: pd.DataFrame) -> None:
    """A second reviewer may overrule the first, but one person's two names are a slip."""
    distinct = entries.drop_duplicates(["row", "reviewer", "polymer"]).sort_values("line")
    repeated = distinct[distinct.duplicated(["row", "reviewer"], keep=False)]
    if len(repeated):
        rows = repeated[repeated["row"] == repeated["row"].iat[0]][:2]
        said = (f"line {row.line} calls {row.listed_as} {row.polymer}" for row in rows.itertuples())
        raise InputError(f"{', and '.join(said)}. They are one particle, so delete one row.")
