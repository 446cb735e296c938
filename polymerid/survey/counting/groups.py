"""Which fractions and particles make a group, and what a reader should know of the groups."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from polymerid.io.names import merge_spellings, natural_order, notes_naming
from polymerid.survey.counting.blanks import compare
from polymerid.survey.counting.pools import Pools
from polymerid.survey.counting.sieves import sieve_columns
from polymerid.survey.counting.sizes import size_classes
from polymerid.survey.samples.headings import describes_particles, names_sieves
from polymerid.survey.samples.sieve_names import sieve_order
from polymerid.survey.settings import Counting


def group_fractions(fractions: pd.DataFrame, by: Sequence[str]) -> tuple[Pools, pd.DataFrame]:
    """Pool the fractions by those of the columns that they have. Also gives each pool's values."""
    keys = fractions[[name for name in by if name in fractions]]
    if "fraction_of" in keys:
        wholes = keys["fraction_of"]
        keys = keys.assign(fraction_of=wholes.where(wholes != "", fractions["sample"]))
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


def _distinct(table: pd.DataFrame, sieves: Collection[str] = ()) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct rows in order, whatever their case, and each row's place among them."""
    places, columns = np.zeros(len(table), int), {}
    for name, cells in table.items():
        codes, typed = pd.factorize(cells, use_na_sentinel=False)
        values = merge_spellings("" if pd.isna(cell) else cell for cell in typed)
        is_sieve = name in sieves or names_sieves(name)
        order = sorted(set(values) - {""})
        order = [*sorted(order, key=sieve_order if is_sieve else natural_order), ""]
        ranks = pd.Index(order).get_indexer(values)[codes]
        places = pd.factorize(places * len(order) + ranks, sort=True)[0]
        columns[name] = values[codes]
    examples = np.zeros(places.max(initial=-1) + 1, int)
    examples[places] = np.arange(len(places))
    rows = {name: values[examples] for name, values in columns.items()}
    return pd.DataFrame(rows, pd.RangeIndex(len(examples)), dtype="str"), places


def notes_on_counts(fractions: pd.DataFrame, by: Sequence[str]) -> list[str]:
    notes = []
    if fractions["blank"].any():
        alone = fractions["batch"][~compare(fractions).portions.any(axis=1) & ~fractions["blank"]]
        notes = notes_naming(
            {"Batches with no blank, so not compared with any: {}.": alone.unique()}
        )
    if not by:
        return notes
    pools, values = group_fractions(fractions, by)
    names = np.array([" / ".join(row) or "(no name)" for row in values.to_numpy()], object)
    measured = fractions["amount"].notna().to_numpy()
    lacks_one, has_one = pools.max(~measured), pools.max(measured)
    pooled = fractions.assign(pool=pools.pool)[pools.pool >= 0]
    wholes = pooled[(pooled["fraction_of"] == "") & pooled["amount"].notna()]
    alike = wholes[wholes.duplicated(["pool", "amount", "unit"])]
    of_particles = [name for name in by if name not in {*fractions, "size_class"}]
    empty = pooled.loc[~pooled["is_counted"], ["sample", *sieve_columns(fractions)[:1]]]
    return notes + notes_naming(
        {
            "These sieves have no folder, so are taken to have held nothing: {}.": [
                f"{sample} ({sieve})" for sample, sieve in empty.to_numpy()
            ],
            "These vary within samples, so each value's concentration is over all of the group's "
            "volume or mass: {}.": [
                name for name in of_particles if has_one.any() and not describes_particles(name)
            ],
            "Groups with no concentration, as a sample in them has no volume or mass: {}.": (
                names[lacks_one & has_one]
            ),
            "Groups with no concentration, as their samples' units differ: {}.": (
                names[~lacks_one & np.isnan(pools.amount)]
            ),
            "Equal volumes were added up. If they are one sample's sieve fractions, say so in a "
            "column 'fraction of'. Groups: {}.": names[np.unique(alike["pool"])],
        }
    )
