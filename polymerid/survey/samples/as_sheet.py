"""Samples as a sheet that gives them again when it is read."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from polymerid.survey.samples.columns import FOLDER_LEVEL, typed_heading
from polymerid.survey.samples.headings import understand
from polymerid.survey.samples.sample import Sample, fraction_table


def as_sheet(samples: Sequence[Sample], headings: Sequence[str]) -> pd.DataFrame:
    """A row for each fraction, as text."""
    headings = [name for name in headings if not FOLDER_LEVEL.fullmatch(name)]
    table = fraction_table(samples, headings)
    # A sheet's mass would count before a column that may hold either, but not before a volume.
    has_mass = any(understand(heading).role == "mass" for heading in headings)
    amounts, shares = (table[name].map("{:.15g}".format) for name in ("amount", "share_analysed"))
    columns = {
        "sample": table["sample"],
        "blank": table["blank"].map({True: "yes", False: "no"}),
        "volume" if has_mass else "volume or mass": amounts.where(table["unit"] != "", ""),
        "unit": table["unit"],
        "share analysed": shares.where(table["share_analysed"] != 1, ""),
        "batch": table["batch"],
        "fraction of": table["fraction_of"],
    }
    own = {typed_heading(name): table[name] for name in headings}
    return pd.DataFrame(columns | own, dtype="str").reset_index(drop=True)
