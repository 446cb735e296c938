"""A spectrum as the sum of two references, fitted on the shapes of their bands."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polymerid.models.references import ReferenceSearch
from polymerid.models.shapes import BandShapes

_PER_CLASS = 12  # References that are tried for each class. More are slower, and fit no better.
_COMPARED = 200  # They are chosen from at most this many of the class's references.
_ALIKE = 0.97  # With this cosine, one reference stands for another.
_BLOCK_ROWS = 936

# A reference may shift, widen and tilt, as between instruments. A ridge penalty keeps that small.
_RIDGE = np.tile([1e-3, 0.15, 0.15, 0.15], 2)


@dataclass(frozen=True, kw_only=True)
class MixtureRules:
    """When a spectrum counts as a mixture of two classes.

    Attributes:
        pure: A spectrum with this match score is not tried.
        relatives: These differ only by a comonomer, so one plastic can look like their mixture.
        least_gain: The second reference must explain this much of the spectrum.
        least_gain_of_rest: And it must explain this much of what the first leaves.
        least_share: Each part needs this share of the two parts' summed heights.
        backed_share: A part needs only this share of the threshold if the fit agrees on its class.
        names_unknown: Whether a spectrum under the threshold can be named by its parts.
    """

    pure: float = 0.97
    relatives: tuple[tuple[str, str], ...] = (("PE", "EVA"), ("PS", "ABS"))
    least_gain: float = 0.03
    least_gain_of_rest: float = 0.25
    least_share: float = 0.18
    backed_share: float = 0.5
    names_unknown: bool = False


class Split(NamedTuple):
    """The spectra that two references explain far better than one.

    Attributes:
        rows: Their place among all the spectra.
        classes: (rows, 2), the classes of those references.
        parts: (rows, 2, grid), each part: the spectrum minus the other part's reference.
    """

    rows: np.ndarray
    classes: np.ndarray
    parts: np.ndarray


class Unmixer:
    """`may_pair` is (classes, classes): whether the second can be a part beside the first."""

    def __init__(self, search: ReferenceSearch, may_pair: np.ndarray, rules: MixtureRules) -> None:
        references, grid = search.references.absorbance, search.technique.grid
        self._band_shapes, self._rules = BandShapes(search.technique), rules
        chosen = np.concatenate([self._typical(references, members) for members in search.members])
        self._codes, self._coverage = search.codes[chosen], search.coverage
        self._partners = may_pair[:, self._codes]
        spectra = grid.without_gaps(references[chosen])
        spectra -= spectra.min(axis=1, keepdims=True)
        spectra /= spectra.max(axis=1, keepdims=True) + 1e-30
        slope = np.gradient(spectra, axis=1)
        forms = spectra, slope, np.gradient(slope, axis=1), spectra * (grid.wavenumbers / 1500 - 1)
        self._forms = np.stack(forms, axis=1, dtype=np.float32)
        self._form_shapes = np.stack([self._band_shapes(form) for form in forms], axis=1)
        self._shapes = self._form_shapes[:, 0].copy()

    def _typical(self, references: np.ndarray, members: np.ndarray) -> np.ndarray:
        """A few of a class's references, chosen so that each of the others is like one of them."""
        members = members[:: len(members) // _COMPARED + 1]
        shapes = self._band_shapes(references[members])
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-20
        likeness, covered = shapes @ shapes.T, np.zeros(len(members))
        chosen: list[int] = []
        while len(chosen) < _PER_CLASS and covered.min() <= _ALIKE:
            chosen.append(np.maximum(likeness, covered).sum(axis=1).argmax())
            covered = np.maximum(covered, likeness[chosen[-1]])
        return members[chosen]

    def __call__(
        self, absorbance: np.ndarray, rows: np.ndarray, best: np.ndarray, is_sure: np.ndarray
    ) -> Iterator[Split]:
        """Try some rows of (spectra, grid). Where `is_sure`, the first part is of class `best`."""
        fits = [self._fit(absorbance, block, best, is_sure) for block in _blocks(rows)]
        # Few rows have two parts, so those of all blocks are gathered into new blocks.
        gathered = [_blocks(np.concatenate(arrays)) for arrays in zip(*fits, strict=True)]
        for block, pairs, amounts in zip(*gathered, strict=True):
            fitted = (amounts[:, :, None] @ self._forms[pairs])[:, :, 0]
            yield Split(block, self._codes[pairs], absorbance[block, None] - fitted[:, ::-1])

    def _fit(
        self, absorbance: np.ndarray, rows: np.ndarray, best: np.ndarray, is_sure: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Those of the rows that have two parts, with their references and amounts."""
        shapes, seen = self._band_shapes.with_coverage(absorbance[rows], self._coverage)
        kept, pairs = self._pairs(shapes, seen, best[rows], is_sure[rows])
        amounts = self._amounts(shapes[kept], seen[kept], pairs)
        heights = amounts[:, :, 0]
        both = heights.min(axis=1) > self._rules.least_share * np.abs(heights).sum(axis=1)
        return rows[kept[both]], pairs[both], amounts[both]

    def _pairs(
        self, shapes: np.ndarray, seen: np.ndarray, best: np.ndarray, is_sure: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows that gain by a second reference, and (those rows, 2) their best references."""
        rules = self._rules
        norms = np.sqrt(seen @ np.square(self._shapes.T)) + 1e-12
        cosines = shapes @ self._shapes.T / norms
        cosines /= np.sqrt(np.einsum("ij,ij->i", shapes, shapes))[:, None] + 1e-20
        of_best = self._codes == best[:, None]
        first = np.where(of_best, cosines, -1).argmax(axis=1)
        rest = 1 - np.square(cosines[np.arange(len(first)), first])

        def partner(
            rows: np.ndarray, given: np.ndarray, allowed: np.ndarray
        ) -> tuple[np.ndarray, np.ndarray]:
            """The reference that adds most to a given one, and the share that it explains."""
            overlap = (seen[rows] * self._shapes[given]) @ self._shapes.T
            overlap /= norms[rows] * norms[rows, given, None]
            left = cosines[rows] - overlap * cosines[rows, given, None]
            gains = np.square(left.clip(0)) / (1.001 - np.square(overlap)) * allowed
            return gains.argmax(axis=1), gains.max(axis=1)

        rows = np.flatnonzero(rest > rules.least_gain)
        second, gain = partner(rows, first[rows], self._partners[best[rows]])
        enough = gain > np.maximum(rules.least_gain, rules.least_gain_of_rest * rest[rows])
        rows, second = rows[enough], second[enough]
        # The first reference was chosen for the whole spectrum, and another may suit its own part.
        others = self._partners[self._codes[second]]
        first, _ = partner(rows, second, np.where(is_sure[rows, None], of_best[rows], others))
        second, _ = partner(rows, first, self._partners[self._codes[first]])
        return rows, np.column_stack([first, second])

    def _amounts(self, shapes: np.ndarray, seen: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """(spectra, 2, forms) by least squares."""
        basis = self._form_shapes[pairs].reshape(len(pairs), len(_RIDGE), seen.shape[1])
        basis *= seen[:, None]
        gram = basis @ basis.mT * (1 + np.diag(_RIDGE)) + 1e-12 * np.eye(len(_RIDGE))
        amounts = np.linalg.solve(gram, basis @ shapes[..., None])
        return amounts.reshape(len(pairs), 2, len(_RIDGE) // 2).astype(np.float32)


def _blocks(values: np.ndarray) -> list[np.ndarray]:
    return [values[start : start + _BLOCK_ROWS] for start in range(0, len(values), _BLOCK_ROWS)]
