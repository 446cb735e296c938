import os
import shutil

import pytest
from runs import CHECKOUT, SMALL_GRID, contents, differing, full_log, jobs_in, run


@pytest.mark.parametrize(("one_per", "jobs"), [("cell", 4), ("repeat", 8)])
def test_the_cut_changes_no_byte(tmp_path, undisturbed, one_per, jobs):
    output = run(tmp_path, SMALL_GRID | {"jobs": {"one_per": one_per}}, "study")
    assert jobs_in(output)["evaluate"] == jobs
    assert not differing(contents(tmp_path / "results"), undisturbed)


def report_min_job_age_0(folder, monkeypatch):
    """An scontrol that reports MinJobAge=0. SLURM 22.05 itself would raise that value to 2."""
    script = folder / "scontrol"
    real = shutil.which("scontrol")
    script.write_text(f"#!/bin/sh\n{real} \"$@\" | sed 's/^MinJobAge.*/MinJobAge = 0 sec/'\n")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.mark.parametrize(
    ("cluster", "one_per"),
    [({}, "core"), ({"ACCOUNTING": "1", "MIN_JOB_AGE": "2"}, "cell")],
    ids=["without accounts, never forgetting a job", "with accounts, forgetting jobs at once"],
)
def test_slurm_gives_the_local_results(tmp_path, monkeypatch, undisturbed, cluster, one_per):
    if not cluster:
        report_min_job_age_0(tmp_path, monkeypatch)
    folder = tmp_path / "on the cluster"
    output = run(
        folder,
        SMALL_GRID | {"jobs": {"one_per": one_per}},
        *("study", "--profile", "workflow/profiles/slurm"),
        prefix=[CHECKOUT / ".ci" / "with-slurm", "timeout", "--kill-after", "10", "900"],
        env=os.environ | cluster,
    )
    assert full_log(output).count("has been submitted with SLURM jobid") >= 4
    assert not differing(contents(folder / "results"), undisturbed)
