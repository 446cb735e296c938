"""Which fractions and particles make a group, and what a reader should know of the groups."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from polymerid.io.names import merge_spellings, natural_order, notes_naming
from polymerid.survey.counting.pools import Pools
from polymerid.survey.counting.sieves import sieve_columns, whole_sample_names
from polymerid.survey.counting.sizes import size_classes
from polymerid.survey.samples.headings import describes_particles, names_sieves
from polymerid.survey.samples.sieve_names import sieve_order
from polymerid.survey.settings import Counting


def group_fractions(fractions: pd.DataFrame, by: Sequence[str]) -> tuple[Pools, pd.DataFrame]:
    """Pool the fractions by those of the columns that they have. Also gives each pool's values."""
    keys = fractions[[name for name in by if name in fractions]]
    if "fraction_of" in keys:
        keys = keys.assign(fraction_of=whole_sample_names(fractions))
    sieves = [name for name in sieve_columns(fractions) if name in keys]
    # A sieve that held nothing adds its sample's volume to that sieve's.
    is_pooled = (~fractions["blank"] & (fractions["is_counted"] | bool(sieves))).to_numpy()
    pool = np.full(len(fractions), -1)
    values, pool[is_pooled] = _distinct(keys[is_pooled], sieves)
    return Pools(fractions, pool), values


def particle_classes(
    particles: pd.DataFrame, counting: Counting, but: Sequence[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """The values that the other columns of `counting.by` take, and each particle's row there."""
    if "size_class" in counting.by:
        particles = particles.assign(size_class=size_classes(particles, counting))
    return _distinct(particles[[name for name in counting.by if name not in but]])


def group_names(values: pd.DataFrame) -> pd.Series:
    """A name such as "A / May" or "A / (no date)" for each row of the columns to group by."""
    columns = [cells.replace("", f"(no {name})") for name, cells in values.items()]
    if not columns:
        return pd.Series("All samples", values.index)
    return columns[0].str.cat(columns[1:], sep=" / ") if columns[1:] else columns[0]


def _distinct(table: pd.DataFrame, sieves: Collection[str] = ()) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct rows in order, whatever their case, and each row's place among them."""
    places, columns = np.zeros(len(table), int), {}
    for name, cells in table.items():
        codes, typed = pd.factorize(cells, use_na_sentinel=False)
        values = merge_spellings("" if pd.isna(cell) else cell for cell in typed)
        key = sieve_order if name in sieves or names_sieves(name) else natural_order
        order = [*sorted(sorted(set(values) - {""}), key=key), ""]
        ranks = pd.Index(order).get_indexer(values)[codes]
        places = pd.factorize(places * len(order) + ranks, sort=True)[0]
        columns[name] = values[codes]
    firsts = np.unique(places, return_index=True)[1]
    rows = {name: values[firsts] for name, values in columns.items()}
    return pd.DataFrame(rows, pd.RangeIndex(len(firsts)), dtype="str"), places


def notes_on_groups(fractions: pd.DataFrame, by: Sequence[str]) -> list[str]:
    if not by:
        return []
    pools, values = group_fractions(fractions, by)
    names = group_names(values).to_numpy()
    has_amount = fractions["amount"].notna().to_numpy()
    some_lack_amount, some_have_amount = pools.max(~has_amount), pools.max(has_amount)
    pooled = fractions.assign(pool=pools.pool)[pools.pool >= 0]
    unsieved = pooled[(pooled["fraction_of"] == "") & pooled["amount"].notna()]
    with_equal_amounts = unsieved[unsieved.duplicated(["pool", "amount", "unit"])]
    of_particles = [name for name in by if name not in {*fractions, "size_class"}]
    empty_sieves = pooled.loc[~pooled["is_counted"], ["sample", *sieve_columns(fractions)[:1]]]
    return notes_naming(
        {
            "These sieves have no folder, so are taken to have held nothing: {}.": [
                f"{sample} ({sieve})" for sample, sieve in empty_sieves.to_numpy()
            ],
            "These vary within samples, so each value's concentration is over all of the group's "
            "volume or mass: {}.": [
                name
                for name in of_particles
                if some_have_amount.any() and not describes_particles(name)
            ],
            "Groups with no concentration, as a sample in them has no volume or mass: {}.": (
                names[some_lack_amount & some_have_amount]
            ),
            "Groups with no concentration, as their samples' units differ: {}.": (
                names[~some_lack_amount & np.isnan(pools.amount)]
            ),
            "Equal volumes were added up. If they are one sample's sieve fractions, say so in a "
            "column 'fraction of'. Groups: {}.": names[np.unique(with_equal_amounts["pool"])],
        }
    )
