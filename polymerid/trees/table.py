"""Turns X, dense or sparse, into the `Table` of ranks from which trees grow."""

import numpy as np
from scipy.sparse import issparse

from polymerid.trees.kernels.layout import FEATURE, NO_RANK, NOT_STORED, Ranks, Table
from polymerid.trees.kernels.ordering import Sorter
from polymerid.trees.kernels.ranking import ROWS_PER_RARE, rank_features
from polymerid.trees.matrices import Matrix, copy_as_float32
from polymerid.trees.threads import map_blocks, threads_worth

_BLOCK_CELLS = 2**17
# Ranks that outgrow the processor's cache are worth a second copy by row, and sooner in a taller
# table: (rows for each feature, bytes) above which it pays.
_BY_ROW_FROM = (10, 2**20), (1, 2**24)
_NONE = np.empty(0, np.uint32)


def make_table(
    X: Matrix, labels: np.ndarray, numbers: np.ndarray, n_columns: int, n_threads: int
) -> Table:
    """A sparse matrix and its dense form have the same ranks and the same rare rows."""
    rank = _rank_sparse if issparse(X) else _rank_dense
    return Table(*rank(X, n_threads), labels.astype(np.uint32), numbers.astype(float), n_columns)


def _rank(values: np.ndarray, starts: np.ndarray, longest: int, n_threads: int) -> np.ndarray:
    features = np.zeros(len(starts) - 1, FEATURE)
    map_blocks(
        lambda some: rank_features(
            values, starts[some.start :], features[some], Sorter.allocate(longest)
        ),
        len(features),
        len(features),
        threads_worth(len(values), n_threads),
    )
    return features


def _bits_by_feature(X: np.ndarray, n_threads: int) -> np.ndarray:
    n_rows, n_features = X.shape
    values = np.empty((n_features, n_rows), np.float32)
    map_blocks(
        lambda rows: copy_as_float32(X[rows].T, values[:, rows]),
        n_rows,
        max(_BLOCK_CELLS // max(n_features, 1), 64),
        threads_worth(X.size, n_threads),
    )
    return values.view(np.uint32)


def _rank_dense(X: np.ndarray, n_threads: int) -> tuple[np.ndarray, Ranks, np.ndarray, np.ndarray]:
    """The ranks overwrite a float32 copy of X, and then move to the narrowest type that fits."""
    n_rows, n_features = X.shape
    ranks = _bits_by_feature(X, n_threads)
    features = _rank(ranks.ravel(), np.arange(n_features + 1) * n_rows, n_rows, n_threads)
    features["column"] = np.arange(n_features)
    narrowest = np.min_scalar_type(features["missing_rank"].max(initial=0))
    by_feature, ranks = _as_cells(ranks, narrowest)
    copy_by_row = any(
        n_rows > tall * n_features and ranks.nbytes > size for tall, size in _BY_ROW_FROM
    )
    by_row = _as_cells(ranks.T, narrowest)[0] if copy_by_row else _NONE
    stored = Ranks(by_feature, by_row, ranks.itemsize, ranks.shape)
    return features, stored, *_list_rare(ranks, features)


def _as_cells(ranks: np.ndarray, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """A block in which four bytes can be read from each cell on, and the matrix in that block."""
    if dtype == np.uint32 and ranks.flags.c_contiguous:
        return ranks.ravel(), ranks
    block = np.empty(ranks.size * dtype.itemsize // 4 + 2, np.uint32)
    matrix = block.view(dtype)[: ranks.size].reshape(ranks.shape)
    matrix[...] = ranks
    return block, matrix


def _list_rare(ranks: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    listed = np.flatnonzero(features["common_rank"] != NO_RANK)
    if not len(listed):
        return _NONE, _NONE
    ranks, common = ranks[listed], features["common_rank"][listed].astype(ranks.dtype)
    cells = np.flatnonzero(ranks != common[:, None])
    bounds = cells.searchsorted(np.arange(len(listed) + 1) * ranks.shape[1])
    features["rare_start"][listed], features["rare_stop"][listed] = bounds[:-1], bounds[1:]
    return (cells % ranks.shape[1]).astype(np.uint32), ranks.ravel()[cells].astype(np.uint32)


def _rank_sparse(X: Matrix, n_threads: int) -> tuple[np.ndarray, Ranks, np.ndarray, np.ndarray]:
    """Only the columns whose nonzero rows are not rare are made dense."""
    X = X.tocsc()
    is_full = np.diff(X.indptr) > X.shape[0] // ROWS_PER_RARE
    features = np.empty(X.shape[1], FEATURE)
    features[is_full], ranks, rare_rows, rare_ranks = _rank_dense(
        X[:, is_full].toarray(), n_threads
    )
    X = X[:, ~is_full]
    # Each column is ranked with one of its zeros at the end.
    bounds = X.indptr.astype(np.int64)
    values = np.insert(X.data, bounds[1:], 0).view(np.uint32)
    starts = bounds + np.arange(len(bounds))
    listed, zeros = _rank(values, starts, X.shape[0], n_threads), starts[1:] - 1
    listed["column"], listed["common_rank"] = NOT_STORED, values[zeros]
    bounds += len(rare_rows)
    listed["rare_start"], listed["rare_stop"] = bounds[:-1], bounds[1:]
    features[~is_full] = listed
    rare_rows = np.append(rare_rows, X.indices.astype(np.uint32))
    return features, ranks, rare_rows, np.append(rare_ranks, np.delete(values, zeros))
