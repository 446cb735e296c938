"""The task that teaches a model. Only its child process imports it, and with it scikit-learn."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import polymerid
from polymerid.app.models import Lessons, labels_of
from polymerid.app.settings import model_named
from polymerid.app.worker import send
from polymerid.errors import InputError
from polymerid.learning import changes_in, train_and_assess
from polymerid.reports.survey.packing import records
from polymerid.survey import store


def teach(
    folder: Path, base: str, lessons: Lessons, candidate: Path
) -> tuple[dict[str, Any], Lessons]:
    """Save a model that has learnt the reviewed particles, and tell what it changes.

    `lessons` are those of `base`. If any was wrong, all are taught again as they are now.
    """
    results = polymerid.open_results(folder)
    surveys, labels = {folder: results}, lessons.labels
    if lessons.corrected():
        earlier = [path for path in labels if path != folder and (path / store.FILE).exists()]
        surveys |= {path: polymerid.open_results(path) for path in earlier}
        base, labels = lessons.base, {}
    taught = {path: own for path in surveys if (own := labels_of(surveys[path]))}
    if not taught:
        raise InputError("There is nothing to learn yet. Accept or rename particles under Review.")
    model, assessment = train_and_assess([*map(surveys.get, taught)], teach=model_named(base))
    send("progress", {"text": "Trying the new model on this survey"})
    in_library = model.changes
    about = {
        "name": model.name,
        "quality": dict(model.quality),
        "classes": records(assessment.classes) if assessment else [],
        "survey": records(changes_in(results, model)),
        "library": None if in_library is None else records(in_library),
    }
    model.save(candidate)
    return about, Lessons(lessons.base, labels | taught)
