"""A library made ready for the study, and its splits."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from polymerid.config import Config
from polymerid.errors import InputError, unknown_name
from polymerid.evaluation.duplicates import library_copies
from polymerid.evaluation.splits import (
    Split,
    holdout_splits,
    kfold_splits,
    merge_groups,
    testable_groups,
)
from polymerid.models.recipes import transform_steps
from polymerid.models.training_set import Training
from polymerid.spectra import Spectra
from polymerid.storage.files import atomic_path

FEWEST_POINTS = 32


@dataclass(frozen=True, eq=False)
class StudyLibrary:
    """Complete spectra with class numbers, and the groups that must stay on one side.

    Attributes:
        classes: (classes,), sorted names. `codes` (spectra,) index them.
        groups: (spectra,), numbers shared by a sample's replicates and by copies of a spectrum.
        notes: sentences on what was done to the library.
        left_out: how many spectra of a test library could not be scored.
    """

    wavenumbers: np.ndarray
    absorbance: np.ndarray
    ids: np.ndarray
    classes: np.ndarray
    codes: np.ndarray
    groups: np.ndarray
    notes: np.ndarray
    left_out: int = 0

    def save(self, path: str | Path) -> None:
        with atomic_path(path) as scratch:
            np.savez(scratch, allow_pickle=False, **vars(self))

    @classmethod
    def load(cls, path: str | Path) -> StudyLibrary:
        with np.load(path) as arrays:
            return cls(*(arrays[field.name] for field in fields(cls)))

    @property
    def labels(self) -> np.ndarray:
        return self.classes[self.codes]

    @property
    def spectra(self) -> Spectra:
        return Spectra(self.wavenumbers, self.absorbance, self.ids, self.labels, self.groups)

    @property
    def training(self) -> Training:
        return Training(self.wavenumbers, self.absorbance, self.codes, self.groups, self.classes)

    @property
    def facts(self) -> dict[str, Any]:
        return {
            "spectra": len(self.ids),
            "points": len(self.wavenumbers),
            "range": self.wavenumbers[[0, -1]].tolist(),
            "classes": dict(zip(self.classes, np.bincount(self.codes).tolist(), strict=True)),
            "notes": self.notes.tolist(),
        }

    def splits(self, resampling: Config, seed: int) -> list[Split]:
        rows, repeats = len(self.codes), resampling["repeats"]
        shared = {"seed": seed, "repeats": repeats, "strata": self.codes, "groups": self.groups}
        if resampling["method"] == "kfold":
            return kfold_splits(rows, folds=resampling["folds"], **shared)
        share, splits = max(resampling["train_share"]), resampling["splits"]
        return holdout_splits(rows, train_share=share, splits=splits, **shared)

    def spread(self, rows: np.ndarray, most: int) -> np.ndarray:
        """At most `most` of `rows`, at equal steps through the classes."""
        return rows[np.argsort(self.codes[rows], kind="stable")][:: math.ceil(len(rows) / most)]


def description_settings(config: Config) -> Config:
    """What `description.library_tables` depends on. The workflow needs it without scikit-learn."""
    return {
        "transforms": {name: transform_steps(config, name) for name in config["transforms"]},
        "components": config["eigenvalues"],
        "correlation": config["near_duplicate_correlation"],
        "seed": config["seed"],
    }


def prepare(
    spectra: Spectra, name: str, merge_classes: dict[str, list[str]], grouped: bool
) -> StudyLibrary:
    """Merge classes, keep the range that every spectrum covers, and group what belongs together."""
    if spectra.labels is None:
        raise InputError(f"{name}: the study needs each spectrum's class, and there are none.")
    labels = merged(spectra.labels.astype(str), merge_classes, name)
    classes, codes = np.unique(labels, return_inverse=True)
    notes = [f"{new} stands for {', '.join(old)}." for new, old in merge_classes.items()]

    covered = ~np.isnan(spectra.absorbance).any(axis=0)
    if covered.sum() < FEWEST_POINTS:
        raise InputError(
            f"{name}: only {covered.sum()} wavenumbers were measured in every spectrum, and the "
            f"study needs {FEWEST_POINTS}. Leave out the spectra with another range."
        )
    absorbance, wavenumbers = spectra.absorbance, spectra.wavenumbers[covered]
    if not covered.all():
        absorbance = absorbance.compress(covered, axis=1)
        notes.append(f"{np.sum(~covered)} wavenumbers that some spectra lack were left out.")
    absorbance = np.ascontiguousarray(absorbance, dtype=float)

    duplicates = library_copies(wavenumbers, absorbance)
    copies = len(codes) - duplicates.max() - 1
    if copies:
        notes.append(f"Copies of another spectrum stay on the side of their original: {copies}.")
    samples = spectra.groups if grouped else None
    if samples is not None:
        notes.append(f"The spectra of each of {len(set(samples))} samples stay on one side.")
    groups = merge_groups(duplicates, samples)

    sizes = [len(set(groups[codes == code])) for code in range(len(classes))]
    testable = testable_groups(codes, groups) if sum(n > 1 for n in sizes) > 1 else groups[:0]
    scored = np.unique(codes[np.isin(groups, testable)])
    if len(scored) < 2:
        raise InputError(f"{name}: the study needs two classes of two or more independent samples.")
    small = np.delete(classes, scored)
    if len(small):
        notes.append(
            f"Too few independent samples to split: {', '.join(small)}. "
            "They stay in training, and are not scored."
        )
    ids = spectra.ids.astype(str)
    return StudyLibrary(wavenumbers, absorbance, ids, classes, codes, groups, np.array(notes, str))


def merged(labels: np.ndarray, merges: dict[str, list[str]], name: str) -> np.ndarray:
    """The labels after `merge_classes`, whose members must all be among them."""
    present = {label.casefold(): label for label in map(str, np.unique(labels))}
    renamed: dict[str, str] = {}
    for new, members in merges.items():
        for old in members:
            if old.casefold() not in present:
                refusal = unknown_name(f"class of {name}", old, present.values())
                raise InputError(f"Config merge_classes: {refusal}")
            if renamed.setdefault(present[old.casefold()], new) != new:
                raise InputError(f"Config merge_classes: {old!r} is merged into two classes.")
    for new in merges:  # A class that has the new name already, in any letter case, joins it.
        renamed.setdefault(present.get(new.casefold(), new), new)
    return np.array([renamed.get(label, label) for label in labels])
