import re
from dataclasses import replace

import pytest

from polymerid import analyse
from polymerid.reports.survey.methods import methods

SHEET = """sample,volume (L),share analysed,batch,coast
river,2,0.5,1,west
sea,4,1,2,west
blank a,,1,1,
blank b,,1,1,
blank c,,1,2,
"""
# What only the full survey has.
EXTRAS = (
    *("per L of sample", "share analysed (50–100%)", "blank-corrected", "of its batch"),
    *("in n blanks", "in a single blank", "grouped by coast", "Fay and Feuer", "Feret"),
    *("Pixels measured 10 µm", "Size classes", "carbonyl index", "Copies of spectra (1)"),
    "confirmed 1, renamed 2 and excluded 1",
)


@pytest.fixture(scope="module")
def plain(write_particles, small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    write_particles(folder / "in", {"a.csv": "PS", "b.csv": "PET"})
    write_particles(folder / "in", {"short.csv": "PS"}, low=1500)
    return analyse(folder / "in", folder / "out", small_model, threshold=0.65)


@pytest.fixture(scope="module")
def full(write_particles, write_filter, small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("full") / "in"
    files = [*(f"river/{letter}" for letter in "abcd"), *(f"blank {letter}/a" for letter in "abc")]
    write_particles(folder, {f"{file}.csv": "PE" for file in files})
    (folder / "river/z.csv").write_bytes((folder / "river/a.csv").read_bytes())
    write_filter(folder / "sea/filter.hdr")
    (folder / "samples.csv").write_text(SHEET)
    results = analyse(folder, folder.parent / "out", small_model, by="coast", write=False)
    changes = {"a": "PE", "b": "PP", "c": "unknown", "d": "excluded"}
    return results.corrected({f"river/{name}.csv": polymer for name, polymer in changes.items()})


def test_it_says_only_what_applies(plain, full):
    short, long = (plain.folder / "methods.txt").read_text("utf-8"), methods(full).text
    assert [text for text in EXTRAS if text not in long or text in short] == []
    assert "No blanks were given" in short
    assert "no analyst's review" in short
    assert "12 particles in 2 samples and 3 blanks. Unknown particles (1, or 8.3%)" in long


def test_it_gives_the_library_the_range_and_the_rules(plain):
    text = methods(plain).text
    assert "30 reference spectra in 5 classes" in text
    assert "Wavenumbers of 600–3696 cm⁻¹" in text
    assert "unknown if its correlation r was under 0.65" in text
    assert all(f"({flag})" in text for flag in ("narrow_range", "no_signal", "stearate"))
    assert "confidence" not in " ".join(methods(plain).paragraphs)


def test_classes_that_the_range_hides_are_named(
    write_particles, small_model, tmp_path, monkeypatch
):
    monkeypatch.setattr("polymerid.survey.particles.finding.unseen_classes", lambda *_: ["PTFE"])
    write_particles(tmp_path / "in", {"a.csv": "PE"}, low=1248)
    text = methods(analyse(tmp_path / "in", tmp_path / "out", small_model, write=False)).text
    assert re.search(r"cannot be seen from 12\d\d to \d+ cm⁻¹.*PTFE", text)


def test_a_confidence_is_explained(plain):
    model = plain.model._replace(facts=plain.model.facts | {"score_name": "confidence"})
    assert (
        "The confidence, from 0 to 1"
        in methods(replace(plain, run=plain.run._replace(model=model))).text
    )


@pytest.mark.parametrize("run", ["plain", "full"])
def test_the_references_are_those_that_are_cited(run, request):
    paragraphs, references = methods(request.getfixturevalue(run))
    pattern = r"([A-Z]\w+)(?: et al\.| and [A-Z]\w+)? \(?(19\d\d|20\d\d)\b"
    listed = (re.match(r"(\w+) .*?\((\d{4})\)", entry) for entry in references)
    assert set(re.findall(pattern, " ".join(paragraphs))) == {
        match.groups() for match in listed if match
    }
