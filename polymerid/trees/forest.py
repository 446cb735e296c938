"""A fitted forest: plain arrays, and what can be read from them."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from scipy.sparse import issparse

from polymerid.errors import InputError
from polymerid.trees.kernels.jit import read_only
from polymerid.trees.kernels.layout import DETAIL, NODE, OUTPUT, Trees
from polymerid.trees.kernels.predicting import sum_trees
from polymerid.trees.matrices import Matrix, copy_as_float32, sparse_rows
from polymerid.trees.threads import map_blocks, threads_worth

# A block of rows stays in the processor's cache while it visits every tree.
_BLOCK_BYTES = 2**18
# Renumbering a node's feature takes as long as making this many cells dense.
_CELLS_PER_NODE = 256
_EVERY_TREE = np.empty((0, 0), bool)
_DTYPES = (NODE, DETAIL, OUTPUT, np.dtype(np.int64), np.dtype(np.int64))
# `numpy.load` reads an array only when it is asked for, so a damaged file fails that late.
LOAD_ERRORS = (KeyError, TypeError, ValueError, OverflowError, EOFError, BadZipFile, zlib.error)


class Tree(NamedTuple):
    """One tree, as arrays by node. The root is node 0, and `x <= threshold` goes left."""

    left: np.ndarray  # -1 at a leaf, as are `right` and `feature`
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    size: np.ndarray
    weight: np.ndarray
    impurity: np.ndarray
    value: np.ndarray  # (nodes, classes) shares, or (nodes, 1) means


@dataclass(frozen=True)
class Forest:
    """Trees that map `n_features` numbers to `n_columns`: class shares, or one mean."""

    trees: Trees
    n_features: int
    n_columns: int

    def __len__(self) -> int:
        return len(self.trees.node_counts)

    def predict(self, X: Matrix, *, vote: bool = False, n_threads: int = 1) -> np.ndarray:
        """The mean over the trees, (rows, columns). With `vote`, each tree names one class."""
        return self.predict_prefixes(X, np.array([len(self)]), vote=vote, n_threads=n_threads)[0]

    def predict_prefixes(
        self,
        X: Matrix,
        sizes: np.ndarray,
        *,
        vote: bool = False,
        n_threads: int = 1,
        reduce: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> np.ndarray:
        """The mean over the first `sizes[k]` trees, (sizes, rows, columns).

        `reduce` turns each block of that into the result's, so that the whole is never held.
        """
        forest, X = self._ready_for(X)
        sizes = self._checked_sizes(sizes)
        reduce = reduce or (lambda means: means)
        template = reduce(np.empty((len(sizes), 0, self.n_columns)))
        result = np.empty((len(sizes), X.shape[0], *template.shape[2:]), template.dtype)

        def predict_block(rows: slice) -> None:
            sums = forest._sum_block(X[rows], sizes, vote, _EVERY_TREE)
            if len(sizes) > 1:
                np.cumsum(sums, axis=0, out=sums)
            sums /= sizes[:, None, None]
            result[:, rows] = reduce(sums)

        n_threads = threads_worth(X.shape[0] * sizes[-1], n_threads)
        map_blocks(predict_block, X.shape[0], forest._block_rows(len(sizes)), n_threads)
        return result

    def sum_where(self, X: Matrix, wanted: np.ndarray, vote: bool, n_threads: int) -> np.ndarray:
        """The sum, (rows, columns), over the trees for which `wanted[tree, row]` holds."""
        forest, X = self._ready_for(X)
        sizes = np.array([len(self)])

        def sum_block(rows: slice) -> np.ndarray:
            return forest._sum_block(X[rows], sizes, vote, wanted[:, rows].copy())[0]

        return np.concatenate(map_blocks(sum_block, X.shape[0], forest._block_rows(1), n_threads))

    def leaves(self, X: Matrix, n_threads: int = 1) -> np.ndarray:
        """(rows, trees): the node at which each row ends."""
        forest, X = self._ready_for(X)
        leaves = np.empty((X.shape[0], len(self)), np.intp)
        for index in range(len(self)):
            # The same tree, with each leaf's number as its output.
            nodes, details, _, counts, _ = forest.part(slice(index, index + 1)).trees
            nodes, outputs = nodes.copy(), np.zeros(len(nodes), OUTPUT)
            at = np.flatnonzero(nodes["feature"] < 0)
            nodes["feature"][at], nodes["child"][at], outputs["value"][at] = -1, at, at
            numbered = Forest(Trees(nodes, details, outputs, counts, counts), forest.n_features, 1)
            leaves[:, index] = numbered.predict(X, n_threads=n_threads)[:, 0]
        return leaves

    def _block_rows(self, n_sizes: int) -> int:
        return max(_BLOCK_BYTES // (4 * self.n_features + 8 * self.n_columns * n_sizes + 12), 64)

    def _sum_block(
        self, X: Matrix, sizes: np.ndarray, vote: bool, wanted: np.ndarray
    ) -> np.ndarray:
        if issparse(X):
            block = X.toarray()
        else:
            block = np.empty(X.shape, np.float32)
            copy_as_float32(X, block)
        sums = np.zeros((len(sizes), X.shape[0], self.n_columns))
        scratch = np.empty((3, X.shape[0]), np.uint32)
        trees = Trees(*map(read_only, self.trees))
        sum_trees(trees, block, sizes, bool(vote), wanted, scratch, sums)
        return sums

    def _ready_for(self, X: Matrix) -> tuple["Forest", Matrix]:
        """A sparse X is made dense a block at a time, so it keeps only the columns in use."""
        X = X if issparse(X) else np.asarray(X)
        if X.ndim != 2 or X.shape[1] != self.n_features:
            raise InputError(f"X must have shape (rows, {self.n_features}), not {X.shape}")
        if not issparse(X):
            return self, X
        X = sparse_rows(X)
        if X.shape[0] * X.shape[1] < _CELLS_PER_NODE * len(self.trees.nodes):
            return self, X
        nodes = self.trees.nodes.copy()
        splits = nodes["feature"] >= 0
        used, nodes["feature"][splits] = np.unique(nodes["feature"][splits], return_inverse=True)
        return Forest(self.trees._replace(nodes=nodes), len(used), self.n_columns), X[:, used]

    def _checked_sizes(self, sizes: np.ndarray) -> np.ndarray:
        sizes = np.asarray(sizes)
        if sizes.ndim == 1 and sizes.size and sizes.dtype.kind in "iu":
            sizes = sizes.astype(np.int64)
            if sizes[0] >= 1 and sizes[-1] <= len(self) and (sizes[1:] > sizes[:-1]).all():
                return sizes
        raise InputError(f"sizes must be ascending integers from 1 to {len(self)}, not {sizes}")

    def part(self, trees: slice) -> "Forest":
        """The forest of some consecutive trees, sharing these arrays."""
        nodes, details, outputs, node_counts, output_counts = self.trees
        their_nodes, their_outputs = (
            slice(counts[: trees.start].sum(), counts[: trees.stop].sum())
            for counts in (node_counts, output_counts)
        )
        part = Trees(
            nodes[their_nodes],
            details[their_nodes],
            outputs[their_outputs],
            node_counts[trees],
            output_counts[trees],
        )
        return Forest(part, self.n_features, self.n_columns)

    def tree(self, index: int) -> Tree:
        index = range(len(self))[index]
        nodes, details, outputs, _, _ = self.part(slice(index, index + 1)).trees
        is_split = nodes["feature"] >= 0
        child, weight = nodes["child"].astype(np.int64), details["weight"].copy()
        value = np.zeros((len(nodes), self.n_columns))
        for at in reversed(range(len(nodes))):
            if is_split[at]:
                children = slice(child[at], child[at] + 2)
                value[at] = weight[children] @ value[children] / weight[at]
            else:
                leaf = outputs[child[at] : child[at] - nodes["feature"][at]]
                value[at, leaf["column"]] = leaf["value"]
        return Tree(
            left=np.where(is_split, child, -1),
            right=np.where(is_split, child + 1, -1),
            feature=np.where(is_split, nodes["feature"], -1),
            threshold=np.where(is_split, nodes["threshold"], np.nan),
            missing_left=details["missing_left"].copy(),
            size=details["size"].astype(np.int64),
            weight=weight,
            impurity=details["impurity"].copy(),
            value=value,
        )

    def importances(self) -> np.ndarray:
        """Each feature's share of a tree's fall in impurity, averaged over the trees."""
        nodes, details, _, counts, _ = self.trees
        splits = np.flatnonzero(nodes["feature"] >= 0)
        tree = np.searchsorted(counts.cumsum(), splits, side="right")
        left = (counts.cumsum() - counts)[tree] + nodes["child"][splits]
        loss = details["weight"] * details["impurity"]
        gain = np.maximum(loss[splits] - loss[left] - loss[left + 1], 0)
        share = gain / np.maximum(np.bincount(tree, gain)[tree], np.finfo(float).tiny)
        importances = np.bincount(nodes["feature"][splits], share, self.n_features)
        return importances / (importances.sum() or 1.0)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """For `numpy.savez`."""
        return {**self.trees._asdict(), "shape": np.array([self.n_features, self.n_columns])}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Forest":
        """Checks every index, as the kernels do not."""
        try:
            trees = Trees(*(np.array(arrays[name]) for name in Trees._fields))
            n_features, n_columns = map(int, arrays["shape"])
        except LOAD_ERRORS as error:
            raise InputError(f"These are not the arrays of a forest: {error}") from error
        forest = cls(trees, n_features, n_columns)
        if not (forest._is_laid_out() and forest._points_within_itself() and forest._has_numbers()):
            raise InputError("The forest's arrays are damaged: they do not describe trees")
        return forest

    def _is_laid_out(self) -> bool:
        nodes, details, outputs, node_counts, output_counts = self.trees
        return (
            all(a.ndim == 1 and a.dtype == t for a, t in zip(self.trees, _DTYPES, strict=True))
            and len(node_counts) == len(output_counts) > 0
            and min(node_counts.min(), output_counts.min(), self.n_features, self.n_columns) > 0
            and sum(node_counts.tolist()) == len(nodes) == len(details)
            and sum(output_counts.tolist()) == len(outputs)
        )

    def _has_numbers(self) -> bool:
        nodes, _, outputs, _, _ = self.trees
        return bool(np.isfinite(outputs["value"]).all() and not np.isnan(nodes["threshold"]).any())

    def _points_within_itself(self) -> bool:
        nodes, _, outputs, counts, output_counts = self.trees
        feature, child = nodes["feature"].astype(np.int64), nodes["child"].astype(np.int64)
        at = np.arange(len(nodes)) - np.repeat(counts.cumsum() - counts, counts)
        split_fits = (at < child) & (child + 1 < np.repeat(counts, counts))
        leaf_fits = child - feature <= np.repeat(output_counts, counts)
        return bool(
            np.where(feature >= 0, split_fits, leaf_fits).all()
            and feature.max() < self.n_features
            and outputs["column"].max() < self.n_columns
        )
