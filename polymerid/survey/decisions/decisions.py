"""A folder's log of decisions and its corrections.csv, as they bear on one run's particles.

A new row of corrections.csv is about the particle that has its id. It becomes an entry of the log,
which keeps that particle's key, and from there on the row is about that spectrum alone.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.files import atomic_path, locked
from polymerid.io.names import notes_naming
from polymerid.survey.decisions import correction_file
from polymerid.survey.decisions.correction_file import COLUMNS, CorrectionFile, read_correction_file
from polymerid.survey.decisions.index import IDENTITY_COLUMNS, LOST, ParticleIndex
from polymerid.survey.decisions.log import LOG_FILE, as_log, log_bytes, read_log, time_text
from polymerid.survey.decisions.pairing import pair_rows
from polymerid.survey.decisions.spelling import (
    allowed_names,
    refuse_rounded_ids,
    spelt_ids,
    spelt_polymers,
)

FILES = (correction_file.FILE, LOG_FILE)

_SAID = ["polymer", "material", "reviewer", "note"]


@dataclass(frozen=True, eq=False)
class Decisions:
    """Reading changes no file. `remembered`, `changed` and `with_missing` save.

    Attributes:
        materials: The material of each of the model's classes.
        content: The bytes of the two `FILES`, by which a change is seen.
        stored: The log as it is on disk.
        is_replaced: Whether another run is about to replace this one, and may bring more ids.
    """

    folder: Path
    index: ParticleIndex
    materials: Mapping[str, str]
    content: tuple[bytes, ...]
    file: CorrectionFile
    stored: pd.DataFrame
    is_replaced: bool = False

    @classmethod
    def read(cls, folder: Path, index: ParticleIndex, materials: Mapping[str, str]) -> Decisions:
        content, file = _content(folder), read_correction_file(folder / correction_file.FILE)
        return cls(folder, index, materials, content, file, read_log(folder / LOG_FILE))

    def refreshed(self) -> Decisions:
        """As the files are now. If they are as before, it is this very object."""
        if _content(self.folder) == self.content:
            return self
        new = self.read(self.folder, self.index, self.materials)
        return replace(new, is_replaced=self.is_replaced)

    @cached_property
    def names(self) -> dict[str, str]:
        """The material of every name that a decision may give."""
        with self._prefix_errors_with_path():
            return allowed_names(self.materials, self.stored, self.file.entries)

    @cached_property
    def log(self) -> pd.DataFrame:
        """The log, with an entry for each change in corrections.csv since it was saved.

        Each entry has the `row` of its particle or `LOST`, and its `line` in that file or 0.
        """
        names, typed, log = self.names, self.file.entries, self.stored
        with self._prefix_errors_with_path():
            typed = typed.assign(polymer=spelt_polymers(typed["polymer"], names))
            pairs = pair_rows(typed, log[log["listed_as"] != ""])
            log = log.assign(
                line=pd.Series(pairs.keys(), pairs.values(), int).reindex(log.index, fill_value=0)
            )
            log = self._with_typed(log, typed.assign(material=typed["polymer"].map(names)))
            log["row"] = self.index.find(log)
            _refuse_disagreement(log[(log["line"] > 0) & (log["row"] != LOST)])
        # Keep the decisions if corrections.csv is missing, in case it comes back.
        return self._without_deleted(log) if self.content[0] else log

    @cached_property
    def applied(self) -> pd.DataFrame:
        """The last decision on each particle, by its row."""
        found = self.log[(self.log["line"] > 0) & (self.log["row"] != LOST)]
        return found.drop_duplicates("row", keep="last").set_index("row")[_SAID].sort_index()

    @property
    def history(self) -> pd.DataFrame:
        """The rows of decisions.csv. `id` is the particle's present one, if it has one."""
        table = self.log[["time", "id", "polymer", "reviewer", "note"]]
        return table.assign(id=self._present_ids, id_at_the_time=table["id"])

    @property
    def lost(self) -> pd.DataFrame:
        """The decisions that apply to no particle. Their `spectrum` is "changed" or "gone"."""
        lost = self.log[(self.log["line"] > 0) & (self.log["row"] == LOST)]
        is_gone = self.index.rows_of(lost["listed_as"]) == LOST
        lost = lost[list(COLUMNS[:4])].assign(id=lost["listed_as"])
        return lost.assign(spectrum=np.where(is_gone, "gone", "changed"))

    @property
    def missing(self) -> pd.DataFrame:
        """What was saved and the file now lacks, as when a spreadsheet saved an old copy."""
        log = self.log
        return log[log["saved"] & (log["listed_as"] != "") & (log["line"] == 0)]

    @property
    def notes(self) -> list[str]:
        lost, missing, renamed = self.lost, self.missing, self._renamed
        others = [path.name for path in self.folder.glob("[Cc]orrections.*")]
        return notes_naming(
            {
                "Corrections kept but not applied, as their spectra have changed: {}. To correct "
                "such a particle anew, delete its row, run `polymerid count`, and add the row "
                "again.": list(lost["id"][lost["spectrum"] == "changed"]),
                "Corrections kept but not applied, as their spectra are gone: {}.": list(
                    lost["id"][lost["spectrum"] == "gone"]
                ),
                "Saved corrections that are no longer in corrections.csv, and are not applied: {}. "
                "`polymerid count --missing restore` puts them back; `--missing forget` drops "
                "them.": list(missing["listed_as"] + " (" + missing["polymer"] + ")"),
                "Corrections applied to the same spectrum under another id: {}.": [
                    f"{self.log['listed_as'][entry]} (now {name})"
                    for entry, name in renamed.items()
                ],
                "Only corrections.csv is read, and not {}.": sorted(set(others) - set(FILES)),
            }
        )

    def remembered(self) -> Decisions:
        """With the rows that were typed since the last time saved in the log."""
        if not self.content[0]:
            return self
        with self._held() as now:
            return now._saved(now.log)

    def changed(self, changes: pd.DataFrame) -> Decisions:
        """Save `changes`, which have some of `COLUMNS`. An empty polymer takes one back."""
        changes = changes.reindex(columns=COLUMNS).set_axis(-np.arange(len(changes)))  # No lines.
        changes = changes.astype("str").fillna("").apply(lambda cells: cells.str.strip())
        with self._held() as now:
            names = allowed_names(now.names, now.stored, changes)
            listed = now.log[now.log["line"] > 0]
            changes["id"] = spelt_ids(changes["id"], now.index, listed["listed_as"])
            changes["polymer"] = spelt_polymers(changes["polymer"], names)
            changes["material"] = changes["polymer"].map(names).fillna("")
            changes = changes.drop_duplicates("id", keep="last").assign(listed_as=changes["id"])
            return now._rewritten(now._as_entries(changes, listed))

    def with_missing(self, restored: bool) -> Decisions:
        """Put the `missing` decisions back into the file, or else forget them."""
        with self._held() as now:
            missing = now.missing
            if restored and len(missing):
                names = now._present_ids[missing.index]
                return now._rewritten(missing.assign(id=names, **{"counts as": ""}))
            return now._saved(_taken_back(now.log, missing, time_text(time.time())))

    def _with_typed(self, log: pd.DataFrame, typed: pd.DataFrame) -> pd.DataFrame:
        """With an entry for each row that is new, or has a new reviewer or note."""
        paired = log[log["line"] > 0]
        rows = typed.loc[paired["line"]].set_axis(paired.index)
        is_edited = (rows[_SAID] != paired[_SAID]).any(axis=1)
        new = typed.drop(index=paired["line"])
        if new.empty and not is_edited.any():
            return log
        edited = paired[is_edited].assign(**rows.loc[is_edited, _SAID], saved=False)
        earlier = log[log["listed_as"] != ""]
        refuse_rounded_ids(new["id"], typed["id"], self.index)
        ids = spelt_ids(new["id"], self.index, earlier["listed_as"], self.is_replaced)
        new = new.assign(id=ids, listed_as=new["id"], line=new.index, saved=False)
        new = self._as_entries(new[(new["id"] != "") & (new["polymer"] != "")], earlier)
        log.loc[edited.index, ["listed_as", "line"]] = "", 0
        added = pd.concat([edited, new]).sort_values("line").assign(time=self._time_of_typing)
        return pd.concat([log, added[list(log)]], ignore_index=True)

    def _without_deleted(self, log: pd.DataFrame) -> pd.DataFrame:
        """A typed row that is gone was taken back, unless its id has passed to another particle."""
        gone = log[(log["listed_as"] != "") & (log["line"] == 0) & ~log["saved"]]
        if gone.empty:
            return log
        is_overwritten = gone["listed_as"].isin(log["listed_as"][log["line"] > 0])
        is_overwritten &= (gone["row"] != LOST) & ~gone["row"].isin(log["row"][log["line"] > 0])
        log.loc[gone.index[is_overwritten], "saved"] = True
        return _taken_back(log, gone[~is_overwritten], self._time_of_typing)

    def _as_entries(self, decided: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
        """With the identity of the particle that has each id, or else of the one that had it."""
        rows = self.index.rows_of(decided["id"])
        here, gone = decided[rows != LOST], decided[rows == LOST]
        identities = self.index.identities(rows[rows != LOST]).set_axis(here.index)
        entries = here.join(identities[IDENTITY_COLUMNS])
        if len(gone):
            known = earlier.drop_duplicates("listed_as", keep="last").set_index("listed_as")
            entries = pd.concat([entries, gone.join(known[IDENTITY_COLUMNS], on="id")])
        return entries.loc[decided.index]

    def _rewritten(self, added: pd.DataFrame) -> Decisions:
        """Save new entries, whose rows take the place of those for the same particles."""
        log, rows, renamed = self.log.copy(), self.index.find(added), self._renamed
        is_applied = (log["line"] > 0) & log["row"].isin(rows[rows != LOST])
        # A decision on a spectrum that is gone stays, even if its id now means another.
        dropping = (rows == LOST) | (
            (added["polymer"] == "") & ~np.isin(rows, log["row"][is_applied])
        )
        is_dropped = (log["row"] == LOST) & log["listed_as"].isin(added["id"][dropping])
        is_old = log["row"].isin(rows[rows != LOST]) | is_dropped
        # An old id must not stay in the file when it may now be that of another particle.
        log.loc[renamed.index, "listed_as"] = renamed
        log.loc[is_old, "listed_as"] = ""
        file = self.file.changed(
            renamed.set_axis(log["line"][renamed.index]),
            pd.Index(log["line"][is_old & (log["line"] > 0)]),
            added[added["polymer"] != ""],
        )
        listed_as = added["id"].where(added["polymer"] != "", "")
        added = added.assign(time=time_text(time.time()), listed_as=listed_as, saved=True)
        return self._saved(pd.concat([as_log(log), as_log(added)]), file)

    def _saved(self, entries: pd.DataFrame, file: CorrectionFile | None = None) -> Decisions:
        log = as_log(entries)
        if not file and log.equals(self.stored):
            return self
        content = (file.to_bytes() if file else self.content[0], log_bytes(log))
        new = replace(self, content=content, file=file or self.file, stored=log)
        _ = new.log  # Nothing is saved that would be refused when it is read.
        # Both are written before either replaces its file. The analyst's own file goes first.
        with ExitStack() as stack:
            for name, before, after in reversed([*zip(FILES, self.content, content, strict=True)]):
                if after != before:
                    stack.enter_context(atomic_path(self.folder / name)).write_bytes(after)
        return new

    @cached_property
    def _present_ids(self) -> pd.Series:
        found = self.log[self.log["row"] != LOST]
        ids = self.log["id"].copy()
        ids[found.index] = self.index.ids[found["row"]] if len(found) else ""
        return ids

    @cached_property
    def _renamed(self) -> pd.Series:
        """By entry, for the rows of the file whose particles now go by another id."""
        log = self.log[(self.log["line"] > 0) & (self.log["row"] != LOST)]
        ids = self._present_ids[log.index]
        differing = ids[ids != log["listed_as"]]
        spelt = spelt_ids(log["listed_as"][differing.index], self.index, may_be_new=True)
        return differing[differing != spelt]

    @property
    def _time_of_typing(self) -> str:
        """When the file was saved, but not before the last entry."""
        saved = time_text((self.folder / correction_file.FILE).stat().st_mtime)
        return max([saved, *self.stored["time"].tail(1)])

    @contextmanager
    def _held(self) -> Iterator[Decisions]:
        """The files as they are now, which no other polymerid writes meanwhile."""
        with locked(self.folder / ".corrections.lock"):
            yield self.refreshed()

    @contextmanager
    def _prefix_errors_with_path(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.folder / correction_file.FILE}: {error}") from None


def _content(folder: Path) -> tuple[bytes, ...]:
    paths = [folder / name for name in FILES]
    return tuple(path.read_bytes() if path.exists() else b"" for path in paths)


def _taken_back(log: pd.DataFrame, entries: pd.DataFrame, when: str) -> pd.DataFrame:
    """With an entry that takes back each of these, unless another decision has replaced it."""
    log = log.assign(listed_as=log["listed_as"].mask(log.index.isin(entries.index), ""))
    is_replaced = entries["row"].isin(log["row"][(log["line"] > 0) & (log["row"] != LOST)])
    empty = dict.fromkeys([*_SAID, "listed_as"], "")
    return pd.concat([log, entries[~is_replaced].assign(time=when, **empty)], ignore_index=True)


def _refuse_disagreement(entries: pd.DataFrame) -> None:
    """A second reviewer may overrule the first, but one person's two names are a slip."""
    distinct = entries.drop_duplicates(["row", "reviewer", "polymer"]).sort_values("line")
    repeated = distinct[distinct.duplicated(["row", "reviewer"], keep=False)]
    if len(repeated):
        rows = repeated[repeated["row"] == repeated["row"].iat[0]][:2]
        said = (f"line {row.line} calls {row.listed_as} {row.polymer}" for row in rows.itertuples())
        raise InputError(f"{', and '.join(said)}. They are one particle, so delete one row.")
