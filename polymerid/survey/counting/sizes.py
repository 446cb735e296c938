"""How particles are spread over classes of size."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import pandas as pd

from polymerid.survey.counting.pools import Pools
from polymerid.survey.samples.columns import carried
from polymerid.survey.settings import Counting


def count_by_size(
    particles: pd.DataFrame, fraction_rows: np.ndarray, pools: Pools, counting: Counting
) -> pd.DataFrame:
    """A row for each `pool`, polymer and class that has particles."""
    is_sized = particles["length_um"].notna().to_numpy() & (pools.pool[fraction_rows] >= 0)
    sized, rows = particles[is_sized], fraction_rows[is_sized]
    place, edges = _places(sized, counting), np.array(counting.size_edges)
    keys = sized[["material", "polymer", "size_unit"]]
    keys = keys.assign(size_from=edges[place], size_to=edges[place + 1])
    weights = keys.assign(pool=pools.pool[rows], weight=1 / pools.share[rows, 0])
    by_class = weights.groupby(["pool", *keys])["weight"]
    return by_class.agg(count="size", estimated_total="sum").reset_index()


def sizes_of_samples(sizes: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """The rows of sizes.csv, from `count_by_size` with a pool for each of `samples`."""
    about = samples.take(sizes["pool"]).set_axis(sizes.index)
    sizes = sizes.assign(
        concentration=sizes["estimated_total"] / about["amount"], unit=about["unit"]
    )
    parts = [about["sample"], sizes.drop(columns="pool"), about[carried(samples)]]
    return pd.concat(parts, axis=1).sort_values("sample", kind="stable", ignore_index=True)


def size_classes(particles: pd.DataFrame, counting: Counting) -> pd.Categorical:
    """Each particle's class, such as "20-50 µm", or "" if its size in µm is not known."""
    names = [f"{low:g}-{high:g} µm" for low, high in pairwise(counting.size_edges)]
    names[-1] = f"{counting.size_edges[-2]:g} µm and over"
    places = np.where(particles["size_unit"] == "um", _places(particles, counting), len(names))
    return pd.Categorical.from_codes(places, [*names, ""])


def _places(particles: pd.DataFrame, counting: Counting) -> np.ndarray:
    """Fibres go by their curve."""
    lengths = particles["fibre_length_um"].fillna(particles["length_um"]).to_numpy(float)
    return np.searchsorted(counting.size_classes, lengths, "right")
