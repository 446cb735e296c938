from dataclasses import replace

import numpy as np
import pytest

from polymerid.errors import InputError
from polymerid.identification.loading import load_model
from polymerid.identification.training import train, train_and_assess
from polymerid.storage.files import sha256

QUICK = {"method": "correlation"}


def test_replicates_and_copies_stay_in_one_fold(small_library):
    rows = len(small_library)
    noise = np.random.default_rng(0).normal(0, 2e-3, small_library.absorbance.shape)
    first = replace(small_library, groups=small_library.ids)
    replicates = replace(first, absorbance=first.absorbance + noise, ids=first.ids + "/again")
    measured = type(first)(
        first.wavenumbers,
        np.vstack([first.absorbance, replicates.absorbance]),
        *(np.r_[getattr(first, n), getattr(replicates, n)] for n in ("ids", "labels", "groups")),
    )
    copies = replace(
        small_library, absorbance=(3 * first.absorbance + 1).round(5), ids=first.ids + "/copy"
    )
    table = train_and_assess([measured, copies], **QUICK)[1].predictions
    assert len(table) == 3 * rows
    assert table["fold"].nunique() == 5
    assert (table.groupby(table["id"].str.split("/").str[0])["fold"].nunique() == 1).all()


def test_meaningless_labels_score_as_chance_even_with_duplicates(small_library):
    shuffled = replace(
        small_library, labels=np.random.default_rng(0).permutation(small_library.labels)
    )
    assert train([shuffled, replace(shuffled)], **QUICK).quality["accuracy"] < 0.45
    assert train(small_library, **QUICK).quality["accuracy"] > 0.9


def test_one_spectrum_a_class_trains_without_a_score(small_library):
    model, assessment = train_and_assess(small_library[::6], **QUICK)
    assert (len(model.materials), assessment, model.quality) == (5, None, {})


def test_a_users_classes_are_plastic_only_if_known_or_said_to_be(small_library):
    names = {"PE": "HDPE", "PET": "bottle", "PS": "ps", "PP": "rope", "CELLULOSE": "Cotton"}
    library = replace(small_library, labels=[names[label] for label in small_library.labels])
    assert train(library, plastic=["Bottle"], folds=0, **QUICK).materials == {
        **dict.fromkeys(["HDPE", "bottle", "ps"], "plastic"),
        "rope": "unassigned",
        "Cotton": "natural",
    }
    with pytest.raises(InputError, match="no class 'string'"):
        train(library, natural=["string"], **QUICK)


def test_no_class_may_be_called_unknown(small_library):
    with pytest.raises(InputError, match="cannot be called 'unknown'"):
        train(replace(small_library, labels=["Unknown", *small_library.labels[1:]]), **QUICK)


def test_the_command_adds_to_another_library(small_library, write_library, run_command, tmp_path):
    labels = [{"PE": "pe", "PS": "foam"}.get(label, label) for label in small_library.labels]
    path = write_library(tmp_path / "harbour.csv", replace(small_library, labels=labels))
    out = tmp_path / "my.model"
    status, printed = run_command("train", "simulated", path, "--out", out, "--method=correlation")
    model = load_model(out)
    assert status == 0
    assert all(word in printed for word in ("Cross-validated", "kappa", "neither plastic"))
    assert (model.name, model.libraries[1].checksum) == ("simulated+harbour", sha256(path))
    assert "foam" in model.materials
    assert "pe" not in model.materials


def test_the_command_never_writes_over_its_library(
    small_library, write_library, run_command, tmp_path
):
    path = write_library(tmp_path / "harbour.csv", small_library)
    before = path.read_bytes()
    assert run_command("train", path, "--out", path)[0] == 1
    assert run_command("train", tmp_path, "--out", path)[0] == 1
    assert run_command("evaluate", tmp_path, "--out", tmp_path / "scores")[0] == 1
    assert path.read_bytes() == before
