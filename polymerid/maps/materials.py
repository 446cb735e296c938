"""Which neighbouring pieces are of one material, and which are only a rim or a mixture."""

from __future__ import annotations

from collections import Counter
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, triu

from polymerid.classes import UNKNOWN
from polymerid.maps.features import slope_directions
from polymerid.maps.pieces import Likeness, Pieces, join_alike, products

# The likeness that joins two pieces if both have one name, if one has none, and if they have two.
_ONE_NAME, _NO_NAME, _TWO_NAMES = 0.3, 0.75, 0.9
_ONE_GUESS = 0.55  # If one has none, but its best match is the other's name.
_ALONGSIDE, _ENCLOSED = 0.4, 0.85  # Shares of a group's border that are with other groups.
_FRINGE = 0.9  # A group with this share of its mass `outshone` is only the edge of another.
_LEAST_HOST = 0.1  # Hosts need this share of a group's mass, so that specks cannot absorb it.
_LEAST_NAMED_FRINGE = 4  # Pixels. Fewer are blur, whatever name they get.
# The cosine with a mixture of its neighbours, above which a group is that mixture.
_EXPLAINED, _EXPLAINED_IF_UNKNOWN = 0.9, 0.8


class Material(NamedTuple):
    """Touching pieces of one material. `shared` pieces may belong to a neighbouring one too."""

    own: list[int]
    shared: list[int]


def find_materials(
    pieces: Pieces, wavenumbers: np.ndarray, names: np.ndarray, guesses: np.ndarray
) -> list[Material]:
    shapes, is_named = slope_directions(wavenumbers, pieces.spectra), names != UNKNOWN
    is_opaque = pieces.is_dark & ~is_named

    def are_alike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        least = np.where(names[one] == names[other], _ONE_NAME, _TWO_NAMES)
        least[~(is_named[one] & is_named[other])] = _NO_NAME
        least[(is_named[one] != is_named[other]) & (guesses[one] == guesses[other])] = _ONE_GUESS
        return (products(shapes, one, other) > least) | (is_opaque[one] & is_opaque[other])

    pairs = np.array(triu(pieces.contacts).nonzero())
    leader = join_alike(pairs, pieces.mass, are_alike)
    hosts = _hosts(_Groups.of(pieces, leader), is_named, is_opaque, are_alike)
    # A particle may continue beyond a mixture, a fibre or a gap. `find_regions` decides later.
    bridges = [
        pair for sides in hosts.values() for pair in permutations(sides, 2) if pair[0] < pair[1]
    ]
    near = leader[pieces.near]
    near = near[:, (near[0] != near[1]) & ~np.isin(near, list(hosts)).any(axis=0)]
    pairs = np.hstack([near, np.array(bridges, int).reshape(-1, 2).T])
    joined = join_alike(pairs, pieces.mass, are_alike).tolist()

    materials = {joined[group]: Material([], []) for group in leader.tolist() if group not in hosts}
    for piece, group in enumerate(leader.tolist()):
        if group not in hosts:
            materials[joined[group]].own.append(piece)
        for host in {joined[host] for host in hosts.get(group, ())}:
            materials[host].shared.append(piece)
    return list(materials.values())


class _Groups(NamedTuple):
    """The sums of `Pieces` over each group, in the row of its leader. `features` is a mean."""

    pixels: np.ndarray
    mass: np.ndarray
    outshone: np.ndarray
    outside: np.ndarray
    features: np.ndarray
    borders: dict[int, dict[int, int]]

    @classmethod
    def of(cls, pieces: Pieces, leader: np.ndarray) -> _Groups:
        count = len(leader)
        members = csr_array((np.ones(count), (leader, np.arange(count))), (count, count))
        contacts = (members @ pieces.contacts @ members.T).tocoo()
        borders: dict[int, dict[int, int]] = {}
        for one, other, length in (
            np.column_stack([*contacts.coords, contacts.data]).astype(int).tolist()
        ):
            if one != other:
                borders.setdefault(one, {})[other] = length
        summed = np.bincount(pieces.of_pixel), pieces.mass, pieces.outshone, pieces.outside
        pixels, mass, outshone, outside = (members @ of_pieces for of_pieces in summed)
        features = members @ (pieces.features * pieces.mass[:, None]) / mass.clip(1e-9)[:, None]
        return cls(pixels, mass, outshone, outside, features, borders)


def _hosts(
    groups: _Groups, is_named: np.ndarray, is_opaque: np.ndarray, are_alike: Likeness
) -> dict[int, set[int]]:
    """For each group that is not a particle of its own, the groups that it is a part of."""
    hosts: dict[int, set[int]] = {}
    for group in sorted(groups.borders, key=lambda group: (is_named[group], groups.mass[group])):
        border, outside = groups.borders[group], groups.outside[group]
        around = Counter[int]()
        for other, length in border.items():
            around.update(dict.fromkeys(_in_the_end({other}, hosts) - {group}, length))
        own_rim = sum(length for other, length in border.items() if hosts.get(other) == {group})
        enclosure = 1 - (own_rim + outside) / (sum(border.values()) + outside)
        # Scattering at an edge distorts a spectrum beyond what any mixture explains.
        is_fringe = groups.outshone[group] > _FRINGE * groups.mass[group]
        is_alongside, is_unknown = enclosure > _ALONGSIDE, not is_named[group]
        if not around or groups.mass[list(around)].sum() < _LEAST_HOST * groups.mass[group]:
            continue
        if not (is_fringe or is_alongside or is_unknown):
            continue
        if is_unknown and enclosure > _ENCLOSED and (is_opaque[group] or len(around) == 1):
            hosts[group] = {around.most_common(1)[0][0]}  # A thick middle, within its rim.
        elif is_fringe and (is_unknown or groups.pixels[group] < _LEAST_NAMED_FRINGE):
            hosts[group] = set(around)
        elif is_fringe or not are_alike(np.full(len(around), group), np.array([*around])).any():
            noise = groups.features.shape[1] / groups.pixels[group]
            explained = _explained(groups.features[group], groups.features[list(around)], noise)
            if explained > (_EXPLAINED_IF_UNKNOWN if is_unknown and is_alongside else _EXPLAINED):
                hosts[group] = set(around)
    return {group: _in_the_end(around, hosts) for group, around in hosts.items()}


def _in_the_end(groups: set[int], hosts: dict[int, set[int]]) -> set[int]:
    """Replace each group that has hosts by those hosts, until none has any."""
    while guests := groups & hosts.keys():
        groups = (groups - guests).union(*(hosts[guest] for guest in guests))
    return groups


def unmix(vectors: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """How much of each of the `parts` (rows) is in each vector; never less than none."""
    gram = parts @ parts.T
    gram.flat[:: len(gram) + 1] *= 1.001  # Two parts may be all but equal.
    return np.linalg.solve(gram, parts @ vectors.T).T.clip(0)


def _explained(vector: np.ndarray, parts: np.ndarray, noise: float) -> float:
    """The cosine between a vector and the nearest mixture of `parts`, corrected for noise."""
    mixture = unmix(vector, parts) @ parts
    return vector @ mixture / np.sqrt((mixture @ mixture) * max(vector @ vector - noise, 0) + 1e-9)
