from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import polymerid
from polymerid.config import load_config
from polymerid.errors import InputError
from polymerid.identification.empty_filter import EmptyFilter
from polymerid.spectra import Spectra, concatenate
from polymerid.techniques import INFRARED
from polymerid.techniques.infrared.grid import AXIS
from polymerid.workflow.identify_plan import IdentifyPlan


@pytest.fixture(scope="module")
def membrane(unseen):
    """Gives spots of one simulated CA filter, each with a thickness, slope and noise of its own."""
    rng, bands = np.random.default_rng(0), unseen("CA").absorbance[0]

    def spots(n):
        values = rng.uniform(0.6, 1.4, (n, 1)) * bands + rng.normal(0, 2e-5, (n, 1)) * AXIS
        return Spectra(AXIS, values + rng.normal(0, 1e-3, values.shape), np.arange(n))

    return spots


def on_filter(particles, membrane):
    return replace(
        particles, absorbance=0.15 * particles.absorbance + membrane(len(particles)).absorbance
    )


@pytest.mark.parametrize("spots", [1, 6])
def test_particles_show_and_the_bare_filter_is_none(spots, unseen, membrane, network_model):
    particles = on_filter(unseen("PE", "PP", "PS", "PA", "PET"), membrane)
    spectra = concatenate([particles, membrane(10)])
    before = polymerid.identify(spectra, network_model)
    assert (before["polymer"] == "CA").mean() > 0.8
    table = polymerid.identify(spectra, network_model, filter=membrane(spots))
    assert (table["polymer"][:40] == particles.labels).mean() > 0.85
    bare = table[40:]
    assert (bare[["polymer", "counted"]] == ["unknown", False]).all(axis=None)
    assert bare["flags"].str.contains("empty_filter").all()


def test_a_spectrum_without_the_filter_loses_little(unseen, membrane):
    spectra = unseen("PE", "PS")
    rest, left = EmptyFilter(membrane(5), INFRARED).taken_off(spectra)
    assert np.ptp(rest.absorbance - spectra.absorbance, axis=1).max() < 0.1
    assert left.min() > 0.9


def test_a_filter_of_too_narrow_a_range_is_refused(membrane):
    with pytest.raises(InputError, match="empty filter's spectra must all cover"):
        EmptyFilter(membrane(2).on_axis(AXIS[AXIS > 1500]), INFRARED)


def test_the_command_says_what_it_left_out(unseen, membrane, model_file, run_command, tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    names = ["river/a.csv", "river/b.csv", "lake/c.csv", "../1/a.csv", "../1/b.csv"]
    spectra = concatenate([on_filter(unseen("PE")[0], membrane), membrane(4)])
    for name, values in zip(names, spectra.absorbance, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / name, np.c_[AXIS, values], delimiter=",")
    options = "--model", model_file, "--filter", tmp_path / "1"
    status, printed = run_command("identify", folder, "--out", out, *options)
    assert status == 0
    assert "only the empty filter: lake/c.csv, river/b.csv" in printed
    assert pd.read_csv(out / "particles.csv")[["id", "polymer"]].values.tolist() == [
        [names[0], "PE"]
    ]
    totals = pd.read_csv(out / "totals.csv").groupby("sample")["count"].sum()
    assert totals.to_dict() == {"lake": 0, "river": 1}
    files = pd.read_csv(out / "files.csv", index_col="file")
    assert files["fate"][names[:3]].tolist() == ["counted", "passed_over", "passed_over"]
    assert "empty filter" in files["reason"][names[1]]
    assert "empty filter (2 spectra)" in (out / "report.html").read_text()


def test_the_workflow_runs_again_when_the_filter_changes(tmp_path):
    settings = {"identify": {"folders": [str(tmp_path / "in")], "filter": str(tmp_path / "f.csv")}}
    (tmp_path / "in").mkdir()
    (tmp_path / "f.csv").write_text("1")
    before = IdentifyPlan(load_config(settings)).call
    (tmp_path / "f.csv").write_text("12")
    assert "f.csv" in before
    assert IdentifyPlan(load_config(settings)).call != before
