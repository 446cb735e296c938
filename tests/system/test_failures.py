import random
import re
import shutil
import subprocess
import time
from collections import Counter

from runs import SMALL_GRID, command, contents, differing, jobs_in, kill_with_children, run


def test_killed_runs_finish_alike_and_redo_no_finished_job(tmp_path, undisturbed):
    rng, log, kills = random.Random(0), tmp_path / "output.txt", 0
    started = command(tmp_path, SMALL_GRID, "study")
    while kills < 8:
        with log.open("a") as output:
            process = subprocess.Popen(started, cwd=tmp_path, stdout=output, stderr=output)
        if finished_within(process, rng.uniform(1, 4)):
            assert process.returncode == 0, log.read_text()
            break
        kill_with_children(process)
        kills += 1
    run(tmp_path, SMALL_GRID, "study")
    everything = "".join(path.read_text() for path in tmp_path.glob(".snakemake/log/*.log"))

    assert kills
    assert not differing(contents(tmp_path / "results"), undisturbed)
    finished = Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", everything))
    assert 1 <= finished["evaluate"] <= 2
    assert finished["jitter"] <= 2
    assert finished["prepare_library"] <= 1


def finished_within(process, seconds):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.02)
    return process.poll() is not None


def test_a_full_disk_fails_the_run_and_harms_no_result(small_disk, undisturbed):
    def resize(size):
        subprocess.run(["mount", "-o", f"remount,size={size}", small_disk], check=True)

    for too_small in ("1m", "4m", "6m"):
        resize(too_small)
        run(small_disk, SMALL_GRID, "study", succeeds=False)
    resize("200m")
    run(small_disk, SMALL_GRID, "study")
    assert not differing(contents(small_disk / "results"), undisturbed)


def test_copied_results_are_not_taken_for_up_to_date(tmp_path, undisturbed):
    run(tmp_path, SMALL_GRID, "study")
    run(tmp_path, SMALL_GRID | {"seed": 1}, "study")
    shutil.copytree(tmp_path / "results", tmp_path / "copy")
    output = run(tmp_path, SMALL_GRID | {"results": "copy"}, "study")
    assert "evaluate" not in jobs_in(output)
    assert not differing(contents(tmp_path / "copy"), undisturbed)
