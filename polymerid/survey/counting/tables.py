"""Every table of results, as a function of the particles, the samples and the decisions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from polymerid.io import Failure
from polymerid.io.names import notes_naming
from polymerid.survey.counting.blanks import notes_on_blanks
from polymerid.survey.counting.counts import count_groups, count_samples, count_survey
from polymerid.survey.counting.groups import notes_on_groups
from polymerid.survey.counting.particles import (
    MEASURES,
    Survey,
    as_decided,
    is_counted,
    only_counted,
)
from polymerid.survey.counting.pools import Pools
from polymerid.survey.counting.sizes import count_by_size, sizes_of_samples
from polymerid.survey.decisions.decisions import Decisions
from polymerid.survey.decisions.spelling import EXCLUDED
from polymerid.survey.particles.table import is_bare
from polymerid.survey.samples.columns import ALWAYS_GROUPABLE, own_columns
from polymerid.survey.settings import Counting

EMPTY = "empty"  # In maps.csv, the polymer and material of the bare filter.

_WITHOUT_COLUMN = {
    "role": "none: blanks go by their names",
    "amount": "none: there are no concentrations",
    "share": "none: all was analysed",
}


@dataclass(frozen=True, eq=False, repr=False)
class Tables:
    """Each table is made when it is first asked for.

    Attributes:
        survey: The particles in their samples.
        corrections: The analyst's decisions.
        counting: The columns to group by, and the size classes.
    """

    survey: Survey
    corrections: Decisions
    counting: Counting

    # The particles

    @property
    def answers(self) -> pd.DataFrame:
        """A row for each spectrum, as the model left it."""
        return self.survey.answers

    @property
    def found(self) -> pd.DataFrame:
        """`particles` before the corrections, and the spectra that show only the filter."""
        return self.survey.found

    @cached_property
    def identifications(self) -> pd.DataFrame:
        """A row for each spectrum, as in identifications.csv. `polymer` is the model's answer."""
        applied = self.corrections.applied
        if not len(applied):
            return self.answers
        analyst = applied["polymer"].reindex(self.answers.index, fill_value="")
        return self.answers.assign(counted=is_counted(self.answers, applied), analyst=analyst)

    @cached_property
    def decided(self) -> pd.DataFrame:
        """`found` with the corrections. An excluded row has the polymer "excluded"."""
        return as_decided(self.found, self.corrections.applied)

    @cached_property
    def particles(self) -> pd.DataFrame:
        """A row for each counted particle, as in particles.csv."""
        return only_counted(self.decided, self.answers, self.corrections.applied)

    @property
    def decisions(self) -> pd.DataFrame:
        """The whole log, oldest first, as in decisions.csv."""
        return self.corrections.history

    @property
    def reviewed(self) -> dict[str, int]:
        """How many particles the analyst has confirmed, renamed and excluded."""
        polymer = self.corrections.applied["polymer"]
        confirmed = int((polymer == self.answers["polymer"].loc[polymer.index]).sum())
        excluded = int((polymer == EXCLUDED).sum())
        renamed = len(polymer) - confirmed - excluded
        return {"confirmed": confirmed, "renamed": renamed, "excluded": excluded}

    # The samples

    @cached_property
    def samples(self) -> pd.DataFrame:
        """A row for each sample and blank that is counted, with the sheet's columns."""
        samples = Pools.of_samples(self.survey.fractions).described()
        return samples.drop(columns=["whole_sample", "is_counted"])

    @property
    def columns_used(self) -> dict[str, str]:
        """The columns that gave the role, the amount and the share, and those only copied."""
        uses = self.survey.samples.uses
        shown = {
            use: ", ".join(names) or _WITHOUT_COLUMN.get(use, "") for use, names in uses.items()
        }
        return {use: text for use, text in shown.items() if text}

    @property
    def files(self) -> pd.DataFrame:
        """A row for each file, as in files.csv."""
        return self.survey.samples.files

    @property
    def refused(self) -> list[Failure]:
        """The files and spectra that could not be read or judged."""
        return self.survey.particles.inventory.refused

    @cached_property
    def filters(self) -> pd.DataFrame:
        """A row for each map, as in filters.csv."""
        maps, places = self.survey.particles.maps, self.survey.samples.map_places
        if maps.empty:
            return maps
        names = places["sample"].map(self.survey.fractions["sample"])
        return pd.concat([names, maps, places.drop(columns="sample")], axis=1)

    # The counts

    @property
    def groupable(self) -> list[str]:
        samples = self.survey.samples
        details = [name for name in samples.details if name not in MEASURES]
        return [*ALWAYS_GROUPABLE, *own_columns(samples.fractions), *details]

    @property
    def grouped_by(self) -> tuple[str, ...]:
        """Unless other groups are asked for, the sieve fractions of each sample are added up."""
        has_fractions = (self.survey.fractions["fraction_of"] != "").any()
        return self.counting.by or (("fraction_of",) if has_fractions else ())

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Particles by sample and polymer, as in counts.csv."""
        return count_samples(*self._tally_inputs(self.particles), "polymer")

    @cached_property
    def totals(self) -> pd.DataFrame:
        """Particles by sample and material, as in totals.csv."""
        return count_samples(*self._tally_inputs(self.particles), "material")

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Particles by group and polymer, as in groups.csv."""
        return self._grouped("polymer")

    @cached_property
    def group_totals(self) -> pd.DataFrame:
        """Particles by group and material, as in group_totals.csv."""
        return self._grouped("material")

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The particles that have a size by sample, polymer and class, as in sizes.csv."""
        sizes = self.sizes_in(Pools.of_samples(self.survey.fractions))
        return sizes_of_samples(sizes, self.samples)

    def sizes_in(self, pools: Pools) -> pd.DataFrame:
        rows = self.survey.fraction_rows[self.particles.index]
        return count_by_size(self.particles, rows, pools, self.counting)

    @cached_property
    def maps(self) -> pd.DataFrame:
        """Pixels and particles by map and polymer, as in maps.csv."""
        of_map = ["sample", "file", "map"]
        columns = ["sample", "file", "material", "polymer", "pixels", "share", "particles", "map"]
        if not len(self.filters):
            return pd.DataFrame(columns=columns)
        filters = self.filters[self.filters["counted"]]
        bare = (filters["pixels"] * (1 - filters["share_covered"])).round()
        empty = filters[of_map].assign(material=EMPTY, polymer=EMPTY, pixels=bare, particles=0)
        pixels = self.particles.groupby([*of_map, "material", "polymer"])["pixels"]
        found = pixels.agg(pixels="sum", particles="size")
        maps = pd.concat([found.reset_index(), empty[bare > 0]]).astype({"pixels": int})
        maps = maps.sort_values(of_map, kind="stable", ignore_index=True)
        share = maps["pixels"] / maps.groupby("map")["pixels"].transform("sum")
        return maps.assign(share=share)[columns]

    @cached_property
    def headline(self) -> dict[str, int]:
        """The first figures to show: the particles of the whole survey, by material."""
        return count_survey(*self._tally_inputs(self.particles))

    def headline_with(self, applied: pd.DataFrame) -> dict[str, int]:
        """The `headline` with other decisions. Without any, it is the model's own."""
        counted = only_counted(as_decided(self.found, applied), self.answers, applied)
        return count_survey(*self._tally_inputs(counted))

    @cached_property
    def notes(self) -> list[str]:
        """What a reader of the results should know."""
        bare = self.found["id"][is_bare(self.answers).loc[self.found.index]].to_numpy()
        return [
            *self.corrections.notes,
            *notes_on_blanks(self.survey.fractions),
            *notes_on_groups(self.survey.fractions, self.grouped_by),
            *self.survey.particles.notes,
            *notes_naming({"Not counted, as they show only the empty filter: {}.": bare}),
            *self.survey.samples.notes,
        ]

    def _tally_inputs(
        self, particles: pd.DataFrame
    ) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame]:
        """The particles, the row of each among the fractions, and the fractions."""
        return particles, self.survey.fraction_rows[particles.index], self.survey.fractions

    def _grouped(self, kind: str) -> pd.DataFrame:
        if not self.grouped_by:
            return pd.DataFrame()
        counting = self.counting._replace(by=self.grouped_by)
        return count_groups(*self._tally_inputs(self.particles), counting, kind)
