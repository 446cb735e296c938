"""Applying a listed disturbance: to test spectra, or to copies of training spectra."""

from __future__ import annotations

import numpy as np

from polymerid.errors import InputError
from polymerid.evaluation.seeds import derive_seed
from polymerid.models.recipes import Augmentation, Step, build
from polymerid.models.training_set import Training
from polymerid.preprocessing.chain import set_if_unset
from polymerid.techniques import INFRARED


def disturbed(step: Step, severity: float, spectra: Training, seed: int) -> np.ndarray:
    """The transformer is new and sees only `spectra`, so nothing crosses a split through it."""
    transformer = build(step | {"name": INFRARED.disturbances.get(step["name"], step["name"])})
    if hasattr(transformer, "severity"):
        transformer.severity = severity
    set_if_unset(transformer, wavenumbers=spectra.wavenumbers, random_state=seed)
    values = spectra.values.copy()  # A user's transformer may work in place.
    values = np.asarray(transformer.fit(values).transform(values), float)
    if values.shape != spectra.values.shape or not np.isfinite(values).all():
        raise InputError(f"the disturbance {step['name']} must give a number for each value.")
    return values


def augmented(training: Training, augmentation: Augmentation | None, seed: int) -> Training:
    """`training` and its disturbed copies, which take the severities in turn."""
    if augmentation is None:
        return training
    step, severities = augmentation["step"], augmentation["severities"]
    copies = [
        disturbed(step, severities[n % len(severities)], training, derive_seed(seed, "copy", n))
        for n in range(augmentation["copies"])
    ]
    # Single precision is what a model file keeps of them.
    return training.with_copies(np.vstack(copies, dtype=np.float32))
