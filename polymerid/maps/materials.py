"""Which neighbouring pieces are of one material, and which are only its rim, middle or mixture."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from polymerid.maps.features import directions, products, unmix
from polymerid.maps.naming import Names
from polymerid.maps.pieces import Pieces

# The cosine with a mixture of its neighbours, above which a group is only that mixture.
_EXPLAINED, _EXPLAINED_IF_UNKNOWN = 0.9, 0.75
_ENCLOSED = 0.85  # The share of a thick middle's border that is with other pieces.
KIN = 0.7
BANDLESS = 0.9
MID=0.5


class Material(NamedTuple):
    """Pieces of one material. The `own` ones give its spectrum, and the `shared` only extent."""

    own: np.ndarray
    shared: np.ndarray


def find_materials(pieces: Pieces, names: Names) -> list[Material]:
    unit = directions(pieces.features)
    is_bandless = ~names.is_named & (unit[:, -1] > BANDLESS)
    name = np.where(names.is_named, np.unique(names.best_match, return_inverse=True)[1], -1 - is_bandless)
    one, other = (pieces.contacts + pieces.around).nonzero()
    one, other = one[name[one] == name[other]], other[name[one] == name[other]]
    is_kin = names.is_plastic[one] | (products(unit[one], unit[other]) > KIN)
    group = _connected(one[is_kin], other[is_kin], len(name))
    material = _connected(*_parts_and_wholes(pieces, names, group), group.max() + 1)[group]

    votes = np.bincount(group, sureness(pieces, names))
    by_votes = np.argsort(votes[group], kind="stable")
    leading = np.zeros(material.max() + 1, int)
    leading[material[by_votes]] = group[by_votes]
    is_own = group == leading[material]
    members = np.split(np.argsort(material, kind="stable"), np.bincount(material).cumsum()[:-1])
    return [Material(some[is_own[some]], some[~is_own[some]]) for some in members]


def sureness(pieces: Pieces, names: Names) -> np.ndarray:
    """Each piece's say in its particle's name. A saturated middle must not drown the rest."""
    return pieces.mass * (names.confidence**4 + 0.02)


def _connected(one: np.ndarray, other: np.ndarray, count: int) -> np.ndarray:
    links = csr_array((np.ones(len(one), bool), (one, other)), (count, count))
    return connected_components(links, directed=False)[1]


def _parts_and_wholes(
    pieces: Pieces, names: Names, group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The groups that are no particles of their own, and the group that each is a part of."""
    members = csr_array((np.ones(len(group), np.float32), (group, np.arange(len(group)))))
    mass, pixels = members @ pieces.mass, members @ pieces.pixels
    is_named = members @ (pieces.mass * names.is_named) > mass / 2
    is_plastic = members @ (pieces.mass * names.is_plastic) > 0
    features = members @ (pieces.features * pieces.mass[:, None]) / mass[:, None]
    contacts = members @ pieces.contacts @ members.T
    border = 8 * pixels - contacts.diagonal()
    contacts.setdiag(0)

    part, whole = contacts.tocoo().coords
    lengths = contacts.tocoo().data
    is_heavier = mass[whole] > mass[part]
    first = _best(part, whole, lengths * is_heavier, len(mass))
    second = _best(part, whole, lengths * is_heavier * (whole != first[part]), len(mass))
    unit = np.vstack([directions(features), np.zeros(features.shape[1])])
    one, other = unit[first], unit[second]
    amounts = np.array([unmix(features, one, other), unmix(features, other, one)]).clip(0)
    mixture = directions(amounts[0, :, None] * one + amounts[1, :, None] * other)
    signal = np.sqrt((products(features, features) - features.shape[1] / pixels).clip(1e-9))
    least = np.where(is_named, _EXPLAINED, _EXPLAINED_IF_UNKNOWN)
    is_mixture = products(features, mixture) > least * signal
    is_mixture &= is_named | (unit[:-1, -1] < BANDLESS) | (one[:, -1] > BANDLESS)
    host = np.where(is_mixture, np.where(amounts[0] >= amounts[1], first, second), -1)

    rim = _best(part, whole, lengths, len(mass))
    is_middle = ~is_named & (contacts.sum(axis=1) > _ENCLOSED * border) & (host < 0)
    is_middle &= is_plastic[rim] | (pixels[rim] < 4 * pixels)
    is_middle &= contacts[np.arange(len(rim)), rim] > MID * border
    host[is_middle] = rim[is_middle]
    return np.flatnonzero(host >= 0), host[host >= 0]


def _best(part: np.ndarray, whole: np.ndarray, score: np.ndarray, count: int) -> np.ndarray:
    """For each group, its pair's `whole` with the highest score over 0, or else -1."""
    order = np.argsort(score, kind="stable")[np.count_nonzero(score == 0) :]
    best = np.full(count, -1)
    best[part[order]] = whole[order]
    return best
