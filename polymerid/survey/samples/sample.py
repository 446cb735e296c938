"""A sample and its fractions, and a table of them for counting."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import pandas as pd

from polymerid.errors import InputError
from polymerid.io.names import name_key
from polymerid.survey.samples.columns import FRACTION_COLUMNS
from polymerid.survey.samples.headings import describes_particles, names_sieves


class SamplesError(InputError):
    """A sheet cannot be used, or the sheets and folders leave the samples in doubt."""


class Fraction(NamedTuple):
    """A part of a sample that was analysed by itself. An unsieved sample has one.

    Attributes:
        name: The name of its folder, or of its row of the sheet.
        share: The part of it that was analysed.
        columns: The sheet's other cells, as typed. For an empty one, the whole sample's holds.
        batch: If it is empty, the whole sample's holds.
        is_counted: False if its spectra may exist, but were not read.
    """

    name: str
    share: float = 1.0
    columns: Mapping[str, str] = MappingProxyType({})
    batch: str = ""
    is_counted: bool = True


class Sample(NamedTuple):
    """A sample or a blank. `amount` is its volume, mass or area, in `unit`."""

    name: str
    fractions: Sequence[Fraction]
    blank: bool = False
    amount: float = math.nan
    unit: str = ""
    batch: str = ""
    columns: Mapping[str, str] = MappingProxyType({})
    is_sieved: bool = False

    def with_shared_columns(self) -> Sample:
        """A station or batch that is typed for only some fractions is that of the whole sample."""
        spellings: dict[str, dict[str, str]] = {}
        for fraction in self.fractions:
            for heading, cell in fraction.columns.items():
                if cell and not (names_sieves(heading) or describes_particles(heading)):
                    spellings.setdefault(heading, {}).setdefault(name_key(cell), cell)
        shared = {name: cells.popitem()[1] for name, cells in spellings.items() if len(cells) == 1}
        fractions = [part._replace(columns={**part.columns, **shared}) for part in self.fractions]
        batches = {fraction.batch for fraction in fractions} - {""}
        batch = self.batch or (batches.pop() if len(batches) == 1 else "")
        return self._replace(fractions=fractions, batch=batch, columns={**self.columns, **shared})

    def without_counting(self, names: Container[str]) -> Sample:
        """With the fractions of these names marked as not counted."""
        fractions = [part._replace(is_counted=part.name not in names) for part in self.fractions]
        return self._replace(fractions=fractions)


def headings_of(samples: Sequence[Sample]) -> list[str]:
    """The names of their own columns, in order."""
    names = [name for sample in samples for name in sample.columns]
    names += [name for sample in samples for part in sample.fractions for name in part.columns]
    return list(dict.fromkeys(names))


def fraction_table(
    samples: Sequence[Sample], headings: Sequence[str] = (), by_sample: bool = False
) -> pd.DataFrame:
    """A row for each fraction, under its name: the `FRACTION_COLUMNS`, and then the `headings`.

    Its `sample` is the name that it has in the tables: its own, or `by_sample`, the whole one's.
    """
    names, rows, cells = [], [], []
    for number, sample in enumerate(samples):
        for fraction in sample.fractions:
            names.append(fraction.name)
            rows.append(
                {
                    "sample": sample.name if by_sample else fraction.name,
                    "blank": sample.blank,
                    "amount": sample.amount,
                    "unit": sample.unit,
                    "share_analysed": fraction.share,
                    "batch": fraction.batch or sample.batch,
                    "fraction_of": sample.name if sample.is_sieved else "",
                    "whole_sample": number,
                    "is_counted": fraction.is_counted,
                }
            )
            cells.append(
                [fraction.columns.get(name) or sample.columns.get(name, "") for name in headings]
            )
    table = pd.DataFrame(rows, names, list(FRACTION_COLUMNS)).astype(FRACTION_COLUMNS)
    return pd.concat([table, pd.DataFrame(cells, names, headings, dtype="str")], axis=1)
