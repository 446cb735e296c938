import pandas as pd
import pytest

from polymerid import InputError, analyse, open_results
from polymerid.survey.counting.groups import group_names
from polymerid.survey.samples.columns import carried_name

SAMPLES = """sample,station,fraction,fraction of,volume (L),share analysed,count
may/A/fine,007,300 µm,may A,10,0.5,x
may/A/coarse,007,1-5 mm,may A,,1,x
may/B/fine,008,300 µm,,5,1,x
june/A/fine,007,300 µm,,30,1,x
"""
FILES = """file,Size (mm),Colour,Shape,polymer,ship
a.csv,0.04,red,fibre,nylon,Tara
b.csv,0.3,Red,film,,Tara
c.csv,2,blue,film,,Tara
d.csv,,blue,film,,Beagle
"""


@pytest.fixture
def cruise(write_particles, tmp_path):
    files = ["may/A/fine/a", "may/A/fine/b", "may/A/coarse/c", "may/B/fine/d"]
    folder = write_particles(tmp_path / "cruise", {f"{file}.csv": "PE" for file in files})
    (folder / "june/A/fine").mkdir(parents=True)
    (folder / "samples.csv").write_text(SAMPLES, encoding="utf-8")
    (folder / "particles.csv").write_text(FILES)
    return folder


@pytest.fixture
def results(cruise, model_file, tmp_path):
    return analyse(cruise, tmp_path / "out", model_file, size_classes=[50, 1000])


def test_both_sheets_reach_the_tables(results):
    table = pd.read_csv(results.folder / "particles.csv", dtype=str, index_col="id")
    columns = ["polymer", "sheet_polymer", "shape", "length_um", "Colour", "station", "ship"]
    expected = ["PE", "nylon", "fibre", "40", "red", "007", "Tara"]
    assert list(table.loc["may/A/fine/a.csv", columns]) == expected
    assert list(results.counts["sheet_count"]) == ["x"] * 4
    assert sorted(results.sizes["size_from"]) == [0, 50, 1000]
    assert open_results(results.folder).counting.size_classes == (50, 1000)


def test_no_heading_can_take_the_place_of_ours(results):
    ours = {*results.particles, *results.counts, *results.groups, *results.sizes, "model"}
    theirs = {"Size (mm)", "Colour", "sheet_polymer", "ship", "station", "fraction", "sheet_count"}
    assert {name for name in ours if carried_name(name) == name} == theirs


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ((), {"june/A/fine": 0, "may A": 5 / 10, "may/B/fine": 1 / 5}),
        ("", {"june/A/fine": 0, "may A": 5 / 10, "may/B/fine": 1 / 5}),
        ("STATION", {"007": 5 / 40, "008": 1 / 5}),
        ("fraction", {"1-5 mm": 1 / 45, "300 µm": 5 / 45}),
        ("folder1", {"june": 0, "may": 6 / 15}),
        ("ship", {"Beagle": 1 / 5, "Tara": 5 / 10, "": 0}),
        ("colour", {"blue": 2 / 45, "Red": 4 / 45}),
        (
            "size class",
            {"0-50 µm": 2 / 45, "50-1000 µm": 2 / 45, "1000 µm and over": 1 / 45, "": 1 / 45},
        ),
    ],
)
def test_each_group_has_its_own_volume(results, by, expected):
    groups = results.counted(by).groups
    assert dict(zip(groups.iloc[:, 0], groups["concentration"], strict=True)) == expected


def test_a_sheet_of_files_gives_its_samples_their_own_columns(cruise, model_file, tmp_path):
    (cruise / "particles.csv").unlink()
    (cruise / "samples.csv").write_text(
        "file,sample,volume (L),site,depth,note\na,x,2,N,5,torn\nb,x,,,5,\nc,y,4,S,,\nd,y,4,E,9,\n"
    )
    results = analyse(cruise, tmp_path / "out", model_file, by="site")
    assert list(results.particles["note"]) == ["", "torn", "", ""]
    groups = results.groups.set_index("site")["concentration"].dropna()
    assert groups.to_dict() == {"E; S": 0.5, "N": 1}


def test_a_file_listed_under_its_whole_sample_keeps_its_fraction(cruise, model_file, tmp_path):
    (cruise / "particles.csv").write_text("file,sample,colour\na,may A,red\nc,may A,blue\n")
    groups = analyse(cruise, tmp_path / "out", model_file, write=False).groups
    assert groups.set_index("fraction_of")["estimated_total"]["may A"] == 2 / 0.5 + 1


def test_folders_inside_a_sample_divide_its_particles(cruise, model_file, tmp_path):
    (cruise / "samples.csv").write_text("sample,volume (L)\nmay/A,10\nmay/B,10\njune/A,20\n")
    results = analyse(cruise, cruise / "out", model_file, by="folder1,folder3")
    assert list(results.groups["concentration"]) == [0, 0, 1 / 20, 3 / 20]
    assert "'fraction of'. Groups: may" in " ".join(results.notes)
    assert not analyse(cruise, cruise / "out", model_file).refused
    assert not (cruise / "out/groups.csv").exists()


@pytest.mark.parametrize(
    "words",
    [
        "PATH --by station --by folder1",
        "PATH --by station,folder1",
        "PATH --by Station folder1",
        "--by station folder1 PATH",
        "--by=station folder1 --size-classes 20,50 PATH",
    ],
)
def test_by_is_typed_in_several_ways(cruise, run_command, model_file, tmp_path, words, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = words.replace("PATH", "cruise").split()
    assert run_command("identify", *words, "--out", "out", "--model", model_file)[0] == 0
    assert list(pd.read_csv("out/groups.csv"))[:2] == ["station", "folder1"]


def test_mistakes_are_refused_before_the_model_is_loaded(cruise, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'station'"):
        analyse(cruise, tmp_path / "out", "absent.model", by="staton")
    with pytest.raises(InputError, match="rising lengths"):
        analyse(cruise, tmp_path / "out", "absent.model", size_classes="50,20")


def test_the_summary_fits_a_screen(write_particles, run_command, model_file, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    names = [f"{'long name ' * 9}{number}" for number in range(30)]
    folder = write_particles(tmp_path / "in", {f"{name}/a.csv": "PE" for name in [*names, "blank"]})
    for name in names:
        (folder / name / "torn.csv").write_text("600,0.1\n604,0")
    (folder / "samples.csv").write_text(
        "sample,volume\n" + "".join(f"{name},7\n" for name in names[1:])
    )
    options = "--out", tmp_path / "out", "--model", model_file, "--by", "sample"
    lines = run_command("identify", folder, *options)[1].splitlines()
    lines = [line for line in lines if not line.startswith("File ")]
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert lines[-1].startswith("30 files could not be used")


def test_a_group_is_named_by_its_values():
    values = pd.DataFrame({"station": ["A", "A"], "date": ["May", ""]})
    assert list(group_names(values)) == ["A / May", "A / (no date)"]
