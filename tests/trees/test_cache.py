"""Compiling and caching, on a copy of the package and its quickest kernel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import polymerid

SCRIPT = """
import numpy as np
from polymerid.trees.kernels import thresholds
from polymerid.trees.kernels.layout import NODE

nodes = np.zeros(1, NODE)
thresholds.place_thresholds(nodes, np.array([[0, 1]], np.uint32), np.array([[1.0], [2.0]]))
assert nodes["threshold"] == 1.5
print("loaded" if thresholds._place_double.stats.cache_hits else "compiled")
"""


@pytest.fixture
def kernels(tmp_path):
    source = Path(polymerid.__file__).parent
    shutil.copytree(source, tmp_path / "polymerid", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "polymerid/trees/kernels"


def run(kernels, processes=1):
    root = kernels.parents[2]
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"HOME": str(root / "home"), "XDG_CACHE_HOME": str(root / "home")}
    started = [
        subprocess.Popen(
            [sys.executable, "-c", SCRIPT], cwd=root, env=environment, stdout=subprocess.PIPE
        )
        for _ in range(processes)
    ]
    return {process.communicate()[0].decode().strip() for process in started}


def test_processes_fill_an_empty_cache_together_and_an_edit_to_any_kernel_empties_it(kernels):
    assert run(kernels, processes=2) <= {"compiled", "loaded"}
    assert run(kernels) == {"loaded"}
    with (kernels / "layout.py").open("a") as source:
        source.write("\n")
    assert run(kernels) == {"compiled"}


def test_nowhere_to_cache_is_no_error(kernels):
    # A file in a folder's place cannot be written to, even by root.
    (kernels / "__pycache__").touch()
    (kernels.parents[2] / "home").touch()
    assert run(kernels) == {"compiled"}
