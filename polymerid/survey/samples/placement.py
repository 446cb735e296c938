"""Which sample each scan belongs to: as a sheet says, or by its table, its folder or its name.

A "sample" here is a name, which may turn out to be that of a sieve fraction.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cache
from posixpath import basename, dirname, join, splitext
from types import MappingProxyType

import numpy as np
import pandas as pd

from polymerid.io.names import endings, name_key, words
from polymerid.storage.folders import folders_around
from polymerid.survey.samples.names import (
    blank_prefix,
    has_blank_word,
    is_blank_name,
    is_format_folder,
    is_one_of_several,
    may_be_blank,
)
from polymerid.survey.samples.sample import Sample, SamplesError
from polymerid.survey.samples.sieve_names import is_sieve_name
from polymerid.survey.samples.tree import FolderTree


class Placement:
    """The samples that the names of one run's files and folders stand for.

    Args:
        listed: The sheet's samples.
        members: The sample of each file, folder or spectrum that a sheet lists, by `name_key`.
        depth: If given, the folders below this level are parts of those at it, unless blanks.
        blank_names: The `name_key`s of folders that are blanks wherever they lie.

    Attributes:
        stand_ins: For each blank that has no row of its own, the listed one that describes it.
    """

    def __init__(
        self,
        tree: FolderTree,
        listed: Sequence[Sample] = (),
        members: Mapping[str, str] = MappingProxyType({}),
        depth: int = 0,
        blank_names: Container[str] = (),
    ) -> None:
        self.tree, self._members, self._depth = tree, members, depth
        self._blank_names = blank_names
        rows = [(part.name, sample.blank) for sample in listed for part in sample.fractions]
        self._listed = {name_key(name): name for name, _ in rows}
        self._is_blank = dict(rows)
        self._blanks_by_words = {words(name): name for name, is_blank in rows if is_blank}
        self._spellings = {name_key(tree.top): tree.top}
        self.stand_ins: dict[str, str] = {}
        self._repeated: set[str] = set()
        self._owner = cache(self._find_owner)
        self._find_repeated()

    def is_listed(self, sample: str) -> bool:
        return name_key(sample) in self._listed

    def is_blank(self, sample: str) -> bool:
        return self._is_blank.get(sample, is_blank_name(sample))

    def of_scans(self, scans: pd.DataFrame) -> np.ndarray:
        # A table's column 'sample' groups its spectra if a value repeats; else it names them.
        named = scans.loc[scans["group"] != "", ["file", "group"]]
        repeats = named.assign(group=named["group"].str.lower()).duplicated()
        repeats |= scans["map_pixels"][named.index] > 0  # A map's row stands for many.
        is_grouped = scans["file"].isin(named["file"][repeats].unique())
        # `of_scan` is called once for each distinct set of its arguments.
        clues = scans[["file", "name", "group", "blank"]].assign(is_grouped=is_grouped)
        clues["group"] = scans["group"].where(is_grouped | (scans["group"] != scans["id"]), "")
        if not self._listed:  # Without a sheet, a name matters only if it may be a blank's.
            clues["name"] = scans["name"].where(scans["name"].str.contains("blank", case=False), "")
        kinds = clues.groupby(list(clues), sort=False).ngroup().to_numpy()
        distinct = clues.iloc[np.unique(kinds, return_index=True)[1]].to_numpy()
        return np.array([self.of_scan(*clue) for clue in distinct], object)[kinds]

    def of_scan(
        self, file: str, name: str = "", group: str = "", blank: str = "", is_grouped: bool = False
    ) -> str:
        """The sample of one scan. The first of these that says anything decides.

        They are a sheet's row for its file, its table's column of blanks, a blank's folder or
        name, its folder, and last its table's column of samples or the start of its name.
        `name`, `group` and `blank` are the cells of the spectrum's table, if it is in one.
        """
        folder, stem = self.tree.plain(dirname(file)), splitext(basename(file))[0]
        if listed := self._listed_file(file, name):
            return listed
        if blank == "yes" or (blank and group):
            return self._by_blank_column(folder, group or "blank", blank == "yes")
        sample = self._of_plain_folder(folder)
        if self.is_blank(sample):
            return sample
        if is_grouped and has_blank_word(group):
            return self._of_plain_folder(join(folder, group))
        own_names = [name] if is_grouped else [group, name, stem]
        named_after = next(filter(None, map(self._blank_in, own_names)), None)
        if named_after and not blank:
            return self._of_plain_folder(join(folder, named_after))
        if folder and (self.is_listed(sample) or not self.tree.says_format(folder)):
            return sample
        return self._without_folder(folder, stem, name, group, is_grouped)

    def of_folder(self, folder: str) -> str:
        return self._of_plain_folder(self.tree.plain(folder))

    def is_named_by_sheet(self, folder: str) -> bool:
        """Whether a plain folder is a listed sample's own, and not just one inside it."""
        sample = self._of_plain_folder(folder)
        is_outermost = sample != self._of_plain_folder(dirname(folder))
        return is_outermost and self.is_listed(sample) and name_key(folder) not in self._members

    def stands_apart(self, folder: str) -> bool:
        """Whether a folder in a blank's is a blank or a fraction of its own."""
        return is_one_of_several(folder) or bool(self._depth and is_sieve_name(basename(folder)))

    def _listed_file(self, file: str, name: str) -> str:
        """The sample in which a sheet puts this very spectrum or file, if it does."""
        if not self._members:
            return ""
        found = map(self._members.get, [name_key(name), *self.tree.names_of(file)])
        sample = next(filter(None, found), "")
        return sample and self._spelt(sample)

    def _by_blank_column(self, folder: str, group: str, is_blank: bool) -> str:
        """A table that says which spectra are blanks, as those of `convert` do, is believed."""
        is_folders = name_key(group) == name_key(basename(folder))
        sample = self._of_plain_folder(folder if is_folders else join(folder, group))
        if is_blank:
            self._is_blank.setdefault(sample, True)
        return sample

    def _without_folder(
        self, folder: str, stem: str, name: str, group: str, is_grouped: bool
    ) -> str:
        """No folder tells the sample, so the table's column or the start of a name does."""
        sample = self._of_plain_folder(folder)
        if is_grouped and self.is_listed(group):
            return self._spelt(group)
        if self.is_listed(sample):
            return sample
        if listed := self._listed_prefix(stem):
            return listed
        if is_grouped and group:
            return sample if folder else self._of_plain_folder(group)
        return self._listed_prefix(group or name) or sample

    def _of_plain_folder(self, folder: str) -> str:
        return self._owner(folder) or self._spelt(folder or self.tree.top)

    def _find_owner(self, folder: str) -> str | None:
        """The listed sample, or the blank within one, that takes in a folder."""
        outer = self._owner(dirname(folder)) if folder.strip("/") else None
        if named := self._listed_as(folder, outer):
            # blanks/river is a blank, unless the sheet speaks of just that folder.
            is_meant = name_key(folder) in self._members or name_key(folder) == name_key(named)
            is_in_blank = self.is_blank(outer) if outer else is_blank_name(folder)
            if is_meant or not is_in_blank or self.is_blank(named) or is_blank_name(named):
                return named
        if outer is None:
            # The folders in a backup lie deeper than the levels say.
            parts = folder.split("/")
            is_at_depth = folder and len(parts) == self._depth and not is_format_folder(parts[0])
            return self._spelt(folder) if is_at_depth else None
        name, is_in_blank = basename(folder), self.is_blank(outer)
        is_further_blank = is_in_blank and not self.is_listed(outer) and self.stands_apart(folder)
        says_blank = has_blank_word(name) or name_key(name) in self._blank_names
        if is_further_blank or (says_blank and not is_in_blank):
            self._is_blank[self._spelt(folder)] = True
            return self._spelt(folder)
        if may_be_blank(name) and not is_in_blank:
            raise SamplesError(
                f"The folder {folder} lies in the sample {outer}, but {name!r} may mean a "
                "blank. Give it a row in the sample sheet, or rename it."
            )
        return outer

    def _listed_as(self, folder: str, outer: str | None = None) -> str | None:
        """The sheet's sample for a folder's path, or for the longest end of it that it has."""
        names = endings(name_key(join(self.tree.top, folder)))
        if outer and names[-1] in self._repeated:
            names[-1] = name_key(join(outer, names[-1]))
        found = (self._listed.get(name_key(self._members.get(name, name))) for name in names)
        return self._blanks_by_words.get(words(folder)) or next(filter(None, found), None)

    def _find_repeated(self) -> None:
        """A listed name that recurs inside other samples is a part of each, or each one's blank.

        So 1/2 does not join the sample 2, and a row 'blank' describes river/blank and lake/blank.
        """
        around = defaultdict(set)
        for folder in map(self.tree.unpacked, self.tree.inventory.folders):
            if self.is_listed(basename(folder)):
                outers = filter(None, map(self._listed_as, folders_around(dirname(folder))))
                around[name_key(basename(folder))].add(next(outers, ""))
        self._repeated = {key for key, outers in around.items() if len(outers) > 1}
        for key in sorted(self._repeated):
            row = self._listed[key]
            for name in (join(outer, row) for outer in sorted(around[key])):
                if self.is_blank(row) and not self.is_listed(name):
                    self._listed[name_key(name)] = name
                    self._is_blank[name] = True
                    self.stand_ins[name] = row

    def _blank_in(self, name: str) -> str | None:
        """The blank that a file or spectrum is named after, as the sheet spells it if it can."""
        listed, prefix = self._listed_prefix(name), blank_prefix(name)
        is_blank = bool(listed) and self.is_blank(listed)
        if has_blank_word(listed) or (is_blank and (prefix or may_be_blank(listed))):
            return listed
        return prefix

    def _listed_prefix(self, name: str) -> str:
        """The sample that a name such as "river_017" starts with."""
        key = name_key(name) if self._listed else ""
        starts = [key[: gap.start()] for gap in re.finditer(r"[\W_]|$", key)]
        return next((self._listed[start] for start in starts[::-1] if start in self._listed), "")

    def _spelt(self, name: str) -> str:
        """As the sheet spells it, or else as it was first met."""
        return self._listed.get(name_key(name)) or self._spellings.setdefault(name_key(name), name)
