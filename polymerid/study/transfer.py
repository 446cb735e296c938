"""Matching another laboratory's spectra to the library, so that a recipe can be scored on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.evaluation.duplicates import copied_from, library_copies
from polymerid.evaluation.intervals import Uncertainty
from polymerid.evaluation.scores import accuracy, kappa
from polymerid.evaluation.splits import merge_groups
from polymerid.peaks import peak_heights
from polymerid.spectra import Spectra
from polymerid.study.library import FEWEST_POINTS, StudyLibrary, merged

COLUMNS = [
    *("test_library", "model", "transform", "noise"),
    *("kappa", "kappa_low", "kappa_high", "accuracy", "augmentation"),
]
# Classes that are scored under one name: first those of primpke2018, then those of other libraries.
# FIBRE holds both plants and silk, so cellulose and protein cannot be scored apart against it.
PRIMPKE_CLASSES = {
    "PET": (["PES"], []),
    "NATURAL": (["FIBRE", "FUR", "WOOD"], ["CELLULOSE", "PROTEIN"]),
}
NOTED_HEIGHT_RATIO = 2


def match(
    library: StudyLibrary,
    spectra: Spectra,
    name: str,
    merge_classes: dict[str, list[str]],
    library_merges: dict[str, list[str]],
    sources: Sequence[object],
    grouped: bool,
) -> StudyLibrary:
    """The test spectra that can be scored, on the part of the library's axis that they cover.

    Its `classes` are the library's, in order. Those that are scored as one have the same name.

    Args:
        merge_classes: the test library's own. `library_merges` apply to it too, where they can.
        sources: the library's and the test library's, to tell whether one is primpke2018.
    """
    if spectra.labels is None:
        raise InputError(f"{name}: a test library needs each spectrum's class, and there are none.")
    labels = merged(spectra.labels.astype(str), merge_classes, name)
    labels = _renamed(labels, library_merges)
    alike = _primpke_merges([library.classes, labels], sources)
    classes, labels = _renamed(library.classes, alike), _renamed(labels, alike)
    notes = [f"Scored as {new}: {', '.join(old)}." for new, old in alike.items()]
    codes = class_numbers(labels, classes)
    foreign = np.unique(labels[codes < 0])
    if len(foreign):
        notes.append(
            f"Spectra of classes that the library lacks ({', '.join(foreign)}) were left out: "
            f"{np.sum(codes < 0)}."
        )
    if len(set(codes) - {-1}) < 2:
        raise InputError(
            f"{name}: kappa needs two classes that the library has too. The library has "
            f"{', '.join(library.classes)}; this has {', '.join(np.unique(labels))}. "
            "Give them the same names with merge_classes."
        )
    spectra, codes = spectra[codes >= 0], codes[codes >= 0]

    values = spectra.on_axis(library.wavenumbers).absorbance.astype(float)
    shared = ~np.isnan(values).any(axis=0)
    if shared.sum() < FEWEST_POINTS:
        raise InputError(
            f"{name}: only {shared.sum()} of the library's wavenumbers were measured in every test "
            f"spectrum, and the study needs {FEWEST_POINTS}."
        )
    axis = library.wavenumbers[shared]
    values, known = values.compress(shared, axis=1), library.absorbance.compress(shared, axis=1)

    # Rounding shows best on a file's own axis, and a cropped copy only on the shared one.
    groups, of_library = np.split(library_copies(axis, np.vstack([values, known])), [len(values)])
    new = ~(copied_from(spectra, library.spectra) | np.isin(groups, of_library))
    if len(set(codes[new])) < 2:
        raise InputError(
            f"{name}: {np.sum(~new)} of its spectra are copies of the library's, which leaves "
            "fewer than two classes to score."
        )
    if not new.all():
        notes.append(f"Copies of the library's spectra were left out: {np.sum(~new)}.")
    groups = merge_groups(groups, spectra.groups if grouped else None)[new]
    values, codes, ids = values[new], codes[new], spectra.ids[new].astype(str)

    notes.insert(
        0,
        f"{len(ids):,} spectra of {len(set(groups)):,} samples were scored, from {axis[-1]:.0f} to "
        f"{axis[0]:.0f} cm⁻¹, in the classes {', '.join(classes[np.unique(codes)])}.",
    )
    ratio = height_ratio(values, known)
    if not 1 / NOTED_HEIGHT_RATIO < ratio < NOTED_HEIGHT_RATIO:
        notes.append(
            f"Their peaks are {ratio:.3g} times as high as the library's. That misleads a recipe "
            "which does not scale each spectrum."
        )
    left_out = len(labels) - len(ids)
    return StudyLibrary(axis, values, ids, classes, codes, groups, np.array(notes), left_out)


def scored_spectra(tests: Mapping[str, StudyLibrary]) -> pd.DataFrame:
    """What the scores on each test library rest on."""
    rows = [
        {
            "test_library": name,
            "spectra": len(test.ids),
            "notes": " ".join(test.notes),
            "left_out": int(test.left_out),
            "samples": len(set(test.groups)),
            "classes": len(set(test.codes)),
        }
        for name, test in tests.items()
    ]
    columns = ["test_library", "spectra", "notes", "left_out", "samples", "classes"]
    return pd.DataFrame(rows, columns=columns)


def transfer_score(
    test: StudyLibrary, predicted: np.ndarray, confidence: float
) -> dict[str, float]:
    """`predicted` has a class for each test spectrum, one repeat after another."""
    every_row = [np.arange(len(test.codes))] * (len(predicted) // len(test.codes))
    truth = test.codes[np.concatenate(every_row)]
    pooled = kappa(truth, predicted)
    uncertainty = Uncertainty(test.codes, test.groups, every_row, confidence, cross_validated=False)
    low, high = uncertainty.interval(pooled, predicted)
    scores = {"kappa": pooled, "kappa_low": low, "kappa_high": high}
    return scores | {"accuracy": accuracy(truth, predicted)}


def height_ratio(test: np.ndarray, library: np.ndarray) -> float:
    return float(np.median(peak_heights(test)) / (np.median(peak_heights(library)) or 1))


def _primpke_merges(names: list[np.ndarray], sources: Sequence[object]) -> dict[str, list[str]]:
    """The merges of `PRIMPKE_CLASSES` that are needed, if one of the libraries is primpke2018."""
    if "primpke2018" not in sources:
        return {}
    side = sources.index("primpke2018")
    primpke, other = set(map(str.upper, names[side])), set(map(str.upper, names[1 - side]))
    return {
        new: own + others
        for new, (own, others) in PRIMPKE_CLASSES.items()
        if primpke & {*own} and other & {new, *others} and not other & {*own}
    }


def _renamed(labels: np.ndarray, merges: dict[str, list[str]]) -> np.ndarray:
    new_names = {old.casefold(): new for new, members in merges.items() for old in members}
    return np.array([new_names.get(label.casefold(), label) for label in labels])


def class_numbers(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each label's first place among `classes`, in any letter case, or -1."""
    places = {name.casefold(): place for place, name in reversed(list(enumerate(classes)))}
    return np.array([places.get(label.casefold(), -1) for label in labels])
