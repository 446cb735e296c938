"""format-1/ pins the formats of a results folder and its corrections. Never write it again.

Its spectra are simulated. The map of the sample lake is in the results, but not among the files.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from polymerid import analyse, count, open_results

CORRECTED = {"river/a.csv": "paint", "river/b.csv": "PET", "river/c.csv": "excluded"}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "old") / "results"


def decided(results):
    return dict(results.decided.query("decided_by == 'analyst'")[["id", "polymer"]].to_numpy())


def test_it_opens_whole(folder):
    count(folder)
    results = open_results(folder)
    assert decided(results) == CORRECTED | {"lake/map.hdr#1": "PP"}
    plastics = results.group_totals.query("material == 'plastic'")
    assert plastics[["station", "count", "concentration"]].to_numpy().tolist() == [
        ["north", 4, 0.2]
    ]
    assert results.counting.size_classes == (50, 500)
    assert np.bincount(results.labels("lake/map.hdr").ravel())[1:].tolist() == [15, 27]
    assert list(results.references.labels) == ["PE", "PET", "CELLULOSE"]
    written = np.loadtxt(folder.parent / "simulated/blank/d.csv", delimiter=",")
    np.testing.assert_allclose(results.spectra().absorbance[0, ::2], written[:, 1], atol=1e-6)


def test_its_corrections_find_their_spectra_in_a_new_run(folder, small_model):
    arguments = open_results(folder).arguments | {"model": small_model}
    results = analyse(out=folder, write=False, **arguments)
    assert decided(results) == CORRECTED
    assert results.corrections.lost["id"].tolist() == ["lake/map.hdr#1"]


def test_its_sheet_is_read_again_and_its_samples_hold_without_it(folder, tmp_path):
    def amounts():
        return list(count(folder).samples["amount"].dropna())

    sheet = folder.parent / "simulated/samples.csv"
    text = sheet.read_text()
    sheet.unlink()
    assert amounts() == [20, 10]
    sheet.write_text(text.replace("20", "40"))
    assert amounts() == [40, 10]
    assert list(open_results(folder).decisions["polymer"]) == [*CORRECTED.values(), "PP"]


@pytest.mark.parametrize(
    ("function", "unneeded"),
    [
        ("identify", {"polymerid.reports", "matplotlib"}),
        ("count", {"polymerid.identification.loading", "polymerid.identification.answers"}),
    ],
)
def test_a_function_imports_only_what_it_needs(function, unneeded):
    code = f"import sys; from polymerid import {function}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not unneeded & set(modules)
