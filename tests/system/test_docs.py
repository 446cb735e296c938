"""Every code block of the docs runs, page by page, as a reader would type it in a clone."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from runs import CHECKOUT
from served import served

from polymerid.datasets.simulated import simulate_library
from polymerid.io import write_spectra

PAGES = [CHECKOUT / "README.md", CHECKOUT / "config/README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
# CI itself runs make. The others install software, which a test must not do.
NOT_RUN = re.compile(r"make (test|lint)|source |sudo |python3 -m venv |pip install ")
# These take many minutes or need a cluster, so they are only planned. test_cluster runs SLURM.
PLANNED = re.compile(r"(snakemake|polymerid run) .*(--profile|paper)")
BENCHMARK = re.compile(r"\S*python (benchmarks/\w+\.py)")


@pytest.fixture(scope="module")
def clone(tmp_path_factory, data_dir):
    """A checkout, with the files of a user's own that the docs speak of."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("Snakefile", "workflow", "config", "benchmarks"):
        (folder / name).symlink_to(CHECKOUT / name)
    library = simulate_library(per_class=4)[::2]
    write_spectra(library, folder / "my_library.csv")
    write_spectra(library, folder / "spectra/2026/all.csv")
    write_spectra(library[::5], folder / "my-examples.csv")
    write_spectra(library[library.labels == "CA"], folder / "empty-filter/all.csv")
    labels = pd.DataFrame({"id": library.ids, "class": library.labels})
    labels.to_excel(folder / "spectra/labels.xlsx", index=False)
    shutil.copy(next((data_dir / "auto").glob("*.csv")), folder / "my cars.csv")
    shutil.copy(CHECKOUT / "tests/spy.py", folder / "my_steps.py")
    shell(folder, "polymerid example particles")
    return folder


def shell(folder, command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": path},
        text=True,
        capture_output=True,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"


def serve(folder, command):
    """It runs until it is stopped, so it is only asked for its page."""
    arguments = [it for it in shlex.split(command)[2:] if it != "--no-browser"]
    with served(folder / "polymerid-surveys", *arguments, cwd=folder) as tab:
        assert tab.request("GET", "/").status == 200
        assert not tab.look()["fault"]


def commands(text):
    for line in text.replace("\\\n", " ").splitlines():
        command = re.sub(r"(^|\s+)#.*", "", line)
        if script := BENCHMARK.match(command):  # Measurements take hours in all, so only loaded.
            yield f"cd benchmarks && python -c 'import {Path(script[1]).stem}'"
        elif command.startswith("make run"):
            yield "polymerid run --cores all"
        elif command.startswith("make app"):
            yield "polymerid serve"
        elif command and not NOT_RUN.match(command):
            yield command + " --dry-run" * bool(PLANNED.match(command))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_the_page_runs(page, clone):
    (clone / "mine.yaml").write_text("transforms: [raw]\nnoise_levels: [0]\nresults: mine\n")
    program = ""
    for language, text in BLOCK.findall(page.read_text()):
        assert language in ("sh", "python", "yaml", "text"), f"Say what this block is:\n{text}"
        if language == "sh":
            for command in commands(text):
                (serve if command.startswith("polymerid serve") else shell)(clone, command)
        elif language == "yaml":
            name = re.match(r"# (\S+\.yaml)\n", text)
            (config := clone / (name[1] if name else "block.yaml")).write_text(text)
            shell(clone, f"snakemake --dry-run --cores 1 --configfile {config.name}")
        elif language == "python":
            program += text
    if program:
        shell(clone, f"python -c {shlex.quote(program)}")
