"""Particles by sample or group, with concentrations, composition and the test against blanks."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.survey.counting.blanks import against_blanks
from polymerid.survey.counting.groups import group_fractions, particle_classes
from polymerid.survey.counting.intervals import WeightedCount, poisson_interval, proportion_interval
from polymerid.survey.counting.pools import Pools
from polymerid.survey.samples.columns import carried
from polymerid.survey.settings import Counting

MATERIALS = ("plastic", "natural", "unassigned", "unknown")
MAX_CELLS = 2_000_000


def count_samples(
    particles: pd.DataFrame, fraction_rows: np.ndarray, fractions: pd.DataFrame, kind: str
) -> pd.DataFrame:
    """A row for each sample and each `kind`: "polymer" or "material".

    `fraction_rows` is each particle's row of `fractions`.
    """
    kinds = _kinds(particles, kind)
    counts = _tally(particles, fraction_rows, len(fractions), kinds)
    pools = Pools.of_samples(fractions)
    samples = pools.described()
    rows = _repeated(samples, len(kinds))
    parts = [rows[["sample", "blank"]], _figures(counts, pools, kinds), rows[carried(samples)]]
    table = pd.concat(parts, axis=1)
    table.insert(table.columns.get_loc("estimated_total"), "share_analysed", rows["share_analysed"])
    return table


def count_groups(
    particles: pd.DataFrame,
    fraction_rows: np.ndarray,
    fractions: pd.DataFrame,
    counting: Counting,
    kind: str,
) -> pd.DataFrame:
    """A row for each group and each `kind`. Blanks are in no group."""
    pools, groups = group_fractions(fractions, counting.by)
    classes, class_rows = particle_classes(particles, counting, but=list(groups))
    kinds = _kinds(particles, kind)
    if len(fractions) * len(classes) * len(kinds) > MAX_CELLS:
        raise InputError(
            f"Grouping by {', '.join(classes)} gives {len(classes):,} kinds of particle, "
            "which are too many. For sizes, group by size_class."
        )
    rows = fraction_rows * len(classes) + class_rows
    counts = _tally(particles, rows, len(fractions) * len(classes), kinds)
    counts = counts.reshape(len(fractions), len(classes) * len(kinds))
    figures = _figures(counts, pools, kinds, len(classes))
    figures.insert(figures.columns.get_loc("estimated_total"), "share", figures["percent"] / 100)
    figures["samples"] = np.repeat(pools.sum(pools.is_new_sample.astype(int)), counts.shape[1])
    values = groups.merge(classes, how="cross")[list(counting.by)]
    return pd.concat([_repeated(values, len(kinds)), figures], axis=1)


def count_survey(
    particles: pd.DataFrame, fraction_rows: np.ndarray, fractions: pd.DataFrame
) -> dict[str, int]:
    """The particles of each material. Those of the blanks stand apart, unless all are blanks."""
    materials = _kinds(particles, "material")
    counts = _tally(particles, fraction_rows, len(fractions), materials)
    is_apart = fractions["blank"].to_numpy() & ~fractions["blank"].all()
    totals = counts[~is_apart].sum(axis=0).tolist()
    figures = {"particles": sum(totals), **dict(zip(materials["material"], totals, strict=True))}
    if is_apart.any():
        figures["more in the blanks"] = int(counts[is_apart].sum())
    return figures


def _tally(particles: pd.DataFrame, rows: np.ndarray, size: int, kinds: pd.DataFrame) -> np.ndarray:
    """(size, kinds): how many particles of each kind are in each row. All else follows from it."""
    kind = kinds.columns[-1]
    columns = pd.Categorical(particles[kind], kinds[kind]).codes
    counts = np.bincount(rows * len(kinds) + columns, minlength=size * len(kinds))
    return counts.reshape(size, len(kinds))


def _kinds(particles: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The materials, or the polymers that were found with their materials."""
    if kind == "material":
        has_unassigned = (particles["material"] == "unassigned").any()
        return pd.DataFrame(
            {kind: [name for name in MATERIALS if name != "unassigned" or has_unassigned]}
        )
    found = particles[["material", "polymer"]].drop_duplicates("polymer", keep="last").to_numpy()
    ordered = sorted(found, key=lambda pair: (MATERIALS.index(pair[0]), pair[1]))
    return pd.DataFrame(ordered, columns=["material", "polymer"], dtype="str")


def _repeated(table: pd.DataFrame, times: int) -> pd.DataFrame:
    return table.loc[table.index.repeat(times)].reset_index(drop=True)


def _figures(
    counts: np.ndarray, pools: Pools, kinds: pd.DataFrame, classes: int = 1
) -> pd.DataFrame:
    """A row for each pool, class and kind, from `counts` as (fractions, classes x kinds)."""
    count, found = pools.sum(counts).ravel(), pools.estimate(counts)
    count_low, count_high = poisson_interval(count)
    low, high = found.interval()
    amount, width = pools.amount[:, None], counts.shape[1]
    kind_rows = np.tile(np.arange(len(kinds)), len(amount) * classes)
    by_class = WeightedCount(
        found.total.reshape(len(amount), classes, len(kinds)),
        found.variance.reshape(len(amount), classes, len(kinds)),
        found.heaviest[..., None],
    )
    columns = {
        **{name: values.array.take(kind_rows) for name, values in kinds.items()},
        "count": count,
        "count_low": count_low,
        "count_high": count_high,
        "estimated_total": found.total.ravel(),
        "amount": np.repeat(amount, width),
        "unit": pd.array(pools.unit, "str").repeat(width),
        "concentration": (found.total / amount).ravel(),
        "concentration_low": (low / amount).ravel(),
        "concentration_high": (high / amount).ravel(),
        **against_blanks(counts, pools),
        **_composition("percent", by_class, np.ones(len(kinds), bool)),
    }
    if "polymer" in kinds:
        is_plastic = (kinds["material"] == "plastic").to_numpy()
        columns |= _composition("percent_of_plastics", by_class, is_plastic)
    return pd.DataFrame(columns, copy=False)


def _composition(name: str, found: WeightedCount, among: np.ndarray) -> dict[str, np.ndarray]:
    """Each kind's percentage of the kinds `among`, which run along the last axis."""
    total, variance = found.total[..., among], found.variance[..., among]
    whole = total.sum(axis=-1, keepdims=True)
    part = found._replace(total=total, variance=variance)
    others = variance.sum(axis=-1, keepdims=True) - variance
    limits = proportion_interval(part, found._replace(total=whole - total, variance=others))
    columns = np.full((3, *found.total.shape), np.nan)
    with np.errstate(invalid="ignore"):
        columns[..., among] = np.where(whole > 0, 100 * np.array([total / whole, *limits]), np.nan)
    return dict(zip((name, f"{name}_low", f"{name}_high"), columns.reshape(3, -1), strict=True))
