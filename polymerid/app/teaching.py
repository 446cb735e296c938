"""The task that teaches a model. Only its child process imports it, and with it scikit-learn."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import polymerid
from polymerid.app.worker import send
from polymerid.errors import InputError
from polymerid.learning import changes_in, train_and_assess
from polymerid.reports.survey.packing import records


def teach(folder: Path, base: str | Path, candidate: Path) -> dict[str, Any]:
    """Save a model that has learnt the reviewed particles, and tell what it changes."""
    results = polymerid.open_results(folder)
    if not (results.particles["decided_by"] == "analyst").any():
        raise InputError("There is nothing to learn yet. Accept or rename particles under Review.")
    model, assessment = train_and_assess([results], teach=base)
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
    return about
