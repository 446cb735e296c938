"""The sieves of a survey: which column names them, their order, and those that held nothing."""

from __future__ import annotations

import re

import pandas as pd

from polymerid.survey.samples.columns import own_columns
from polymerid.survey.samples.headings import names_sieves
from polymerid.survey.samples.sieve_names import sieve_key

_MAY_NAME_SIEVES = re.compile(r"folder\d|sieve|mesh|size|fra[ck]tion", re.I)
_MOST_SIEVES = 20  # With more, each sample has names of its own for them.


def sieve_columns(fractions: pd.DataFrame) -> list[str]:
    """Those that name sieves: by their heading, or by telling each sample's fractions apart."""
    sieved = fractions[(fractions["fraction_of"] != "") & ~fractions["blank"]]
    several = sieved[sieved["whole_sample"].duplicated(keep=False)]
    named = [name for name in own_columns(fractions) if names_sieves(name) and len(sieved)]
    telling = [
        name
        for name in filter(_MAY_NAME_SIEVES.search, own_columns(fractions))
        if len(several) and name not in named and (several[name] != "").all()
        if not several.duplicated(["whole_sample", name]).any()
        if several[name].duplicated().any() or several["whole_sample"].nunique() == 1
    ]
    return named + telling


def sieves_of(fractions: pd.DataFrame) -> pd.Series:
    """The `sieve_key` of each fraction, which is empty unless its sample was sieved."""
    columns = sieve_columns(fractions)
    if not columns:
        return pd.Series("", fractions.index, "str")
    keys, has_whole = fractions[columns[0]].map(sieve_key), fractions["fraction_of"] != ""
    # A sample with a single fraction needs no 'fraction of', but "all" or "bulk" is no sieve.
    return keys.where(has_whole | (keys.isin(keys[has_whole]) & ~fractions["blank"]), "")


def with_empty_sieves(fractions: pd.DataFrame) -> pd.DataFrame:
    """The fractions that are counted, and then a row for each sieve that a sieved sample lacks.

    Such a sieve held nothing. Its row is not `is_counted`, and is in no sample's figures. But it
    brings the sample's volume into a group of sieves, and the blank's zero into a comparison.
    """
    sieves, columns = sieves_of(fractions), sieve_columns(fractions)
    sieved = fractions.assign(sieve_key=sieves)[sieves != ""]
    if not 0 < sieved["sieve_key"].nunique() <= _MOST_SIEVES:
        return fractions[fractions["is_counted"]]
    # "300 µm" and "0.3 mm" are one sieve, so they get one spelling.
    spellings = sieved.groupby("sieve_key")[columns[0]].transform("first")
    fractions = fractions.copy()
    fractions.loc[sieved.index, columns[0]] = spellings

    all_sieves = sieved[~sieved["blank"]].drop_duplicates("sieve_key")[["sieve_key", *columns]]
    samples = sieved[sieved["is_counted"]].drop_duplicates("whole_sample")
    pairs = samples.drop(columns=list(all_sieves)).merge(all_sieves, how="cross")
    keys = ["whole_sample", "sieve_key"]
    empty = pairs[~pairs.set_index(keys).index.isin(sieved.set_index(keys).index)]
    names = whole_sample_names(empty)
    empty = empty.assign(is_counted=False, sample=names, fraction_of=names)
    # No folder's name starts with a slash, so no particle can be put into such a row.
    empty.index = pd.Index([f"/{place}" for place in range(len(empty))], dtype="str")
    return pd.concat([fractions[fractions["is_counted"]], empty[list(fractions)]])


def whole_sample_names(fractions: pd.DataFrame) -> pd.Series:
    return fractions["fraction_of"].where(fractions["fraction_of"] != "", fractions["sample"])
