"""Cuts grown trees back, for `max_leaf_nodes` and `ccp_alpha`.

A node's split does not depend on when it is made, so the tree grown best first is part of the
full one. Nodes are numbered through the whole forest here.
"""

import heapq
from dataclasses import replace

import numpy as np

from polymerid.trees.forest import Forest
from polymerid.trees.kernels.layout import OUTPUT, Trees


def prune(forest: Forest, max_leaves: int | None, alpha: float) -> Forest:
    """Keeps each tree's best `max_leaves`, then the splits that gain over `alpha` a leaf."""
    if max_leaves is None and alpha == 0:
        return forest
    nodes, details, _, counts, _ = forest.trees
    roots = counts.cumsum() - counts
    root_of = np.repeat(roots, counts)
    splits = nodes["feature"] >= 0
    left = np.where(splits, root_of + nodes["child"], 0)
    loss = details["impurity"] * details["weight"] / details["weight"][root_of]
    if max_leaves is not None:
        gain = loss - loss[left] - loss[left + splits]
        splits = _best_first(roots, left, splits, gain, max_leaves)
    if alpha > 0:
        splits = _worth_their_cost(_levels(roots, left, splits), left, loss + alpha)
    owner = np.arange(len(nodes))
    for level in _levels(roots, left, nodes["feature"] >= 0):
        cut = level[~splits[level] | (owner[level] != level)]
        owner[left[cut]] = owner[left[cut] + 1] = owner[cut]
    return replace(forest, trees=_merge(forest, owner, left, splits))


def _levels(roots: np.ndarray, left: np.ndarray, splits: np.ndarray) -> list[np.ndarray]:
    """The splits at each depth."""
    levels, level = [], roots[splits[roots]]
    while len(level):
        levels.append(level)
        children = np.concatenate([left[level], left[level] + 1])
        level = children[splits[children]]
    return levels


def _best_first(
    roots: np.ndarray, left: np.ndarray, splits: np.ndarray, gain: np.ndarray, max_leaves: int
) -> np.ndarray:
    chosen = np.zeros_like(splits)
    for root in roots[splits[roots]]:
        frontier, n_leaves = [(-gain[root], root)], 1
        while frontier and n_leaves < max_leaves:
            _, node = heapq.heappop(frontier)
            chosen[node], n_leaves = True, n_leaves + 1
            for child in (left[node], left[node] + 1):
                if splits[child]:
                    heapq.heappush(frontier, (-gain[child], child))
    return chosen


def _worth_their_cost(levels: list[np.ndarray], left: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """`cost` comes as each node's cost as a leaf, and becomes that of its cheapest subtree."""
    chosen = np.zeros(len(cost), bool)
    for level in reversed(levels):
        divided = cost[left[level]] + cost[left[level] + 1]
        chosen[level] = divided < cost[level]
        cost[level] = np.minimum(divided, cost[level])
    return chosen


def _merge(forest: Forest, owner: np.ndarray, left: np.ndarray, splits: np.ndarray) -> Trees:
    """The trees in which each node has gone into its `owner`: itself, or a leaf above it."""
    nodes, details, _, counts, _ = forest.trees
    outputs, holders = _merge_outputs(forest, owner)
    kept = np.flatnonzero(owner == np.arange(len(owner)))
    bounds = np.append(0, counts.cumsum())
    node_bounds = kept.searchsorted(bounds)
    output_bounds = holders.searchsorted(bounds)
    tree = np.repeat(np.arange(len(counts)), np.diff(node_bounds))
    first, last = holders.searchsorted(kept), holders.searchsorted(kept + 1)
    nodes, details, is_split = nodes[kept], details[kept], splits[kept]
    nodes["feature"] = np.where(is_split, nodes["feature"], first - last)
    nodes["child"] = np.where(
        is_split, kept.searchsorted(left[kept]) - node_bounds[tree], first - output_bounds[tree]
    )
    details["missing_left"] &= is_split
    node_counts, output_counts = np.diff([node_bounds, output_bounds]).astype(np.int64)
    return Trees(nodes, details, outputs, node_counts, output_counts)


def _merge_outputs(forest: Forest, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted means of the leaves that share an owner, and the owner of each."""
    nodes, details, outputs, counts, output_counts = forest.trees
    leaves = np.flatnonzero(nodes["feature"] < 0)
    starts = np.repeat(output_counts.cumsum() - output_counts, counts) + nodes["child"]
    leaves = leaves[starts[leaves].argsort()]
    source = np.repeat(leaves, -nodes["feature"][leaves])
    cells, cell_of = np.unique(
        owner[source] * forest.n_columns + outputs["column"], return_inverse=True
    )
    merged = np.empty(len(cells), OUTPUT)
    holders, merged["column"] = np.divmod(cells, forest.n_columns)
    sums = np.bincount(cell_of, outputs["value"] * details["weight"][source])
    merged["value"] = sums / details["weight"][holders]
    return merged, holders
