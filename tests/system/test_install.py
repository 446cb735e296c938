import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from runs import CHECKOUT, POLYMERID, SMALL_GRID, contents, differing, run
from screens import Screen
from served import served


def test_a_wheel_does_the_main_job_outside_the_checkout(
    tmp_path, undisturbed, browser, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # It could hide a file that the wheel lacks.

    def succeed(*arguments):
        subprocess.run(arguments, cwd=tmp_path, check=True)

    programs = tmp_path / "environment" / "bin"
    succeed(sys.executable, "-m", "venv", programs.parent)
    succeed(programs / "pip", "wheel", "--quiet", "--no-deps", f"git+{CHECKOUT.as_uri()}")
    [wheel] = tmp_path.glob("*.whl")
    succeed(programs / "pip", "install", "--quiet", "-c", CHECKOUT / "requirements.lock", wheel)

    run(tmp_path / "empty", SMALL_GRID, program=programs / "polymerid")
    made = contents(tmp_path / "empty" / "results")
    assert "report.html" in made
    assert not differing({name: made.get(name) for name in undisturbed}, undisturbed)

    succeed(programs / "polymerid", "example", "particles")
    succeed(programs / "polymerid", "identify", "particles", "--model", "simulated", "--out", "out")
    assert "PE" in set(pd.read_csv(tmp_path / "out" / "identifications.csv")["polymer"])

    with served(tmp_path / "work", "out", program=programs / "polymerid", cwd=tmp_path) as tab:
        with browser.new_page() as page:
            screen = Screen(page)
            screen.open(tab.address)
            screen.click("nav a", "Review")
            particle = screen.drawn()
            screen.press("x")
            screen.wait_for(".saving", "All saved")
        tab.look()
        assert f"\n{particle},".encode() not in tab.download("particles.csv")


@pytest.mark.skipif(not shutil.which("python3.15"), reason="needs python3.15 on PATH")
def test_make_installs_on_the_newest_python_which_gives_the_same_answers(tmp_path):
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
    # Compiling every module of every package would take longer than all the rest.
    environment = os.environ | {"PIP_COMPILE": "false"}
    subprocess.run(["make", "setup", "PYTHON=python3.15"], cwd=clone, env=environment, check=True)

    newest = clone / ".venv/bin/polymerid"
    subprocess.run([newest, "example", "particles"], cwd=tmp_path, check=True)
    answers = []
    for program, out in [(newest, "newest"), (POLYMERID, "usual")]:
        command = [program, "identify", "particles", "--model", "simulated", "--out", out]
        subprocess.run(command, cwd=tmp_path, check=True)
        answers.append(pd.read_csv(tmp_path / out / "identifications.csv")[["id", "polymer"]])
    assert "PE" in set(answers[0]["polymer"])
    pd.testing.assert_frame_equal(*answers)
