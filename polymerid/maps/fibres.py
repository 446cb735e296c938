"""Fibres of one polymer that cross: only their shape tells them apart."""

from __future__ import annotations

from itertools import combinations

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from polymerid.maps.outlines import Region
from polymerid.maps.sizes import FIBRE_RATIO, is_slender, measure, pixel_graph

_ARM = 2  # Widths, by which an end must stick out from the other fibres.
_MOST_ENDS = 12


def uncrossed(region: Region) -> list[Region]:
    """The fibres that make up a region, or else the region itself."""
    mask = region.mask
    if not is_slender(mask, 2 * FIBRE_RATIO):
        return [region]
    depth = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1][mask]
    if len(depth) < FIBRE_RATIO * (2 * depth.max() - 1) ** 2:
        return [region]
    graph, width = pixel_graph(mask), max(4 * depth.mean() - 2, 2)
    lines = _centre_lines(graph, depth, np.argwhere(mask) @ [1j, 1], width)
    if len(lines) < 2:
        return [region]

    distances = np.array([dijkstra(graph, indices=line, min_only=True) for line in lines])
    fibres = []
    for is_near in distances <= np.maximum(distances.min(axis=0), width / 2):
        own = np.zeros_like(mask)
        own[mask] = is_near
        level = np.where(mask & ~own, np.nan, region.level)
        if np.isnan(measure(own, level, (0, 0), (1, 1)).fibre_length):
            return [region]
        fibres.append(region._replace(mask=own, level=level))
    return fibres


def _centre_lines(
    graph: csr_array, depth: np.ndarray, places: np.ndarray, width: float
) -> list[list[int]]:
    """The pixels along each fibre. Two ends are of one fibre if the way between is smoothest."""
    along_middle = graph.multiply(1 / depth).tocsr()
    ends = [int(dijkstra(graph, indices=0).argmax())]
    ways = [dijkstra(along_middle, indices=ends[0], return_predecessors=True)[1]]
    reached = ends.copy()
    while (away := dijkstra(graph, indices=reached, min_only=True)).max() > _ARM * width:
        if len(ends) == _MOST_ENDS or np.isinf(away).any():
            return []
        ends.append(int(away.argmax()))
        reached += _way(ways[0], ends[-1])
        ways.append(dijkstra(along_middle, indices=ends[-1], return_predecessors=True)[1])

    def bend(line: list[int]) -> float:
        span = max(min(round(_ARM * width), len(line) // 3), 1)
        chords = places[line][span:] - places[line][:-span]
        return np.abs(np.angle(chords[span:] / chords[:-span])).max(initial=0)

    between = {
        pair: _way(ways[pair[0]], ends[pair[1]]) for pair in combinations(range(len(ends)), 2)
    }
    lines, left = [], set(range(len(ends)))
    for pair in sorted(between, key=lambda pair: bend(between[pair])):
        if left.issuperset(pair):
            lines.append(between[pair])
            left -= set(pair)
    if lines and left:  # One fibre ends on another.
        from_others = dijkstra(along_middle, True, np.concatenate(lines), True, min_only=True)[1]
        lines.append(_way(from_others, ends[left.pop()]))
    return lines


def _way(predecessors: np.ndarray, end: int) -> list[int]:
    way = [end]
    while predecessors[way[-1]] >= 0:
        way.append(predecessors[way[-1]])
    return way
