"""The table of the Samples step, through its routes. Counting with it is in tests/system."""

import ast
import base64
import io
import re
import shutil

import pandas as pd
import pytest
from runs import CHECKOUT
from served import served

import polymerid
from polymerid.app.wording import in_app_words

AMOUNT, SHARE = "volume or mass", "share analysed"
LEVELS = ["month", "sample", "fraction"]
HAULS = ["June/M1", "June/M2", "May/M1"]


@pytest.fixture(scope="module")
def home(tmp_path_factory, write_particles, model_file):
    home = tmp_path_factory.mktemp("home")
    surveys = {
        "rivers": ["lake/a.csv", "river/a.csv", "river/b.csv", "sea/a.csv", "blank/a.csv"],
        "cruise": [f"{haul}/{sieve}/a.csv" for haul in HAULS for sieve in ("1mm", "300um")],
    }
    for name, files in surveys.items():
        spectra = write_particles(home / "spectra" / name, dict.fromkeys(files, "PE"))
        polymerid.analyse(spectra, home / name, model_file, write=False)
    return home


@pytest.fixture(scope="module")
def server(home):
    with served(home / "work") as tab:
        yield tab


def opened(tab, results, copy):
    """The copy lies beside the results, as they hold relative paths."""
    copy = shutil.copytree(results, results.with_name(copy.name))
    (copy / "report.html").touch()  # Otherwise the server would write all the tables.
    assert tab.post("open", path=str(copy)).data["is_open"]
    tab.revisit()
    return tab


@pytest.fixture
def rivers(server, home, tmp_path):
    return opened(server, home / "rivers", tmp_path)


@pytest.fixture
def cruise(server, home, tmp_path):
    return opened(server, home / "cruise", tmp_path)


def column(tab, heading):
    return {row: cells[heading] for row, cells in tab.table().items() if cells[heading]}


def paste(tab, text, row="lake", heading="sample", **choices):
    """Take it in, and give what was shown before."""
    fields = {"text": text, "row": row, "heading": heading, **choices}
    before, preview = tab.table(), tab.edit("preview", **fields).data
    assert tab.table() == before
    assert tab.edit("take-sheet", **fields).status == 200
    return preview


def file_of(name, content):
    return {"name": name, "content": base64.b64encode(content).decode()}


@pytest.mark.parametrize(
    "text",
    [
        "sea\t3\r\nRiver \t2,5\r\nlake\t1\r\n",
        "3\tsea\n2.5\triver\n1\tlake",
        "Site\tVolume\nsea\t3\nriver\t2.5\nlake\t1",
        "Probe\tMenge\nsea\t3\nriver\t2.5\nlake\t1",
        "sample;volume\nsea;3\nriver;2,5\nlake;1",
        "Cruise log\nBoat\tAda\n\nSample\tVolume\nsea\t3\nriver\t2.5\nlake\t1",
        "blank\t\nsea\t3\nriver\t2.5\nlake\t1",
    ],
)
def test_pasted_rows_go_by_their_names(rivers, text):
    before = rivers.table()
    roles = ["sample", "volume"] if "Menge" in text else None
    changes = paste(rivers, text, roles=roles)["changes"]
    volumes = {"lake": "1", "river": "2.5", "sea": "3"}
    assert {change["sample"]: change["after"] for change in changes} == volumes
    assert rivers.table() == {row: before[row] | {AMOUNT: volumes.get(row, "")} for row in before}
    assert rivers.edit("undo").status == 200
    assert rivers.table() == before


@pytest.mark.parametrize("text", ["sea\t1.200\nlake\t3,5", "sea\t1,200\nlake\t3.5"])
def test_a_decimal_mark_in_one_cell_tells_the_thousands_in_another(rivers, text):
    paste(rivers, text)
    assert column(rivers, AMOUNT) == {"sea": "1200", "lake": "3.5"}


def test_a_list_of_names_in_another_order_swaps_no_files(rivers):
    before = rivers.table()
    assert paste(rivers, "river\nlake\nsea\n")["changes"] == []
    assert rivers.table() == before


def test_a_pasted_slip_stays_to_be_mended_and_volumes_never_go_into_blank(rivers):
    [problem] = paste(rivers, "sea\t1,200\nlake\t3")["problems"]
    assert problem.startswith("'1,200' in column")
    [problem] = paste(rivers, "sea\t1\nlake\t21o", heading="blank")["problems"]
    assert problem.endswith("mended in the table: lake.")
    assert column(rivers, AMOUNT) == {"sea": "1", "lake": "21o"}
    assert "21o" in rivers.get("samples").data["fault"]


def test_cells_without_names_go_down_and_keep_their_gaps(rivers):
    assert "only 4" in paste(rivers, "1\n2\n3\n4\n5", heading=AMOUNT)["problems"][0]
    assert not paste(rivers, "1,5\n\n3,5\n", heading=AMOUNT)["is_by_name"]
    assert column(rivers, AMOUNT) == {"lake": "1.5", "sea": "3.5"}
    paste(rivers, "L\nL\nL", heading="unit")
    assert column(rivers, "unit") == dict.fromkeys(["lake", "river", "sea"], "L")


def test_what_fits_no_row_or_is_said_twice_is_told(rivers):
    text = "lake\t1\nlake\t2\nrivr\t3\nsea\t4"
    shown = paste(rivers, text)
    assert (shown["unknown"], column(rivers, AMOUNT)) == (["rivr"], {"sea": "4"})
    assert "disagree: lake" in shown["problems"][0]
    paste(rivers, text, adds_rows=True)
    assert [cells[AMOUNT] for cells in rivers.table().values() if cells["sample"] == "rivr"] == [
        "3"
    ]


def test_a_dropped_workbook_is_read_and_its_columns_can_be_chosen(rivers):
    book = io.BytesIO()
    log = {"Code": ["sea", "lake"], "Pumped": [20, 1.5], "Analysed (%)": [25, 50], "Boat": "007"}
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"Cruise": ["Ada"], "Year": [2026]}).to_excel(writer, sheet_name="About")
        pd.DataFrame(log).to_excel(writer, sheet_name="Log", index=False)
    sheet = file_of("log.xlsx", book.getvalue())
    roles = [column["role"] for column in rivers.edit("preview", **sheet).data["columns"]]
    assert roles == ["sample", "column:Pumped", "percent", "column:Boat"]
    roles[1] = "volume"
    assert rivers.edit("take-sheet", **sheet, roles=roles).status == 200
    assert [rivers.table()["lake"][name] for name in (AMOUNT, SHARE, "Boat")] == [
        "1.5",
        "0.5",
        "007",
    ]


def test_a_dropped_file_is_told_from_a_sheet(rivers, home):
    spectrum = file_of("a.csv", (home / "spectra/rivers/lake/a.csv").read_bytes())
    assert rivers.edit("preview", **spectrum).data == {"kind": "spectra"}
    assert rivers.edit("preview", **file_of("log.csv", b"")).error == "log.csv: the file is empty"
    sizes = file_of(
        "sizes.csv", b"file,sample,size (mm)\nriver/a.csv,lake,0.4\nriver/b.csv,river,1"
    )
    for sheet in (sizes, {"text": "file\tsample\tcolour\nriver/a.csv\tlake\tred"}):
        shown = rivers.edit("preview", **sheet).data
        assert (shown["kind"], shown["moved"]) == ("files", 1)
        assert rivers.edit("take-sheet", **sheet).status == 200
        assert len(rivers.edit("files", row="lake").data["files"]) == 2
        assert rivers.edit("undo").status == 200
        assert len(rivers.edit("files", row="lake").data["files"]) == 1


def test_a_haul_has_one_volume_and_its_sieves_have_shares(cruise):
    for sieve in ("1mm", "300um"):
        cruise.type(f"May/M1/{sieve}", AMOUNT, "10")
    assert "must be 'sample'" in cruise.edit("levels", levels=["month", "haul"]).error
    assert cruise.edit("levels", levels=LEVELS).status == 200
    assert column(cruise, AMOUNT) == {"May/M1": "10"}
    assert "has no" in cruise.edit("type", row="May/M1/1mm", heading=AMOUNT, text="5").error

    assert "several rows" in paste(cruise, "M1\t5\nM2\t6", row="June/M1")["problems"][0]
    paste(cruise, "M1\tMay\t3\nM1\tJune\t2", row="June/M1", heading=AMOUNT)
    assert column(cruise, AMOUNT) == {"June/M1": "2", "June/M2": "6", "May/M1": "3"}
    paste(cruise, "7\n8\n9", row="June/M1", heading=AMOUNT)
    assert column(cruise, AMOUNT) == dict(zip(HAULS, "789", strict=True))
    paste(cruise, "sample\tmonth\tfraction\tshare\tvolume\nM1\tMay\t0.3 mm\t25%\t4", row="June/M1")
    assert (column(cruise, SHARE), column(cruise, AMOUNT)["May/M1"]) == (
        {"May/M1/300um": "0.25"},
        "4",
    )


def test_a_sheet_of_hauls_waits_for_the_levels_and_names_what_it_lacks(cruise):
    log = "Month\tHaul\tVolume (L)\nMay\tM1\t3\nMay\tM2\t4"
    shown = paste(cruise, log, row="May/M1/1mm")
    assert ("“Folder levels”" in shown["problems"][0], shown["changes"]) == (True, [])
    cruise.edit("levels", levels=LEVELS)
    assert paste(cruise, log, row="May/M1")["unknown"] == ["May/M2"]
    assert column(cruise, AMOUNT) == {"May/M1": "3"}


def test_fill_down_goes_to_the_same_sieve_and_stops_at_another_value(cruise):
    cruise.edit("levels", levels=LEVELS)
    cruise.type("June/M1/300um", SHARE, "1/4")
    cruise.type("May/M1/300um", SHARE, "1/2")
    cruise.type("June/M1", "unit", "m3")
    cruise.edit("fill-down", row="June/M1/300um", heading=SHARE)
    cruise.edit("fill-down", row="June/M1", heading="unit")
    assert list(column(cruise, SHARE).items()) == [
        (f"{haul}/300um", share) for haul, share in zip(HAULS, ["1/4", "1/4", "1/2"], strict=True)
    ]
    assert column(cruise, "unit") == dict.fromkeys(HAULS, "m3")


def test_a_sieve_that_alone_has_no_share_is_pointed_out(cruise):
    def notes(draft):
        return [note for note in draft["notes"] if note.startswith("No share")]

    assert notes(cruise.edit("levels", levels=LEVELS).data) == []
    cruise.type("June/M1/300um", SHARE, "1/4")
    [note] = notes(cruise.type("June/M2/300um", SHARE, "1/4"))
    assert note.endswith(": May/M1/300um.")
    assert notes(cruise.type("May/M1/300um", SHARE, "1")) == []


def test_fractions_that_are_joined_by_hand_get_a_row_for_their_sample(rivers):
    def volumes():
        return {
            cells["sample"]: cells[AMOUNT] for cells in rivers.table().values() if cells[AMOUNT]
        }

    rivers.type("lake", AMOUNT, "5")
    rivers.type("lake", "fraction of", "hual")
    rivers.type("lake", "fraction of", "haul")
    rivers.type("sea", AMOUNT, "6")
    assert "disagree" in rivers.type("sea", "fraction of", "haul")["fault"]
    assert not rivers.type("sea", AMOUNT, "")["fault"]
    assert (volumes(), len(rivers.table())) == ({"haul": "5"}, 5)


@pytest.mark.parametrize(
    ("heading", "text"), [(AMOUNT, "12o"), (AMOUNT, "1,200"), (SHARE, "25"), ("sample", "")]
)
def test_a_faulty_cell_is_kept_and_marked_but_not_counted(rivers, heading, text):
    draft = rivers.type("lake", heading, text)
    assert [list(row["faults"]) for row in draft["rows"]] == [[heading], [], [], []]
    assert rivers.post("identify", key=draft["key"]).error == draft["fault"]


def test_a_new_row_may_take_the_name_that_another_gave_up(rivers):
    rivers.type("lake", "sample", "Constance")
    row = rivers.add_row("lake")
    rivers.type(row, "batch", "1")
    rivers.type(row, "batch", "2")
    assert rivers.edit("undo").status == 200
    assert column(rivers, "batch") == {row: "1"}


def test_undo_leaves_a_later_change_of_another_tab(rivers):
    seen = rivers.type("lake", "batch", "1")["revision"]
    rivers.type("sea", "batch", "2")
    assert "another tab" in rivers.edit("undo", revision=seen).error
    assert column(rivers, "batch") == {"lake": "1", "sea": "2"}


def test_the_chosen_model_is_the_servers(server, home):
    assert "no model" in server.post("choose-model", model="/etc/other.model").error
    assert server.post("choose-model", model="simulated").status == 200
    with served(home / "work") as restarted:
        assert restarted.get("workspace").data["models"]["chosen"] == "simulated"


def test_messages_name_no_option_and_no_path_in_the_working_folder(rivers, home):
    survey = home / "work/2026-05-04 harbour"
    for inner in ("spectra", "2026-05-04 harbour results/sheets"):
        assert in_app_words(f"{survey}/{inner}/a.csv: empty", home / "work") == "a.csv: empty"
    assert "“Folder levels”" in rivers.edit("levels", levels=["day"]).error

    # Labelled libraries are read only by `train`, which the app gives no files.
    modules = [
        path
        for name in ("io", "maps", "survey")
        for path in CHECKOUT.glob(f"polymerid/{name}/**/*.py")
    ]
    texts = [text for path in modules if path.stem != "labels" for text in messages_in(path)]
    assert any("--grid" in text for text in texts)
    assert [text for text in texts if re.search(r"--[a-z]", in_app_words(text, home))] == []


def messages_in(module):
    nodes = list(ast.walk(ast.parse(module.read_bytes())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = [
        node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
    ]
    return [text for text in texts if isinstance(text, str) and " " in text]
