"""Every particle is found once, in its own sample, however a laboratory keeps its files."""

import shutil
import zlib
from collections import Counter

import numpy as np
import pytest

from polymerid import InputError, analyse
from polymerid.survey.particles.inputs import Inputs, take_sheets
from polymerid.survey.samples.layout import place_scans
from polymerid.survey.samples.rows import read_rows
from polymerid.survey.samples.samples import notes_on_copies

AXIS = np.arange(600.0, 3701.0, 8.0)
BANDS = 0.02 + sum(0.5 * np.exp(-(((AXIS - at) / 25) ** 2)) for at in (720, 1465, 2850, 2915))


def plant(folder, file, particle=None, as_export=False):
    """One polymer for all, so that only the noise of its measurement tells a particle."""
    seed = zlib.crc32((particle or file).encode())
    values = BANDS + np.random.default_rng(seed).normal(0, 2e-3, len(AXIS))
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    columns = np.c_[AXIS, 100 * 10**-values][::-1] if as_export else np.c_[AXIS, values]
    np.savetxt(folder / file, columns, "%.3f" if as_export else "%.7f", "\t")


def build(folder, layout, sheet=None):
    """`a/` is an empty folder, `x=y` an export of y, and a name ending in .zip is zipped."""
    for item in layout.split():
        file, _, original = item.replace("~", " ").partition("=")
        if file.endswith("/"):
            (folder / file).mkdir(parents=True, exist_ok=True)
        else:
            plant(folder, file, original, as_export=bool(original))
    for packed in sorted(folder.rglob("*.zip"), reverse=True):
        unpacked = packed.rename(folder.parent / "unpacked")
        shutil.make_archive(packed.with_suffix(""), "zip", unpacked)
        shutil.rmtree(unpacked)
    if sheet:
        (folder / "samples.csv").write_text(sheet.replace(" ", "\n"))
    return folder


def take(paths):
    with Inputs(paths) as inputs:
        sheet = read_rows(take_sheets(inputs, None).sheets)
        list(inputs.batches())
        return place_scans(inputs.scans(), inputs.inventory(), sheet)


def counts(placed):
    """Blanks have a star."""
    found = Counter(placed.scans["sample"][placed.scans["counted"]])
    names = {
        part.name: sample.blank
        for sample in placed.samples
        for part in sample.fractions
        if part.is_counted
    }
    assert set(found) <= set(names)
    return {name + "*" * is_blank: found[name] for name, is_blank in names.items()}


RIVER = "sample,volume river,5"
WITH_BLANK = "sample,volume river,5 blank,"
# ruff: noqa: E501
# fmt: off
LAYOUTS = [
    ("river/p.0 river/blank/b.0", RIVER, {"river": 1, "river/blank*": 1}),
    ("river/p.0 river/blank/b.0", WITH_BLANK, {"river": 1, "blank*": 1}),
    ("river/p.0 river/blank/b.0 blank/", WITH_BLANK, {"river": 1, "blank*": 0, "river/blank*": 1}),
    ("river/p.0 river/blank/b.0", "sample,volume river,5 river_blank,", {"river": 1, "river_blank*": 1}),
    ("river/p.0 river/Blank~filter/fibres/b.0", RIVER, {"river": 1, "river/Blank filter*": 1}),
    ("river/p.0 river/blanks/May/b.0 river/blanks/June/", RIVER, {"river": 1, "river/blanks/May*": 1, "river/blanks/June*": 0}),
    ("river/p.0 blanks/river/b.0", RIVER, {"river": 1, "blanks/river*": 1}),
    ("river/p.0 river/blank/", RIVER, {"river": 1, "river/blank*": 0}),
    ("river/p.0 river/blank_1.csv river/blank_2.csv", RIVER, {"river": 1, "river/blank*": 2}),
    ("river/p.0 river/blank1_1.csv river/blank2_1.csv", None, {"river": 1, "river/blank1*": 1, "river/blank2*": 1}),
    ("river/p.0 river/p2_blank_corrected.csv river/blanket.csv", None, {"river": 3}),
    ("S1_1.csv S1_blank_1.csv", "sample,volume S1,5", {"S1": 1, "S1_blank*": 1}),
    ("S1_1.csv S1_blank_1.csv", "sample,blank S1,no S1_blank,no", {"S1": 1, "S1_blank": 1}),
    ("1/3.csv 3/1.csv", "sample,blank 1,no 3,yes", {"1": 1, "3*": 1}),
    ("river/p.0 blank/b.0 blank/photos/ blank/export/ blank/x/", None, {"river": 1, "blank*": 1}),
    ("river/p.0 blank/photos/ blank/export/ blank/May/", None, {"river": 1, "blank*": 0}),
    ("river/p.0 blank/filter.jpg photos/blank/1.jpg", None, {"river": 1, "blank*": 0}),
    ("river/p.0 blanks/May/ blanks/June/ blanks/photos/", None, {"river": 1, "blanks/May*": 0, "blanks/June*": 0}),
    ("river/p.0 river/new/ lake/filter.jpg Protokolle/a.pdf", None, {"river": 1, "lake": 0}),
    ("river/p.1 river/p.1.dpt=river/p.1 river/p.2", None, {"river": 2}),
    ("river/p.0 river/csv/a.csv=river/p.0 river/csv/q.csv", None, {"river": 2}),
    ("river/opus/p.0 river/csv/p.csv=river/opus/p.0 lake/p.0", None, {"river": 1, "lake": 1}),
    ("river/p.0 river/for~Anna/p.csv=river/p.0", None, {"river": 1}),
    ("p.0 q.0 for~Anna/p.csv=p.0", None, {"in": 2}),
    ("river/p.0 lake/p.0 export/a.csv=river/p.0 export/b.csv=lake/p.0", None, {"river": 1, "lake": 1}),
    ("river/p.0 lake/p.0 a.csv=river/p.0 b.csv=lake/p.0", None, {"river": 1, "lake": 1}),
    ("river/p.0 river~-~Copy/p.0=river/p.0", None, {"river": 1}),
    ("river/p.0 blank/ May.zip/river/p.0=river/p.0 May.zip/blank/", None, {"river": 1, "blank*": 0}),
    ("river.zip/river/p.0 lake.zip/p.0", RIVER, {"river": 1, "lake": 1}),
    ("river/p.0 lake/p.0=river/p.0 blank/p.0=river/p.0", None, {"river": 1, "lake": 1, "blank*": 1}),
    ("river/p.0 river/blank/p.0=river/p.0", None, {"river": 1, "river/blank*": 1}),
    ("raw/p.0 treated/p.0 2026/SP/p.0 2026/NW/p.0", None, {"raw": 1, "treated": 1, "2026/SP": 1, "2026/NW": 1}),
    ("river/fibres/1.0 x/RIVER/a.0 10_a.0 1-b.0 lake/1.0", "sample,volume 1,5 10,5 River,5", {"River": 2, "10": 1, "1": 1, "lake": 1}),
    ("p1.0 day/p2.csv", "file,sample P1,a day\\p2.csv,b", {"a": 1, "b": 1}),
    ("a/p.0", "sample,blank a,no b,yes", {"a": 1, "b*": 0}),
    ("a/p.0 control/p.0", "sample,blank a,no ctrl,yes", {"a": 1, "control": 1}),
    ("river/p.0 ctrl/river/b.0", "sample,blank river,no ctrl,yes", {"river": 1, "ctrl*": 1}),
    ("1/1/p.0 1/2/p.0 1/2/q.0 2/1/p.0", "sample,volume 1,5 2,5", {"1": 3, "2": 1}),
    ("spectra/river_1.0 spectra/lake_1.0", "sample,volume river,5 lake,5", {"river": 1, "lake": 1}),
    ("data/river/p.0 data/river/p.dpt=data/river/p.0 data/blank/", None, {"data/river": 1, "data/blank*": 0}),
    ("data/river/p.0 data/May.zip/river/p.0=data/river/p.0", None, {"data/river": 1}),
    ("data/a/p.0 data/a/blank/b.0 data/b/p.0 data/b/blank/", "sample,volume a,5 b,5 blank,", {"a": 1, "b": 1, "a/blank*": 1, "b/blank*": 0}),
    ("river/p.0 river/blank/b.0 river/csv/p.csv=river/p.0 river/csv/b.csv=river/blank/b.0", RIVER, {"river": 1, "river/blank*": 1}),
    ("a/1/p.0 a/2/p.0 a/p1.csv=a/1/p.0 a/p2.csv=a/2/p.0", None, {"a/1": 1, "a/2": 1}),
    ("a/p.0 b.zip/p.0=a/p.0 b.zip/p.csv=a/p.0 b.zip/q.0 b.zip/q.csv=b.zip/q.0", None, {"a": 1, "b": 2}),
    ("a/p.0 a/q.0 x.zip/a/p.0=a/p.0 x.zip/a/p.csv=a/p.0 x.zip/a/q.0=a/q.0 x.zip/a/gone.0", None, {"a": 3}),
    ("a/p.0 b/p.0 x.zip/a/p.0=a/p.0 x.zip/b/p.0=b/p.0 x.zip/b/gone.0", None, {"a": 1, "b": 2}),
    ("a/p.0 blank/p.0=a/p.0 x.zip/a/p.0=a/p.0 x.zip/blank/p.0=a/p.0", None, {"a": 1, "blank*": 1}),
    ("a/opus/p.0 b/opus/p.0=a/opus/p.0 x.zip/a/opus/p.0=a/opus/p.0", None, {"a": 1, "b": 1}),
    ("a/p.0 blank/b.0 p.csv=a/p.0 b.csv=blank/b.0 c/p.0", None, {"a": 1, "c": 1, "blank*": 1}),
    ("a/p.0 Protokolle/2026/a.pdf runs/with~blanks/results.polymerid now/.partial-1.polymerid", None, {"a": 1}),
    ("2026/SP/p.csv 2026/IR/p.csv 2026/DX/p.csv", None, {"2026/SP": 1, "2026/IR": 1, "2026/DX": 1}),
    ("SP/p.0 IR/p.0 DX/", None, {"SP": 1, "IR": 1, "DX": 0}),
    ("river/opus/p.0 river/dpt/p.dpt=river/opus/p.0 river/dpt/q.dpt", None, {"river": 2}),
    ("May/M1/p.0 June/M1/p.0", "sample,date,volume M1,May,5 M1,June,5", {"May/M1": 1, "June/M1": 1}),
]
# fmt: on


@pytest.mark.parametrize(("layout", "sheet", "expected"), LAYOUTS)
def test_layouts(tmp_path, layout, sheet, expected):
    assert counts(take(build(tmp_path / "in", layout, sheet))) == expected


def test_identical_spectra_in_two_samples_get_a_note(tmp_path):
    (note,) = notes_on_copies(take(build(tmp_path / "in", "river/p.0 lake/q.0=river/p.0")).scans)
    assert note == "Identical spectra in different samples, counted in each: lake/q.0, river/p.0."


def test_a_folder_that_may_be_a_blank_stops_the_run(tmp_path):
    with pytest.raises(InputError, match=r"river/control .* row in the sample sheet, or rename"):
        take(build(tmp_path / "in", "river/p.0 river/control/p.0", RIVER))


def test_each_file_has_one_fate(small_model, tmp_path):
    layout = "river/p.0 river/p.0.dpt=river/p.0 river/p.jpg .git/x b.zip/p.0=river/p.0"
    folder = build(tmp_path / "in", layout, RIVER)
    (folder / "river/torn.csv").write_text("600,0.1\n604,0")
    files = analyse(folder, tmp_path / "out", small_model, write=False).files.set_index("file")
    assert files["fate"].to_dict() == {
        ".git/x": "passed_over",
        "b.zip": "duplicate",
        "b.zip/p.0": "duplicate",
        "river/p.0": "counted",
        "river/p.0.dpt": "duplicate",
        "river/p.jpg": "passed_over",
        "river/torn.csv": "refused",
        "samples.csv": "passed_over",
    }
    assert files.loc["river/p.0.dpt"].tolist() == ["duplicate", "river", "it repeats river/p.0"]
    assert files["reason"].str.len().all()


@pytest.mark.parametrize(("name", "sheet"), [("river", RIVER), ("blank", "sample blank")])
def test_one_row_for_two_folders_stops_the_run(tmp_path, name, sheet):
    with pytest.raises(InputError, match=f"several folders: June/{name}, May/{name}.*--folders"):
        take(build(tmp_path / "in", f"May/{name}/p.0 June/{name}/p.0", sheet))
