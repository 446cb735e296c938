"""A folder's log of decisions and its corrections.csv, as they bear on one run's particles.

A new row of corrections.csv is about the particle that has its id. It becomes an entry of the log,
which keeps that particle's key, and from there on the row is about that spectrum alone.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.io.names import notes_naming
from polymerid.storage.files import atomic_path, locked
from polymerid.survey.decisions import correction_file, undo
from polymerid.survey.decisions.correction_file import COLUMNS, CorrectionFile, read_correction_file
from polymerid.survey.decisions.index import LOST, ParticleIndex
from polymerid.survey.decisions.log import (
    LOCK_FILE,
    LOG_FILE,
    as_log,
    log_bytes,
    read_log,
    read_outlines,
    time_text,
)
from polymerid.survey.decisions.outlines import UNDO, Outline
from polymerid.survey.decisions.spelling import (
    allowed_names,
    spelt_ids,
    spelt_polymers,
    with_own_names_declared,
)
from polymerid.survey.decisions.typed_rows import (
    NEW,
    SAID,
    as_entries,
    has_lost_its_line,
    in_force,
    present_ids,
    refuse_disagreement,
    taken_back,
    with_lines,
    with_new_rows,
    without_deleted_rows,
)

FILES = (correction_file.FILE, LOG_FILE)


@dataclass(frozen=True, eq=False)
class Decisions:
    """Reading changes no file. The methods that give `Decisions` save, but for `refreshed`.

    Attributes:
        materials: The material of each of the model's classes.
        content: The bytes of the two `FILES`, by which a change is seen.
        stored: The log as it is on disk.
        typed_at: When corrections.csv was saved, but not before the log's last entry.
        lookalikes: Files such as corrections.xlsx, which are not read.
        outlines: The log's entries on maps.
        allows_new_ids: Whether unknown ids are left for a run that is about to replace this one.
    """

    folder: Path
    index: ParticleIndex
    materials: Mapping[str, str]
    content: tuple[bytes, ...]
    file: CorrectionFile
    stored: pd.DataFrame
    typed_at: str
    lookalikes: list[str]
    outlines: Sequence[Outline]
    allows_new_ids: bool = False

    @classmethod
    def read(cls, folder: Path, index: ParticleIndex, materials: Mapping[str, str]) -> Decisions:
        content, path = _content(folder), folder / correction_file.FILE
        file, stored = read_correction_file(path), read_log(folder / LOG_FILE)
        saved_at = time_text(path.stat().st_mtime if path.exists() else time.time())
        lookalikes = sorted({other.name for other in folder.glob("[Cc]orrections.*")} - set(FILES))
        typed_at = max([saved_at, *stored["time"].tail(1)])
        outlines = read_outlines(folder / LOG_FILE)
        return cls(folder, index, materials, content, file, stored, typed_at, lookalikes, outlines)

    def refreshed(self) -> Decisions:
        """As the files are now. If they are as before, it is this very object."""
        if _content(self.folder) == self.content:
            return self
        new = self.read(self.folder, self.index, self.materials)
        return replace(new, allows_new_ids=self.allows_new_ids)

    def check(self) -> None:
        """Report a fault in corrections.csv now, and not when a table is first asked for."""
        _ = self.log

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
        names, typed = self.names, self.file.entries
        with self._prefix_errors_with_path():
            typed = typed.assign(polymer=spelt_polymers(typed["polymer"], names))
            typed = typed.assign(material=typed["polymer"].map(names))
            log = with_lines(self.stored, typed, self.index)
            log = with_new_rows(log, typed, self.index, self.typed_at, self.allows_new_ids)
            refuse_disagreement(in_force(log))
        # Keep the decisions if corrections.csv is missing, in case it comes back.
        return self._numbered(without_deleted_rows(log, self.typed_at) if self.content[0] else log)

    @cached_property
    def applied(self) -> pd.DataFrame:
        """The last decision on each particle, by its row. One that an edit removed has none."""
        last = in_force(self.log).drop_duplicates("row", keep="last")
        last = last[~last["row"].isin(self.index.removed)]
        return last.set_index("row")[SAID].sort_index()

    @cached_property
    def annotated(self) -> pd.DataFrame:
        """`applied`, and with no polymer, the undecided particles that have a note."""
        last = self.log[self.log["row"] != LOST].drop_duplicates("row", keep="last")
        noted = last[(last["polymer"] == "") & (last["note"] != "")].set_index("row")[SAID]
        return pd.concat([self.applied, noted.drop(self.applied.index, errors="ignore")])

    @property
    def history(self) -> pd.DataFrame:
        """The rows of decisions.csv. `id` is the particle's present one, if it has one."""
        return undo.history(self.log, self.outlines, self.index)

    @property
    def steps(self) -> pd.DataFrame:
        """Those that stand, on particles and on maps."""
        return undo.standing_steps(self.log, self.outlines, self.index)

    @property
    def lost(self) -> pd.DataFrame:
        """The decisions that apply to no particle. Their `spectrum` is "changed" or "gone"."""
        lost = self.log[(self.log["line"] > 0) & (self.log["row"] == LOST)]
        is_gone = self.index.rows_of(lost["listed_as"]) == LOST
        lost = lost[list(COLUMNS[:4])].assign(id=lost["listed_as"])
        return lost.assign(spectrum=np.where(is_gone, "gone", "changed"))

    @property
    def missing(self) -> pd.DataFrame:
        """The saved decisions that the file now lacks, as when a spreadsheet saved an old copy."""
        return self.log[self.log["saved"] & has_lost_its_line(self.log)]

    @property
    def notes(self) -> list[str]:
        lost, missing, renamed = self.lost, self.missing, self._renamed
        applying = in_force(self.log)
        return notes_naming(
            {
                "Corrections kept but not applied, as their spectra have changed: {}. To correct "
                "such a particle anew, delete its row, run `polymerid count --missing forget`, "
                "and add the row again.": list(lost["id"][lost["spectrum"] == "changed"]),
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
                "Corrections kept but not applied, as edits of the map have removed their "
                "particles: {}.": list(
                    applying["listed_as"][applying["row"].isin(self.index.removed)]
                ),
                "Only corrections.csv is read, and not {}.": self.lookalikes,
            }
        )

    def remembered(self) -> Decisions:
        """Save into the log what has been typed into corrections.csv since the last time."""
        if not self.content[0]:
            return self
        with self._locked() as now:
            # A particle may have moved or got a twin, which a later run must know of.
            spectra = in_force(now.log).query("map_sum.isna()")
            identities = now.index.identities(spectra["row"].to_numpy()).set_axis(spectra.index)
            has_no_twin = identities["known_by"] == "values"
            identities["known_by"] = identities["known_by"].mask(has_no_twin, spectra["known_by"])
            log = now.log.copy()
            log.update(identities.drop(columns="model"))
            return now._saved(log)

    def changed(self, changes: pd.DataFrame) -> Decisions:
        """Save `changes`, which have some of `COLUMNS`. An empty polymer takes one back."""
        # Labels below 1 keep a line number out of the messages.
        changes = changes.reindex(columns=COLUMNS).set_axis(-np.arange(len(changes)))
        changes = changes.astype("str").fillna("").apply(lambda cells: cells.str.strip())
        with self._locked() as now:
            names = allowed_names(now.names, now.stored, changes)
            listed = now.log[now.log["line"] > 0]
            changes["id"] = spelt_ids(changes["id"], now.index, listed["listed_as"])
            changes["polymer"] = spelt_polymers(changes["polymer"], names)
            changes["material"] = changes["polymer"].map(names).fillna("")
            changes = changes.drop_duplicates("id", keep="last")
            entries = as_entries(changes, listed, now.index)
            return now._rewritten(entries.assign(undoes=np.nan), names)

    def undone(self, step: int, reviewer: str = "") -> Decisions:
        """Undo a step, but not for a particle on which a later one was taken."""
        with self._locked() as now:
            if step not in now.steps["step"].to_numpy():
                raise undo.NotUndoneError(f"Step {step} is not in the log, or is already undone.")
            if edit := [entry for entry in now.outlines if entry.step == step]:
                return now._without_edit(edit, reviewer)
            entries = undo.undoing(now.log, step)
            if entries.empty:
                raise undo.NotUndoneError("It was decided again since.")
            return now._rewritten(entries.assign(id=present_ids(entries, now.index)), now.names)

    def with_missing(self, restored: bool) -> Decisions:
        """Put the `missing` decisions back into the file, or else forget them."""
        with self._locked() as now:
            missing = now.missing
            if restored and len(missing):
                ids = present_ids(missing, now.index)
                return now._rewritten(missing.assign(id=ids, undoes=np.nan), now.names)
            return now._saved(taken_back(now.log, missing, time_text(time.time())))

    def edited(self, entries: Sequence[Outline]) -> Decisions:
        """Save the entries of one edit of a map."""
        with self._locked() as now:
            return now._with_edit(entries)

    def _with_edit(self, entries: Sequence[Outline]) -> Decisions:
        step, when = self._next_step(self.log), time_text(time.time())
        added = [entry._replace(step=step, time=when) for entry in entries]
        return replace(self, outlines=[*self.outlines, *added])._saved(self.log)

    def _without_edit(self, edit: Sequence[Outline], reviewer: str) -> Decisions:
        drawn = self.index.rows_with([entry.key for entry in edit if entry.is_particle])
        if decided := [self.index.ids[row] for row in drawn if row in self.applied.index]:
            raise undo.NotUndoneError(f"Take back the decision on {decided[0]} first.")
        entry = Outline(undoes=edit[0].step, action=UNDO, map=edit[0].map, reviewer=reviewer)
        return self._with_edit([entry])

    def _next_step(self, log: pd.DataFrame) -> int:
        return 1 + max([0, *log["step"].nlargest(1), *(entry.step for entry in self.outlines)])

    def _numbered(self, log: pd.DataFrame) -> pd.DataFrame:
        """The `NEW` entries become the next step."""
        return log.assign(step=log["step"].replace(NEW, self._next_step(log)))

    def _rewritten(self, added: pd.DataFrame, names: Mapping[str, str]) -> Decisions:
        """Save new entries, whose rows take the place of those for the same particles."""
        log, renamed = self.log.copy(), self._renamed
        is_listed, is_empty = log["listed_as"] != "", added["polymer"] == ""
        is_note = self._changes_only_a_note(added)
        is_replaced = is_listed & (log["row"] != LOST) & log["row"].isin(added["row"][~is_note])
        replaces_one = added["row"].isin(log["row"][is_replaced])
        # A decision on a spectrum that is gone stays, even if its id now means another.
        dropped = added["id"][(added["row"] == LOST) | (is_empty & ~replaces_one & ~is_note)]
        is_dropped = (log["row"] == LOST) & log["listed_as"].isin(dropped)
        # Taking back a decision that was never made is no entry.
        drops_one = added["id"].isin(log["listed_as"][is_dropped])
        added = added[~is_empty | is_note | replaces_one | drops_one].assign(step=NEW)
        is_old = is_replaced | is_dropped
        # An old id must not stay in the file when it may now be that of another particle.
        log.loc[renamed.index, "listed_as"] = renamed
        log.loc[is_old, "listed_as"] = ""
        file = self.file.changed(
            renamed.set_axis(log["line"][renamed.index]),
            pd.Index(log["line"][is_old & (log["line"] > 0)]),
            with_own_names_declared(added[added["polymer"] != ""], names, self.materials),
        )
        listed_as = added["id"].where(added["polymer"] != "", "")
        added = added.assign(time=time_text(time.time()), listed_as=listed_as, saved=True)
        return self._saved(pd.concat([as_log(log), as_log(added)]), file)

    def _changes_only_a_note(self, entries: pd.DataFrame) -> pd.Series:
        """Whether each entry writes or removes the note of a particle that stays undecided."""
        before = self.annotated.reindex(entries["row"], fill_value="").set_axis(entries.index)
        is_undecided = (entries["polymer"] == "") & (before["polymer"] == "")
        is_new = (entries["note"] != before["note"]) | entries["undoes"].notna()
        return is_undecided & is_new & (entries["row"] != LOST)

    def _saved(self, entries: pd.DataFrame, file: CorrectionFile | None = None) -> Decisions:
        log = self._numbered(as_log(entries))
        content = (file.to_bytes() if file else self.content[0], log_bytes(log, self.outlines))
        if content == self.content or (log.empty and not file and not self.outlines):
            return self
        new = replace(self, content=content, file=file or self.file, stored=log)
        new.check()  # Nothing is saved that would be refused when it is read.
        # Both are written before either is replaced. The stack then replaces corrections.csv first.
        with ExitStack() as stack:
            for name, before, after in reversed([*zip(FILES, self.content, content, strict=True)]):
                if after != before:
                    stack.enter_context(atomic_path(self.folder / name)).write_bytes(after)
        return new

    @cached_property
    def _renamed(self) -> pd.Series:
        """The present id for each entry whose row of the file has an outdated one."""
        entries = in_force(self.log)
        ids = present_ids(entries, self.index)
        differing = ids[ids != entries["listed_as"]]
        spelt = spelt_ids(entries["listed_as"][differing.index], self.index, allows_new_ids=True)
        return differing[differing != spelt]

    @contextmanager
    def _locked(self) -> Iterator[Decisions]:
        """The files as they are now, which no other polymerid writes meanwhile."""
        with locked(self.folder / LOCK_FILE):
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
