"""Particles by sample or group, with concentrations, composition and the test against blanks."""

from __future__ import annotations

from collections.abc import Container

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
    kinds, codes = _kinds(particles, kind)
    pools = Pools.of_samples(fractions)
    counts = _tally(fraction_rows, codes, (len(fractions), len(kinds)))
    samples = pools.described()
    rows = samples.take(np.repeat(samples.index, len(kinds))).reset_index(drop=True)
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
    classes, class_codes = particle_classes(particles, counting, but=list(groups))
    kinds, codes = _kinds(particles, kind)
    width = len(classes) * len(kinds)
    if len(fractions) * width > MAX_CELLS:
        raise InputError(
            f"Grouping by {', '.join(classes)} gives {len(classes):,} kinds of particle, "
            "which are too many. For sizes, group by size_class."
        )
    counts = _tally(fraction_rows, class_codes * len(kinds) + codes, (len(fractions), width))
    figures = _figures(counts, pools, kinds, len(classes))
    figures.insert(figures.columns.get_loc("estimated_total"), "share", figures["percent"] / 100)
    figures["samples"] = np.repeat(pools.sum(pools.is_new_sample.astype(int)), width)
    named = groups.merge(classes, how="cross")[list(counting.by)]
    named = named.take(np.repeat(named.index, len(kinds))).reset_index(drop=True)
    return pd.concat([named, figures], axis=1)


def shown_materials(found: Container[str]) -> list[str]:
    return [name for name in MATERIALS if name != "unassigned" or name in found]


def _kinds(particles: pd.DataFrame, kind: str) -> tuple[pd.DataFrame, np.ndarray]:
    """The polymers that were found, or the materials, in order. And each particle's row there."""
    codes, found = pd.factorize(particles[kind])
    if kind == "material":
        kinds = pd.DataFrame({kind: shown_materials(found)})
    else:
        examples = np.zeros(len(found), int)
        examples[codes] = np.arange(len(codes))
        pairs = sorted(
            zip(particles["material"].iloc[examples], found, strict=True),
            key=lambda pair: (MATERIALS.index(pair[0]), pair[1]),
        )
        kinds = pd.DataFrame(pairs, columns=["material", kind], dtype="str")
    return kinds, pd.Index(kinds[kind]).get_indexer(found)[codes]


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How many particles have each row and column."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def _figures(
    counts: np.ndarray, pools: Pools, kinds: pd.DataFrame, classes: int = 1
) -> pd.DataFrame:
    """What follows from `counts`, (fractions, classes x kinds), with a row for each pool's cell."""
    count, found = pools.sum(counts).ravel(), pools.estimate(counts)
    (count_low, count_high), (low, high) = poisson_interval(count), found.interval()
    amount, width = pools.amount[:, None], counts.shape[1]
    kind = np.tile(np.arange(len(kinds)), len(amount) * classes)
    is_plastic = (kinds["material"] == "plastic").to_numpy()
    by_class = WeightedCount(
        found.total.reshape(len(amount), classes, len(kinds)),
        found.variance.reshape(len(amount), classes, len(kinds)),
        found.heaviest[..., None],
    )
    columns = {
        **{name: values.array.take(kind) for name, values in kinds.items()},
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
        **(_composition("percent_of_plastics", by_class, is_plastic) if "polymer" in kinds else {}),
    }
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
