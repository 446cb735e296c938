"""The laboratory's models: what each was taught, and which one new surveys use."""

from __future__ import annotations

import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from polymerid.app.workspace import Workspace, unused_path
from polymerid.classes import UNKNOWN
from polymerid.datasets.names import DEFAULT, MODELS
from polymerid.errors import InputError
from polymerid.io.listing import CORRECTIONS
from polymerid.io.names import natural_order, some_of
from polymerid.storage.files import locked, write_text
from polymerid.survey import store
from polymerid.survey.arguments import absolute, relative
from polymerid.survey.results import Results, open_results

_CHOICE = "chosen.txt"


class Lessons(NamedTuple):
    """What a model was taught.

    Attributes:
        base: The model as it was before any of them.
        labels: For each results folder, the polymer of each reviewed particle.
    """

    base: str
    labels: dict[Path, dict[str, str]]

    def corrected(self) -> list[str]:
        """The particles that no longer have the name that was taught."""
        corrected = []
        for folder, taught in self.labels.items():
            files = (folder / name for name in (store.FILE, CORRECTIONS))
            now = _labels_in(folder, *(file.stat().st_mtime_ns for file in files if file.exists()))
            corrected += [name for name, label in taught.items() if now.get(name, label) != label]
        return corrected


def labels_of(results: Results) -> dict[str, str]:
    particles = results.particles
    rows = particles[(particles["decided_by"] == "analyst") & (particles["polymer"] != UNKNOWN)]
    return dict(zip(rows["id"], rows["polymer"], strict=True))


@lru_cache(maxsize=64)
def _labels_in(folder: Path, *_times_of_change: int) -> dict[str, str]:
    """Each particle's label, or "". A survey that was deleted contradicts nothing."""
    try:
        results = open_results(folder)
    except InputError:
        return {}
    return dict.fromkeys(results.answers["id"], "") | labels_of(results)


class Models:
    """A model is a built-in name or a file's path. Beside the file, a .json holds its `Lessons`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._folder = workspace, workspace.folder / "models"

    def own(self) -> list[str]:
        """The newest first."""
        found = self._folder.glob("[!.]*.model")
        ages = {str(path): (path.stat().st_mtime, natural_order(path.name)) for path in found}
        return sorted(ages, key=ages.__getitem__, reverse=True)

    def lessons(self, model: str) -> Lessons:
        """A model that the app did not teach has none."""
        record = Path(model).with_suffix(".json")
        if record.parent != self._folder or not record.exists():
            return Lessons(model, {})
        base, labels = json.loads(record.read_bytes())
        return Lessons(base, {absolute(path, self._folder): labels[path] for path in labels})

    def outdated(self) -> dict[str, str]:
        """Why each model that learnt a name which has since been corrected is not offered."""
        corrected = {model: self.lessons(model).corrected() for model in self.own()}
        return {
            model: f"{Path(model).name} was taught names that you have since corrected: "
            f"{some_of(particles)}."
            for model, particles in corrected.items()
            if particles
        }

    def chosen(self) -> str:
        """The model of new surveys: the one that was last chosen, or else the newest sound one."""
        outdated, record = self.outdated(), self._folder / _CHOICE
        sound = [model for model in self.own() if model not in outdated]
        by_name = {Path(model).name: model for model in (*sound, DEFAULT, *MODELS)}
        last = record.read_text("utf-8").strip() if record.exists() else ""
        return by_name.get(last, next(iter(by_name.values())))

    def choose(self, model: str) -> None:
        if model not in (*MODELS, *self.own()):
            raise InputError(f"There is no model {Path(model).name}. Choose another under “Model”.")
        write_text(f"{Path(model).name}\n", self._workspace.make_folder("models") / _CHOICE)

    def adopt(self, file: Path, lessons: Lessons) -> str:
        """Make a file the newest of the laboratory's models, and the chosen one."""
        labels = {relative(path, self._folder): own for path, own in lessons.labels.items()}
        with locked(self._folder):
            model = unused_path(self._folder, "laboratory", ".model", len(self.own()) + 1)
            write_text(json.dumps([lessons.base, labels]), model.with_suffix(".json"))
            file.rename(model)
        self.choose(str(model))
        return str(model)

    def describe(self) -> dict[str, object]:
        return {"own": self.own(), "outdated": self.outdated(), "chosen": self.chosen()}
