"""The digests of code change with all that a result may depend on, and with nothing else."""

import shutil
import sys
from importlib import metadata

import pytest
from runs import CHECKOUT

from polymerid import fingerprints


def version(*steps):
    fingerprints._package_digest.cache_clear()
    fingerprints._own_code_digest.cache_clear()
    return fingerprints.code_version(*steps)


def append_line(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as opened:
        print("raise SystemExit", file=opened)


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """A small stand-in for the package, in a clone."""
    package = tmp_path / "clone/polymerid"
    append_line(package / "__init__.py")
    shutil.copy(CHECKOUT / "pyproject.toml", package.parent)
    monkeypatch.setattr(fingerprints, "_PACKAGE", package)
    yield package
    fingerprints._package_digest.cache_clear()
    fingerprints._own_code_digest.cache_clear()


@pytest.mark.parametrize(
    ("edited", "counts"),
    [
        ("__init__.py", True),
        ("datasets/bands.csv", True),
        ("reports/web/shell.js", True),
        ("trees/__pycache__/grow.nbi", False),
        (".DS_Store", False),
        ("job.py~", False),
    ],
)
def test_the_packages_code_and_data_count(package, edited, counts):
    before = version()
    append_line(package / edited)
    assert (version() != before) == counts


@pytest.mark.parametrize("is_clone", [True, False])
def test_only_the_versions_of_dependencies_and_of_steps_count(package, monkeypatch, is_clone):
    if not is_clone:
        package.with_name("pyproject.toml").unlink()
    upgraded = {}
    monkeypatch.setattr(metadata, "version", lambda name: upgraded.get(name, "1"))
    monkeypatch.setattr(metadata, "packages_distributions", lambda: {"pytest": ["pytest"]})
    plain, with_step = version(), version("pytest.Step")
    upgraded["pytest"] = "2"
    assert version() == plain
    assert version("pytest.Step") != with_step
    upgraded["scikit-learn"] = "2"
    assert version() != plain


@pytest.mark.parametrize("step", ["my_steps.Step", "lab.steps.Step", "loose.steps.Step"])
def test_a_users_step_counts_with_its_neighbours_and_is_not_run(tmp_path, monkeypatch, step):
    folder = tmp_path / "work"
    own = f"{step.rpartition('.')[0].replace('.', '/')}.py"
    sources = [own, "constants.py", "lab/__init__.py", "lab/deep/numbers.py"]
    for name in sources:
        append_line(folder / name)
    monkeypatch.setattr(sys, "path", [str(folder), *sys.path])
    plain, seen = version(), {version(step)}
    for name in ("settings.yaml", "results/plot.py", "lab/__pycache__/steps.pyc"):
        append_line(folder / name)
    assert version(step) in seen
    for name in sources:
        append_line(folder / name)
        seen.add(version(step))
    assert len(seen) == 1 + len(sources)
    assert version() == plain
