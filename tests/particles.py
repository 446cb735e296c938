"""Fixtures of small libraries, models and folders of particles."""

import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from polymerid.analysis import count
from polymerid.cli import main
from polymerid.datasets.simulated import simulate_library
from polymerid.identification.training import train
from polymerid.maps.simulation import Scene, envi_files, simulate_filter
from polymerid.reports.survey.figures import write_figures

AXIS = np.arange(600.0, 3701.0, 4.0)


@pytest.fixture(scope="session", autouse=True)
def _undrawn():
    """Drawing takes longer than the rest of a small run, so a test has to ask for `drawing`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(count, "write_figures", lambda results, _: write_figures(results, False))
        yield


@pytest.fixture
def drawing(monkeypatch):
    monkeypatch.setattr(count, "write_figures", write_figures)


@pytest.fixture(scope="session")
def small_library():
    """Six simulated samples of each of five classes."""
    library = simulate_library(per_class=6, seed=1, wavenumbers=AXIS)
    return library[np.isin(library.labels, ["PE", "PET", "PS", "PP", "CELLULOSE"])]


@pytest.fixture(scope="session")
def small_model(small_library):
    return train(small_library, method="correlation", folds=0)


@pytest.fixture(scope="session")
def model_file(small_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "small.model"
    small_model.save(path)
    return path


@pytest.fixture(scope="session")
def write_particles(small_library):
    """Writes a two-column file for each {path: class}, from `low` cm-1 up, with fresh noise."""

    def write(folder, particles, low=0):
        for name, label in particles.items():
            absorbance = small_library.absorbance[small_library.labels == label][0]
            noise = np.random.default_rng(zlib.crc32(name.encode())).normal(0, 1e-3, len(AXIS))
            absorbance = absorbance + noise
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            np.savetxt(folder / name, np.c_[AXIS, absorbance][low <= AXIS], "%.6g", ",")
        return folder

    return write


@pytest.fixture(scope="session")
def write_filter(small_library):
    """Writes a small simulated filter as an ENVI map, and returns what was simulated."""

    def write(header, seed=0, pixel_size=10, interleave="bip", **changes):
        scene = Scene((40, 48), 300, particles=6, lengths=(5, 12), absorbance=(0.3, 1))
        simulated = simulate_filter(small_library, replace(scene, **changes), seed)
        header.parent.mkdir(parents=True, exist_ok=True)
        for path, content in envi_files(header, *simulated[:2], pixel_size, interleave).items():
            path.write_bytes(content)
        return simulated

    return write


@pytest.fixture(scope="session")
def write_library():
    def write(path, spectra, **columns):
        about = pd.DataFrame({"id": spectra.ids, "class": spectra.labels, **columns})
        about.join(pd.DataFrame(spectra.absorbance, columns=AXIS)).to_csv(path, index=False)
        return path

    return write


@pytest.fixture
def run_command(capsys):
    """Runs the command line, and returns its exit status and all that it printed."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return ended.value.code, "".join(capsys.readouterr())

    return run
