"""Imports follow the table in docs/architecture.md, and the released ones keep working."""

import ast
import graphlib
import importlib
import re

import pytest
from runs import CHECKOUT

RELEASED_IMPORTS = {
    "datasets.bands": "components render_component",
    "datasets.libraries": "load_library",
    "datasets.simulated": "simulate_library",
    "io": "iter_spectra read_spectra",
    "preprocessing": "PCA Chain RangeMask SavitzkyGolay WavenumberScaling SNV VectorScaling "
    "MinMaxScaling GaussianSmoother LaggedDifference EMSC BaselineCorrection RangeSelection",
    "quality": "assess",
    "reports.study.jobs": "figure_of",
    "reports.study.tables": "StudyTables",
    "reports.style": "save_figure",
    "study.api": "run_study",
    "study.robust": "RobustClassifier",
    "trees": "ForestClassifier ForestRegressor TreeClassifier TreeRegressor compile_kernels",
}


@pytest.fixture(scope="module")
def imports():
    """For each of our modules, those of ours that it imports anywhere."""
    files = {
        ".".join(path.relative_to(CHECKOUT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (CHECKOUT / "polymerid").rglob("*.py")
    }
    found = {module: set() for module in files}
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                found[module] |= {name if name in files else node.module for name in inner}
    # The top module only holds the version, and loads the public functions on first use.
    del found["polymerid"]
    return {module: names & found.keys() for module, names in found.items()}


def test_imports_point_down_the_table(imports):
    section = (CHECKOUT / "docs/architecture.md").read_text().split("\n## ")[1]
    rows = re.findall(r"^\| (`.*?`) \|", section, re.M)
    level = {
        name: at for at, row in enumerate(rows) for name in re.findall(r"`(\w+)(?:/|\.py)`", row)
    }
    assert level.keys() == {module.split(".")[1] for module in imports}
    upwards = [
        f"{module} imports {name}"
        for module, names in imports.items()
        for name in names
        if level[name.split(".")[1]] < level[module.split(".")[1]]
    ]
    assert not upwards


def test_there_is_no_import_circle(imports):
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


@pytest.mark.parametrize("home", RELEASED_IMPORTS)
def test_released_imports_work(home):
    module = importlib.import_module(f"polymerid.{home}")
    for name in RELEASED_IMPORTS[home].split():
        assert callable(getattr(module, name))
