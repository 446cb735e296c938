import json
import pkgutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from polymerid.config import load_config
from polymerid.reports.study.tables import StudyTables
from polymerid.spectra import Spectra
from polymerid.study.library import StudyLibrary, prepare
from polymerid.study.transfer import match
from polymerid.workflow.figure_plan import drawings_of, figure_names
from polymerid.workflow.libraries import library_entries
from polymerid.workflow.study_plan import LIBRARY_TABLES, SCORE_TABLES, StudyPlan

ODD_CLASSES = ["NA", "1", "$x$", "_hidden", "=1+1", "<img src=x onerror=alert(1)>", "long " * 20]
SMALL = {
    "library": "simulated",
    "models": ["pca_forest", "robust"],
    "transforms": ["raw", "sg"],
    "noise_levels": [0, 500],
    "disturbances": [],
    "resampling": {"repeats": 2, "splits": 2},
    "steps": {"forest": {"n_estimators": 10}},
}
STUDIES = {
    "odd": (
        ODD_CLASSES,
        {
            "test_library": {"path": "fastex", "name": "=<i>theirs"},
            "noise": {"kind": "gaussian"},
            "noise_levels": [2, 0, 50],
            "resampling": {"repeats": 2, "splits": 2, "nested": True, "train_share": [0.5, 0.75]},
            "disturbances": ["shift", "sklearn.preprocessing.Normalizer", "field"],
            "severities": {"shift": [5, 60], "field": [0.1, 0.7]},
            "augmentation": ["none", "shift"],
            "augmented_copies": 1,
            "transforms": ["raw", "ends"],
            "transform_steps": {"ends": [{"select": {"ranges": [[600, 1500], [3000, 3600]]}}]},
        },
    ),
    "crowded": (
        [f"polymer {number}" for number in range(50)],
        {
            "library": {"path": "primpke2018", "name": "<i>crowded"},
            "models": ["correlation", "pca_forest"],
            "transforms": ["raw", "norm", "sg", "sg.d1", "raw.d2", "snv", "vector", "minmax"],
            "disturbances": ["field"],
            "severities": {"field": [0.3]},
            "resampling": {"repeats": 1, "splits": 2},
        },
    ),
    "least": (
        ["PE", "PP"],
        {
            "library": {"path": "fastex", "merge_classes": {"PP": ["PP", "PS"]}},
            "models": ["correlation"],
            "transforms": ["raw"],
            "noise_levels": [100],
            "resampling": {"repeats": 1, "splits": 1},
        },
    ),
}


def run_call(call, **files):
    call = json.loads(call)
    pkgutil.resolve_name(call["function"])(**files, **call["settings"])


class Study:
    """A study of made-up spectra, run in this process through the workflow's own calls."""

    def __init__(self, results, classes, settings):
        self.config = load_config(SMALL | settings | {"results": str(results)})
        [entry] = library_entries(self.config).values()
        self.plan = plan = StudyPlan(self.config, entry)
        self.figure_names = figure_names(plan)
        self.folder = results / entry.name
        self.tables = StudyTables(self.folder, self.config["noise"]["kind"])

        prepare(_spectra(classes), "test", {}, grouped=True).save(plan.library_file)
        given = {"library": plan.library_file}
        for level in {0, *self.config["noise_levels"]}:
            [path] = plan.noise_files([level])
            run_call(plan.noise_call(level), **given, noise=path)
        for path in plan.matches:
            theirs = _spectra([*classes[:3], "foreign", *classes[4:]], seed=1)
            match(StudyLibrary.load(plan.library_file), theirs, "", {}, {}, [], True).save(path)
        given["noises"] = plan.noise_files()
        for path, call in plan.transfers.items():
            run_call(call, **given, tests=list(plan.matches), scores=path)
        for part, path in zip(plan.parts.values(), plan.part_files(), strict=True):
            own = given | {"noises": plan.noise_files(part.block.levels)}
            run_call(part.call, **own, scores=path, threads=1)
        scores, described = (
            [self.folder / f"{name}.csv" for name in names]
            for names in (SCORE_TABLES, LIBRARY_TABLES)
        )
        predictions, facts = self.folder / "predictions.csv", self.folder / "library.json"
        run_call(
            plan.summary_call,
            **given,
            parts=plan.part_files(),
            tests=list(plan.matches),
            transfers=list(plan.transfers),
            tables=scores,
            predictions=predictions,
        )
        run_call(plan.description_call, **given, tables=described, facts=facts)
        run_call(plan.best_model_call, library=plan.library_file, model=self.folder / "best.model")
        run_call(plan.importances_call, **given, table=self.folder / "importances.csv")

    def draw(self):
        """The files drawn."""
        jobs = drawings_of(self.plan)
        for job in jobs:
            if not Path(job.figures[-1]).exists():
                run_call(job.call, facts=job.facts, figures=job.figures)
        return [Path(file) for job in jobs for file in job.figures]


def _spectra(classes, seed=0):
    rng, wavenumbers = np.random.default_rng(seed), np.arange(600.0, 3600, 20)
    centres = np.linspace(700, 3500, len(classes)).repeat(4)[:, None]
    bands = np.exp(-(((wavenumbers - centres) / 80) ** 2)) * rng.uniform(0.5, 1, centres.shape)
    absorbance = bands + rng.normal(0, 0.05, bands.shape)
    return Spectra(wavenumbers, absorbance, np.arange(len(bands)), np.repeat(classes, 4))


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """`study(name)` is one of STUDIES, run once. All share one results folder."""
    results = tmp_path_factory.mktemp("results")
    return cache(lambda name: Study(results, *STUDIES[name]))
