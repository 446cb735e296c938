"""Running the workflow in a folder, as a user would, and seeing what it did."""

import re
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

CHECKOUT = Path(__file__).parents[1]
POLYMERID = str(Path(sys.executable).with_name("polymerid"))
SMALL_GRID = {
    "library": "simulated",
    "models": ["pca_forest"],
    "transforms": ["raw", "sg.norm"],
    "noise_levels": [0, 250],
    "disturbances": ["shift", "field"],
    "resampling": {"repeats": 2, "splits": 2},
    "steps": {"forest": {"n_estimators": 20}},
}


def command(folder, config, *arguments, program=POLYMERID):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.yaml").write_text(yaml.safe_dump(config))
    return [program, "run", *arguments, "--configfile", "settings.yaml", "--cores", "2"]


def run(folder, config, *arguments, succeeds=True, prefix=(), program=POLYMERID, env=None):
    """Everything that the run printed."""
    done = subprocess.run(
        [*prefix, *command(folder, config, *arguments, program=program)],
        cwd=folder,
        env=env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=1500,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def kill_with_children(process):
    parent = psutil.Process(process.pid)
    parent.suspend()
    for victim in [*parent.children(recursive=True), parent]:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    process.wait()


def full_log(output):
    """The log that a run's output names. A dry run has none, and prints everything."""
    named = re.search(r"^The full log is in (.*)", output, re.MULTILINE)
    return Path(named[1]).read_text() if named else output


def jobs_in(output):
    """How many jobs of each rule a run started, or a dry run would."""
    return Counter(re.findall(r"^(?:local)?rule (\w+):", full_log(output), re.MULTILINE))


def contents(results):
    """Every table, figure and page of a results folder."""
    files = {path.relative_to(results): path for path in results.rglob("*") if path.is_file()}
    found = {
        str(name): path.read_bytes()
        for name, path in files.items()
        if name.parts[0] not in ("work", "logs") and not name.name.startswith(".")
    }
    assert found
    return found


def differing(first, second):
    return sorted(name for name in first | second if first.get(name) != second.get(name))
