"""Snakemake deletes a job's outputs before the job starts. No file of the user's goes with them."""

import shutil
import subprocess
import time

import pytest
import yaml
from runs import command, contents, differing, jobs_in, kill_with_children, run

from polymerid.storage.files import write_text
from polymerid.storage.outputs import is_as_written

KAPPA = "results/simulated/kappa.csv"
EDIT = b"my own notes\n"

# The planning builds this step but does not fit it. `describe_library` fits it.
STEP = """
import pathlib, time
from sklearn.preprocessing import FunctionTransformer

class Troubled(FunctionTransformer):
    def fit(self, X, y=None):
        trouble = pathlib.Path("trouble")
        if trouble.exists() and trouble.read_text() == "fail":
            raise RuntimeError("out of order")
        if trouble.exists():
            trouble.unlink()
            time.sleep(60)
        return super().fit(X)
"""
EXAMPLE = "results/simulated/example.csv"


@pytest.fixture
def folder(whole_run, tmp_path):
    return shutil.copytree(whole_run, tmp_path / "copy")


@pytest.fixture
def config(folder):
    return yaml.safe_load((folder / "settings.yaml").read_text())


@pytest.fixture
def troubled(folder, config):
    """Settings under which the job that writes an edited table has a step that can go wrong."""
    (folder / "steps.py").write_text(STEP)
    (folder / EXAMPLE).write_bytes(EDIT)
    return config | {"transform_steps": {"raw": ["steps.Troubled"]}}


def kept(folder):
    return [path.read_bytes() for path in (folder / "results").rglob("*.kept-*")]


def test_every_result_is_on_record(whole_run):
    results = whole_run / "results"
    assert not [name for name in contents(results) if not is_as_written(results / name)]


def test_edited_and_foreign_results_are_kept_and_made_again(folder, config):
    before = contents(folder / "results")
    (folder / KAPPA).write_bytes(EDIT)
    (folder / "results/.report.html.sha256").unlink()
    (folder / "results/report.html").write_bytes(b"another program's")
    touched = contents(folder / "results")

    assert jobs_in(run(folder, config, "--dry-run"))["aggregate"] == 1
    assert not differing(contents(folder / "results"), touched)

    closing = run(folder, config).rpartition("(100%) done")[2]
    assert "kept as kappa.kept-1.csv" in closing
    assert "kept as report.kept-1.html" in closing
    moved = {"simulated/kappa.kept-1.csv": EDIT, "report.kept-1.html": b"another program's"}
    assert not differing(contents(folder / "results"), before | moved)


def test_a_failing_job_loses_no_edit(folder, troubled):
    (folder / "trouble").write_text("fail")
    closing = run(folder, troubled, EXAMPLE, succeeds=False)[-1000:]
    assert "out of order" in closing
    assert "kept as example.kept-1.csv" in closing
    assert kept(folder) == [EDIT]


def test_a_killed_run_loses_no_edit_and_resumes(folder, troubled):
    trouble = folder / "trouble"
    trouble.write_text("hang")
    process = subprocess.Popen(command(folder, troubled, EXAMPLE), cwd=folder)
    while trouble.exists():
        assert process.poll() is None
        time.sleep(0.02)
    kill_with_children(process)
    write_text("as if the job had got as far as this one table", folder / EXAMPLE)

    assert jobs_in(run(folder, troubled, EXAMPLE)) == {"describe_library": 1}
    assert kept(folder) == [EDIT]
    assert is_as_written(folder / EXAMPLE)


def test_copied_results_do_not_pass_as_current(folder, config):
    shutil.rmtree(folder / ".snakemake")
    assert jobs_in(run(folder, config, KAPPA, "--dry-run")) == {"aggregate": 1}
