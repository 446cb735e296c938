"""Fitting a recipe on one laboratory's library, and scoring it on another's spectra.

The recipe learns all of the library's classes, as it would at the bench. It learns nothing from the
test library but the range of wavenumbers.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.errors import InputError
from polymerid.evaluation.duplicates import copied_from, library_copies
from polymerid.evaluation.folds import over_splits
from polymerid.evaluation.intervals import Uncertainty
from polymerid.evaluation.scores import accuracy, kappa
from polymerid.evaluation.seeds import derive_seed
from polymerid.evaluation.splits import merge_groups
from polymerid.models.recipes import Recipe, has_grid
from polymerid.peaks import peak_heights
from polymerid.spectra import Spectra
from polymerid.study.library import FEWEST_POINTS, StudyLibrary, merged
from polymerid.study.noise import Noise

COLUMNS = [
    *("test_library", "model", "transform", "noise"),
    *("kappa", "kappa_low", "kappa_high", "accuracy"),
]
# Under each name, the classes of primpke2018 and those that other libraries have for them. FIBRE
# holds plants and silk alike, so cellulose and protein cannot be scored apart against it.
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
    codes = _class_numbers(labels, classes)
    if len(foreign := np.unique(labels[codes < 0])):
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
    values, known = (each.compress(shared, axis=1) for each in (values, library.absorbance))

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
    if not 1 / NOTED_HEIGHT_RATIO < (ratio := _height_ratio(values, known)) < NOTED_HEIGHT_RATIO:
        notes.append(
            f"Their peaks are {ratio:.3g} times as high as the library's. That misleads a recipe "
            "which does not scale each spectrum."
        )
    return StudyLibrary(axis, values, ids, classes, codes, groups, np.array(notes))


def score(
    library: StudyLibrary,
    tests: Mapping[str, StudyLibrary],
    recipe: Recipe,
    noises: Sequence[Noise],
    resampling: Config,
    seed: int,
    confidence: float,
    threads: int = 1,
) -> pd.DataFrame:
    """A row for each test library and level. Each repeat is a fit with a noise draw of its own."""
    from polymerid.models.fitting import step_errors  # Only here and below is scikit-learn needed.

    rows = []
    for name, test in tests.items():
        every_row = [np.arange(len(test.codes))] * resampling["repeats"]
        truth = test.codes[np.concatenate(every_row)]
        uncertainty = Uncertainty(test.codes, test.groups, every_row, confidence, False)
        for noise in sorted(noises, key=lambda noise: noise.amplitude):
            cell = (name, recipe.model, recipe.transform, float(noise.level))
            with step_errors("{}: {} on {} at noise {:g}".format(*cell)):
                predict = _predictor(library, test, recipe, noise, resampling, seed)
                named = np.concatenate([*over_splits(predict, range(len(every_row)), threads)])
            predicted = _class_numbers(test.classes, test.classes)[named]
            pooled = kappa(truth, predicted)
            interval = uncertainty.interval(pooled, predicted)
            rows.append((*cell, pooled, *interval, accuracy(truth, predicted)))
    return pd.DataFrame(rows, columns=COLUMNS)


def transfer_tables(
    tests: Mapping[str, StudyLibrary], parts: Sequence[pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """`transfer`, from each recipe's `score`, and `test_libraries`. Both may be empty."""
    notes = [(name, len(test.ids), " ".join(test.notes)) for name, test in tests.items()]
    return {
        "transfer": pd.concat(parts, ignore_index=True) if tests else pd.DataFrame(columns=COLUMNS),
        "test_libraries": pd.DataFrame(notes, columns=["test_library", "spectra", "notes"]),
    }


def _predictor(
    library: StudyLibrary,
    test: StudyLibrary,
    recipe: Recipe,
    noise: Noise,
    resampling: Config,
    seed: int,
) -> Callable[[int], np.ndarray]:
    """A function from a repeat to its predictions, as the library's class numbers."""
    from polymerid.models.fitting import fit, tuned

    known = library.absorbance.compress(np.isin(library.wavenumbers, test.wavenumbers), axis=1)
    # A level means the same share of the peak height in both libraries.
    amplitude = noise.amplitude * _height_ratio(test.absorbance, known)
    test_noise = noise._replace(amplitude=amplitude, seed=derive_seed(seed, "test library"))

    def predict(repeat: int) -> np.ndarray:
        values = noise.draw(known, repeat) if noise.applied_to == "both" else known
        training = library.training._replace(wavenumbers=test.wavenumbers, values=values)
        identity = recipe.model, recipe.transform, noise.level, repeat
        its_seed = derive_seed(seed, "transfer", *identity)
        steps = recipe.steps
        if has_grid(steps):
            steps = tuned(steps, training, resampling["inner_folds"], its_seed)[0]
        return fit(steps, training, its_seed).predict(test_noise.draw(test.absorbance, repeat))

    return predict


def _height_ratio(test: np.ndarray, library: np.ndarray) -> float:
    return float(np.median(peak_heights(test)) / (np.median(peak_heights(library)) or 1))


def _primpke_merges(names: list[np.ndarray], sources: Sequence[object]) -> dict[str, list[str]]:
    """The merges of `PRIMPKE_CLASSES` that are needed, if one of the libraries is primpke2018."""
    if "primpke2018" not in sources:
        return {}
    at = sources.index("primpke2018")
    primpke, other = ({*map(str.upper, names[side])} for side in (at, 1 - at))
    return {
        new: own + others
        for new, (own, others) in PRIMPKE_CLASSES.items()
        if primpke & {*own} and other & {new, *others} and not other & {*own}
    }


def _renamed(labels: np.ndarray, merges: dict[str, list[str]]) -> np.ndarray:
    new_names = {old.casefold(): new for new, members in merges.items() for old in members}
    return np.array([new_names.get(label.casefold(), label) for label in labels])


def _class_numbers(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each label's first place among `classes`, in any letter case, or -1."""
    places = {name.casefold(): place for place, name in reversed(list(enumerate(classes)))}
    return np.array([places.get(label.casefold(), -1) for label in labels])
