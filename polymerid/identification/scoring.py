"""Scoring a trained model on a labelled library."""

from __future__ import annotations

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from polymerid.datasets.libraries import load_library
from polymerid.errors import InputError
from polymerid.evaluation.duplicates import copied_from
from polymerid.identification.assessment import Assessment, predictions
from polymerid.identification.empty_filter import FilterSource
from polymerid.identification.labels import respell
from polymerid.identification.loading import ModelSource, load_model
from polymerid.io import ReadOptions
from polymerid.spectra import Spectra

_log = logging.getLogger(__name__)


def evaluate(
    library: Spectra | pd.DataFrame | str | Path,
    model: ModelSource = None,
    *,
    method: str | None = None,
    allow_steps: Collection[str] = (),
    threshold: float | None = None,
    filter: FilterSource | None = None,
    **reading: Any,
) -> Assessment:
    """Score a model on a labelled library: a path, a registry name, `Spectra` or a DataFrame.

    `reading` is passed to `load_library`, such as `label_column`.
    """
    spectra = load_library(library, **reading)
    if spectra.labels is None or not len(spectra):
        raise InputError("There are no labelled spectra to score.")
    model = load_model(model, method, allow_steps=allow_steps, threshold=threshold)
    units = ReadOptions(unit=reading.get("unit"), axis_unit=reading.get("axis_unit"))
    model = model.on_filter(filter, units)
    classes, references = list(model.materials), model.classifier.references
    spectra = replace(spectra, labels=respell(spectra.labels, classes))
    table = predictions(spectra, model.match(spectra)[1])
    if not table["label"].isin(classes).any():
        _log.warning(
            "No label (%s) is a class of the model (%s).",
            ", ".join(table["label"].unique()[:10]),
            ", ".join(classes),
        )
    return Assessment(table, frozenset(classes), int(copied_from(spectra, references).sum()))
