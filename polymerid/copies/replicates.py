"""Replicates so clean that they differ no more than copies may.

No pair of them shows it, but their number does. Exports of one measurement come in different forms,
with other decimals or on another axis, while replicates are all written alike.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from polymerid.evaluation import duplicates

_EQUAL, _NEARLY_COPIES = 0.05, 3  # Mismatches, where copies have up to 1.
_MOST_EXPORTS = 4  # One measurement has at most this many that are written alike and yet differ.
# Changes in the bands, as shares of their range. A rescaled copy has more than either.
_UNCHANGED, _UNSCALED = 1e-6, 0.002


def part_replicates(signatures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`copy_groups`, in which only equal rows stay together where a group holds replicates.

    Also returns the pairs among those that may be copies all the same, the likeliest first, and
    each row's form. They are for `join_unlike`, once better evidence has been used.
    """
    groups, forms = duplicates.copy_groups(signatures), duplicates.forms(signatures)
    firsts = _firsts(groups, forms)
    later = np.flatnonzero(firsts != np.arange(len(firsts)))
    later = later[duplicates.changes(signatures, firsts[later], later) > _UNCHANGED]
    if not len(later):
        return groups, np.empty((0, 2), int), forms

    equal, is_doubtful = groups.copy(), np.isin(groups, groups[later])
    equal[is_doubtful] = len(groups) + duplicates.copy_groups(signatures[is_doubtful], _EQUAL)
    later = later[equal[later] != equal[firsts[later]]]
    distinct = np.unique(_firsts(equal, forms))
    crowds = _firsts(duplicates.copy_groups(signatures, _NEARLY_COPIES), forms)
    is_crowded = np.bincount(crowds[distinct], minlength=len(crowds))[crowds[later]] > _MOST_EXPORTS
    # Saving the same values twice with the same decimals would have made them equal.
    is_remeasured = duplicates.is_rounded(signatures)[later]
    is_remeasured &= duplicates.changes(signatures, firsts[later], later) < _UNSCALED
    is_parted = np.isin(groups, groups[later[is_crowded | is_remeasured]])

    parted = distinct[is_parted[distinct]]
    links = parted[duplicates.nearest_copies(signatures[parted])]
    return np.where(is_parted, equal, groups), links, forms


def join_unlike(
    groups: np.ndarray, links: Sequence[Sequence[int]] | np.ndarray, kinds: np.ndarray
) -> np.ndarray:
    """Join the groups of each pair of rows in turn, unless both have a row of the same kind.

    The new groups are numbered from 0 in order of appearance.
    """
    linked = groups[np.array(links, int).reshape(-1, 2)]
    held: dict[int, set[Hashable]] = {group: set() for group in linked.ravel().tolist()}
    for row in np.flatnonzero(np.isin(groups, linked)):
        held[groups[row]].add(kinds[row])
    joined = np.arange(groups.max(initial=-1) + 1)
    members = {group: [group] for group in held}
    for pair in linked:
        one, other = joined[pair]
        if held[one].isdisjoint(held[other]):
            held[one] |= held.pop(other)
            joined[members[other]] = one
            members[one] += members.pop(other)
    return pd.factorize(joined[groups])[0]


def _firsts(groups: np.ndarray, forms: np.ndarray) -> np.ndarray:
    """For each row, the first of its group that is written alike."""
    both = groups * (forms.max(initial=0) + 1) + forms
    _, firsts, numbers = np.unique(both, return_index=True, return_inverse=True)
    return firsts[numbers]
