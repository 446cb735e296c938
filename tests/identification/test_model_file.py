import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from polymerid.errors import OUT_OF_MEMORY, InputError
from polymerid.identification import model_file as model_module
from polymerid.identification.loading import load_model
from polymerid.identification.model import read_model
from polymerid.spectra import Spectra

# Written by the first release: three simulated references and a network of three hidden units.
# Never write it again: every later release must give these answers with it.
STORED = Path(__file__).with_name("simulated-format-1.model")
STORED_CONFIDENCE = [0.6868, 0.8031, 0.9714]
# Also the first release's: two models, simulated spectra, and its answers. Never write them again.
RELEASED = Path(__file__).with_name("format-1")


def rewritten(source, target, manifest=None, **arrays):
    """A copy of a model file with other entries in its manifest, or other arrays."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        members["model.json"] = json.dumps(json.loads(members["model.json"]) | (manifest or {}))
        for name, array in arrays.items():
            np.save(packed := io.BytesIO(), array, allow_pickle=True)
            members[f"{name}.npy"] = packed.getvalue()
        for name, content in members.items():
            new.writestr(name, content)
    return target


def test_a_model_of_the_first_release_still_opens():
    model = read_model(STORED)
    assert (model.name, model.is_simulated) == ("simulated", True)
    assert model.materials == {"CELLULOSE": "natural", "PE": "plastic", "PET": "plastic"}
    references = model.classifier.references
    assert list(model.classifier.match(references).best_match) == ["CELLULOSE", "PE", "PET"]
    blends = replace(references, absorbance=(0.7 * np.eye(3) + 0.1) @ references.absorbance)
    assert model.classifier.match(blends).confidence == pytest.approx(STORED_CONFIDENCE, abs=2e-4)


@pytest.mark.parametrize(
    ("stored", "method"),
    [("network", "network"), ("correlation", "correlation"), ("network", "correlation")],
)
def test_a_model_of_the_first_release_gives_that_releases_answers(stored, method, tmp_path):
    expected = pd.read_csv(RELEASED / "answers.csv", keep_default_na=False)
    expected = expected[expected.pop("method") == method].reset_index(drop=True)
    spectra = Spectra(**np.load(RELEASED / "simulated-spectra.npz"))
    model = load_model(RELEASED / f"simulated-{stored}.model", method)
    model.save(tmp_path / "again.model")
    for classifier in (model.classifier, read_model(tmp_path / "again.model").classifier):
        found = classifier.match(spectra)
        answers = {
            "id": spectra.ids,
            "polymer": found.polymer,
            "best_match": found.best_match,
            "confidence": found.confidence,
            "second_confidence": found.ranked_probability[:, 1],
            "third_confidence": found.ranked_probability[:, 2],
            "reference": found.ranked_reference[:, 0],
            "match_score": found.match_score,
            "flags": [" ".join(row.index[row]) for _, row in pd.DataFrame(found.flags).iterrows()],
        }
        pd.testing.assert_frame_equal(pd.DataFrame(answers), expected, atol=1e-4)


def test_a_model_reads_back_the_same(small_model, small_library, model_file, tmp_path):
    model = read_model(model_file)
    assert (model.libraries, model.settings) == (small_model.libraries, small_model.settings)
    answers = [each.classifier.match(small_library).confidence for each in (model, small_model)]
    assert np.array_equal(*answers)
    model.save(tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == model_file.read_bytes()


def test_damage_anywhere_is_refused_or_harmless(model_file, tmp_path):
    whole, path, refusals = model_file.read_bytes(), tmp_path / "hurt.model", 0
    for place in [*range(0, len(whole), 1999), *range(len(whole) - 400, len(whole), 3)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            model = read_model(path)
        except InputError as error:
            refusals += "hurt.model is damaged" in str(error)
        else:
            model.save(path)
            assert path.read_bytes() == whole
    assert refusals > 50


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.999])
def test_a_file_cut_short_is_refused(model_file, tmp_path, kept):
    whole = model_file.read_bytes()
    (tmp_path / "cut.model").write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(InputError, match=r"cut\.model is damaged"):
        read_model(tmp_path / "cut.model")


def test_a_newer_model_is_refused(model_file, tmp_path):
    with pytest.raises(InputError, match=r"newer polymerid.*Upgrade"):
        read_model(rewritten(model_file, tmp_path / "new.model", {"version": 4}))


def settings_in(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json"))["classifier"]


def test_a_model_goes_by_the_settings_in_its_file(model_file, small_library, tmp_path):
    settings, short = settings_in(model_file), small_library.on_axis(np.arange(600.0, 1300, 4))
    assert not read_model(model_file).classifier.match(short).flags["narrow_range"].any()
    settings["vetoes"] = {"narrow_range": {"region": [1000, 1800]}}
    changed = read_model(rewritten(model_file, tmp_path / "other.model", {"classifier": settings}))
    flags = changed.classifier.match(short).flags
    assert list(flags) == ["narrow_range"]
    assert flags["narrow_range"].all()


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "os.system"},
        {"technique": "nmr"},
        {"threshold": 2},
        {"windows": {}},
        {"vetoes": {"unheard_of": {}}},
        {"vetoes": {"no_signal": {"silent": {"start": 0, "stop": 1, "step": 1e-12}, "bands": []}}},
        {"mixtures": {"pure": "very"}},
    ],
)
def test_damaged_settings_are_refused(model_file, tmp_path, change):
    manifest = {"classifier": settings_in(model_file) | change}
    with pytest.raises(InputError, match=r"odd\.model is damaged"):
        read_model(rewritten(model_file, tmp_path / "odd.model", manifest))


def test_a_pickle_inside_is_never_run(model_file, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(InputError, match="damaged"):
        read_model(rewritten(model_file, tmp_path / "trap.model", ids=np.array([Trap()])))
    assert not (tmp_path / "ran").exists()


def test_a_file_past_the_size_limit_is_refused(small_model, model_file, tmp_path, monkeypatch):
    monkeypatch.setattr(model_module, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        read_model(model_file)
    with pytest.raises(InputError, match="limit"):
        small_model.save(tmp_path / "large.model")


def test_lack_of_memory_is_not_taken_for_damage(model_file, run_command, monkeypatch):
    monkeypatch.setattr(np, "load", lambda *_, **__: np.empty(2**60, np.uint8))
    status, printed = run_command("evaluate", "simulated", "--model", model_file)
    assert (status, printed) == (1, f"Error: {OUT_OF_MEMORY}\n")


def test_an_array_that_claims_to_be_huge_is_damage(model_file, tmp_path):
    path = rewritten(model_file, tmp_path / "huge.model")
    with zipfile.ZipFile(path, "a") as archive, archive.open("extra.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (2**50,)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(InputError, match=r"is damaged.*too short for its shape"):
        read_model(path)
