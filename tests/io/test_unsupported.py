"""Files that may hold spectra are refused by their format's name. Settings are passed over."""

import base64
import json
import shutil
from pathlib import Path

import pytest
import yaml

from polymerid.errors import InputError
from polymerid.io import read_spectra
from polymerid.io.listing import RESULT, Listing


def causes_in(folder):
    failures = []
    read_spectra(folder, on_failure=failures.append)
    return {failure.file: failure.cause for failure in failures}


@pytest.fixture(autouse=True)
def one_spectrum(write, axis, spectrum):
    write("lake/a.csv", axis, spectrum())


def test_open_specys_json_is_refused_with_status_1(tmp_path, cases, run_command):
    shutil.copy(cases / "two.json", tmp_path)
    status, printed = run_command("inspect", tmp_path)
    assert status == 1
    assert "two.json: it is in Open Specy's JSON" in printed
    assert "as CSV" in printed


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("a.h5", "HDF5"),
        ("a.dat", "HDF5"),
        ("a.PTIR", "PTIR Studio"),
        ("a.mat", "MATLAB"),
        ("samples.rds", "RDS"),
        ("a.RData", "RData"),
        ("a.npz", "NumPy"),
    ],
)
def test_binary_formats_are_named(tmp_path, cases, name, format):
    shutil.copy(cases / "hdf5_spectrum.h5", tmp_path / name)
    assert format in causes_in(tmp_path)[name]
    with pytest.raises(InputError, match=f"{format}.*CSV"):
        read_spectra(tmp_path / name)


def test_spectra_in_any_markup_are_refused(tmp_path, axis, spectrum):
    x, y = axis.tolist(), spectrum().tolist()
    points = list(zip(x, y, strict=True))
    encoded = base64.encodebytes(spectrum().tobytes()).decode()
    texts = {
        "lists.json": json.dumps({"x": x, "y": y}, indent=4),
        "counts.json": json.dumps({"start": 652, "data": [round(1e4 * value) for value in y]}),
        "records.jsonl": "\n".join(json.dumps({"wavenumber": a, "signal": b}) for a, b in points),
        "wide.json": json.dumps([{f"wvn{a:g}": b for a, b in points}]),
        "short.yml": yaml.safe_dump({"wavenumber": x[:5], "spectra": {"a": y[:5]}}),
        "points.yaml": yaml.safe_dump([{"x": a, "y": b} for a, b in points]),
        "points.xml": "".join(f'<point x="{a}" y="{b}"/>' for a, b in points),
        "values.xml": "".join(f"<value>{value}</value>" for value in y),
        "encoded.xml": f'<Ydata units="ABSORBANCE">{encoded}</Ydata>',
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-16" if name == "lists.json" else "utf-8")
    causes = causes_in(tmp_path)
    assert causes.keys() == texts.keys()
    assert "YAML" in causes["short.yml"]
    assert "XML" in causes["encoded.xml"]


def test_settings_are_passed_over(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "config", tmp_path / "config")
    hauls = [{"sample": f"S{n}", "volume": n + 0.5, "lat": 43.1, "lon": 5.2} for n in range(200)]
    texts = {
        "counting.json": '{"by": [], "size_classes": [2, 5, 10, 20, 50, 100, 200, 500, 1000]}',
        "hauls.json": json.dumps(hauls),
        "method.xml": "<spectrometer><wavenumbers>600 4000</wavenumbers></spectrometer>",
        "empty.yml": "",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert causes_in(tmp_path) == {}


def test_the_log_of_decisions_is_a_result(write, tmp_path, axis, spectrum):
    write("decisions.csv", above="time,id,polymer,reviewer,note\n")
    write("decisions.kept-1.csv", above="\ufefftime;id;polymer;reviewer;note;key\n2027;a;PE;;;\n")
    write("samples.polymerid", above="PK")
    write("lake/decisions.csv", axis, spectrum())
    with Listing(tmp_path) as listing:
        assert list(listing.passed_over.values()) == [RESULT] * 3
        assert [source.file for source in listing.sources] == ["lake/a.csv", "lake/decisions.csv"]
