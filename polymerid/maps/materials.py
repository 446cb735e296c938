"""Which neighbouring pieces are of one material, and which are only its rim, middle or mixture."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from polymerid.maps.features import SAME_MATERIAL, directions, is_bandless, products, unmix
from polymerid.maps.naming import Names
from polymerid.maps.pieces import Pieces

_SIMILAR = 0.75  # The cosine that stands in for SAME_MATERIAL where no plastic is named.
_ENCLOSED = 0.85  # The share of a thick middle's border that is with other pieces.


class Material(NamedTuple):
    """Pieces of one material. The `own` ones give its spectrum, and the `shared` only extent."""

    own: np.ndarray
    shared: np.ndarray


def find_materials(pieces: Pieces, names: Names) -> list[Material]:
    group = _groups(pieces, names)
    material = _connected(*_parts_and_wholes(pieces, names, group), group.max() + 1)[group]
    votes = np.bincount(group, pieces.mass * sureness(names))
    is_own = group == _best(material, group, votes[group], material.max() + 1)[material]
    members = np.split(np.argsort(material, kind="stable"), np.bincount(material).cumsum()[:-1])
    return [Material(some[is_own[some]], some[~is_own[some]]) for some in members]


def sureness(names: Names) -> np.ndarray:
    """Each piece's say in its particle's name. A saturated middle must not drown the rest."""
    return names.confidence.astype(float) ** 4 + 0.02


def _groups(pieces: Pieces, names: Names) -> np.ndarray:
    """Numbers that nearby pieces share if they have one name. Unless a plastic, they look alike."""
    features = pieces.features.copy()
    features[names.is_named, -1] = 0  # Residue at the edge of soot is darker, but is still residue.
    unit = directions(features)
    numbers = np.unique(names.best_match, return_inverse=True)[1]
    name = np.select([names.is_named, is_bandless(unit)], [numbers, -1], -2)
    pairs = np.array((pieces.contacts + pieces.around).nonzero())
    one, other = pairs[:, name[pairs[0]] == name[pairs[1]]]
    joins = names.is_plastic[one] | (products(unit[one], unit[other]) > _SIMILAR)
    return _connected(one[joins], other[joins], len(name))


def _parts_and_wholes(
    pieces: Pieces, names: Names, group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The groups that are no particles of their own, and the group that each is a part of."""
    members = csr_array((np.ones(len(group), np.float32), (group, np.arange(len(group)))))
    mass, pixels = members @ pieces.mass, members @ pieces.pixels
    is_named, is_plastic = members @ names.is_named > 0, members @ names.is_plastic > 0
    features = members @ (pieces.features * pieces.mass[:, None]) / mass[:, None]
    contacts = (members @ pieces.contacts @ members.T).tocoo()
    part, whole = contacts.coords
    lengths = contacts.data * (part != whole)

    # A rim, or a place where two particles meet, is a mixture of heavier neighbours.
    with_heavier = lengths * (mass[whole] > mass[part])
    first = _best(part, whole, with_heavier, len(mass))
    second = _best(part, whole, with_heavier * (whole != first[part]), len(mass))
    unit = np.vstack([directions(features), np.zeros(features.shape[1])])  # The last is for none.
    one, other = unit[first], unit[second]
    amounts = np.array([unmix(features, one, other), unmix(features, other, one)]).clip(0)
    mixture = directions(amounts[0, :, None] * one + amounts[1, :, None] * other)
    signal = np.sqrt((products(features, features) - features.shape[1] / pixels).clip(1e-9))
    is_mixture = products(features, mixture) > np.where(is_named, SAME_MATERIAL, _SIMILAR) * signal
    is_mixture &= is_named | ~is_bandless(unit[:-1]) | is_bandless(one)
    host = np.where(is_mixture, np.where(amounts[0] >= amounts[1], first, second), -1)

    # A thick middle has no name, and lies within a rim. Soot on a wide residue is no such thing.
    rim = _best(part, whole, lengths, len(mass))
    border = 8 * pixels - contacts.diagonal()
    is_enclosed = np.bincount(part, lengths, len(mass)) > _ENCLOSED * border
    is_rim = is_plastic[rim] | (pixels[rim] < 4 * pixels)
    host = np.where(~is_mixture & ~is_named & is_enclosed & is_rim, rim, host)
    return np.flatnonzero(host >= 0), host[host >= 0]


def _connected(one: np.ndarray, other: np.ndarray, count: int) -> np.ndarray:
    links = csr_array((np.ones(len(one), bool), (one, other)), (count, count))
    return connected_components(links, directed=False)[1]


def _best(keys: np.ndarray, values: np.ndarray, score: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` keys, its value with the highest score over 0, or else -1."""
    order = np.argsort(-score, kind="stable")[: np.count_nonzero(score)]
    found, firsts = np.unique(keys[order], return_index=True)
    best = np.full(count, -1)
    best[found] = values[order[firsts]]
    return best
