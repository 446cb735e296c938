from datetime import date

import pandas as pd
import pytest

from polymerid.errors import InputError
from polymerid.survey.samples.names import is_blank_name
from polymerid.survey.samples.rows import read_rows
from polymerid.survey.samples.sample import fraction_table
from polymerid.survey.samples.sheets import is_sample_sheet, load_sheet
from polymerid.survey.samples.wholes import gather_samples

FIELDS = ["sample", "blank", "amount", "unit", "share_analysed"]


def rows_of(path):
    return read_rows(load_sheet(path))


def read(path):
    """A row for each fraction."""
    rows = rows_of(path)
    samples = [sample.with_shared_columns() for sample in gather_samples(rows.samples)]
    return fraction_table(samples, rows.headings)


def cells(path, name):
    return read(path).loc[name, rows_of(path).headings].to_dict()


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return tmp_path / "sheet.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "sample,blank,volume_l,share_analysed\n007,no,2.5,0.25\nB,yes,1,1\n",
        "Sample ID;Blank?;Volume (L);Share analysed (%)\n007;FALSE;2,5;25\nB;TRUE;1;100\n",
        "Survey of May\n\nsample\tis_blank\tvolume\tfraction\n007\t\t2.5 L\t25%\n\nB\tx\t1 l\t1\n",
        "sample,blank,volume,share\n,,[L],%\n007,no,2.5,25\nB,yes,1,100\n",
        "sample,blank,volume (L),share analysed\n,,L,-\n007,no,2.5,0.25\nB,yes,1,1\n",
        "sample,blank,volume,share (%)\n-,-,(l),[%]\n007,no,2.5,25\nB,yes,1,100\n",
        "name,type,volume,unit,subsample\n007,water,2.5,L,1/4\nB,Field blank,1,L,\n",
        "Site,Type,Water volume [l],Filter area analysed %\n007,,2.5,25\nB,air control,1,100\n",
        "folder,blank (1/0),amount,unit,share analysed (0-1)\n007,0,2.5,L,¼\nB,1,1,L,1\n",
        "Sample number,blank,type,Sampled volume in litres,split\n007,NA,,2.5,.25\nB,,blank,1,1\n",
        "SampleID,SampleType,SampleVolume [L],ShareAnalysed\n007,river,2.5,0.25\nB,blank,1,1\n",
        "sample,Matrix,volume_L,share,notes\n007,water,2.5,0.25,blank was torn\nB,Lab blank,1,1,\n",
        "sample,QA/QC,volume_L,particles sorted,particles analysed\n007,,2.5,8,2\nB,blank,1,0,0\n",
        "sample,blank,volume_L,Total particles,No. analysed\n007,,2.5,40,10\nB,x,1,,\n",
        "sample,role,volume_L,share,sampling area\n007,non-blank,2.5,0.25,Baltic\nB,blank,1,1,\n",
        "file,sample,blank,volume_L,share\na,007,0,2.5,0.25\nb,007,,,\nc,B,1,1,1\nd,b,yes,1.0,1\n",
    ],
)
def test_sheets_as_people_type_them_say_the_same(sheet, text):
    samples = read(sheet(text))[FIELDS].to_numpy().tolist()
    assert samples == [["007", False, 2.5, "L", 0.25], ["B", True, 1, "L", 1]]


def test_a_workbook_with_masses(tmp_path):
    pd.DataFrame({"Sample": [1], "Dry mass (kg)": [0.2]}).to_excel(tmp_path / "s.xlsx", index=False)
    assert read(tmp_path / "s.xlsx")[FIELDS].to_numpy().tolist() == [["1", False, 0.2, "kg", 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("where,volume\na,1\n", "no column 'sample'"),
        ("sample,blank\na,maybe\n", "sample a: 'blank' must be yes or no"),
        ("sample,volume\na,-2\n", "above 0"),
        ("sample,volume\na,lots\n", "must be a number"),
        ("sample,volume\na,2-3\n", "must be a number"),
        ('sample,volume\na,"1,500 L"\n', "decimals or thousands"),
        ("sample,volume\na,2 to 5\n", "must be a number"),
        ("sample,share (%)\na,0.5\nb,1\n", "0.5% or, as spreadsheets store it, 50%"),
        ("sample,quarters analysed\na,1\n", "'quarters analysed' is unclear"),
        ("sample,area analysed (cm2)\na,0.5\n", "unclear"),
        ("sample,control\na,yes\n", "'control' is unclear"),
        ("sample,type\na,control\n", "may or may not be a blank"),
        ("sample,share\na,25\n", "0.25 or 25%"),
        ("sample,volume (L)\n,mL\na,1\n", "has the unit 'mL' under it"),
        ("sample,share\na,0\n", "above 0"),
        ("sample,share\na,1\nA,0.5\n", "row 1 .*row 2 .*'share': '1' and '0.5'.*fraction of"),
        ("sample,fraction of,volume\na,s,1\nb,s,2\n", r"\(a\) and row 2 \(b\).*'volume'"),
        ("sample,fraction of,share\ns,,0.5\na,s,\n", "its fraction a has none"),
        ("sample,fraction\na,25\n", "0.25 or 25%"),
        ("file,colour\nx,red\nx,blue\n", "'red' and 'blue'"),
        ("sample,volume\na,1\n,2\n", "no sample name"),
        ("file,sample\nx,a\nx,b\n", "under a and under b"),
        ("sample,particles sorted,particles analysed\na,2,8\n", "up to 'particles sorted'"),
        ("sample,particles sorted,particles analysed\na,8,\n", "not 0 of 8"),
        ("sample,volume\na,1½\n", "must be a number"),
        ("sample,replicate,volume\na,1,10\na,2,10\n", "differ in 'replicate'"),
        ("sample,site,fraction of\na,A,s\nb,B,s\nc,,s\n", "row 3 .* another sample"),
        ("sample,fraction,fraction of\na,fine,s\nb,fine,s\n", "another sample"),
        ("sample,volume_l,volume_ml\na,1,1000\n", "both give the volume"),
    ],
)
def test_a_doubtful_sheet_is_refused_by_name(sheet, text, cause):
    with pytest.raises(InputError, match=f"sheet.csv.*{cause}"):
        read(sheet(text))


def test_other_columns_are_carried_as_typed(sheet):
    text = "sample,size fraction,analysed by,cast,date,Count,model\na,1-5 mm,NA,007,01/02/24,3,x\n"
    assert cells(sheet(text), "a") == {
        "size fraction": "1-5 mm",
        "analysed by": "NA",
        "cast": "007",
        "date": "01/02/24",
        "sheet_Count": "3",
        "sheet_model": "x",
    }


@pytest.mark.parametrize(
    ("columns", "share"),
    [
        ("fraction\na,0.25", 0.25),
        ("fraction\na,1/4", 0.25),
        ("fraction\na,300 µm", 1),
        ("fraction\na,1-5 mm", 1),
        ("fraction\na,300", 1),
        ("fraction (mm)\na,0.3", 1),
        ("fraction,share\na,0.3,0.5", 0.5),
    ],
)
def test_a_fraction_is_a_share_or_a_sieve(sheet, columns, share):
    path = sheet(f"sample,{columns}\n")
    assert (read(path)["share_analysed"]["a"], len(cells(path, "a"))) == (share, share != 0.25)


@pytest.mark.parametrize("rows", ["a,S1,\nb,s1,5", "a,S1,5\nb,S1,5.0", "S1,,5\na,S1,\nb,S1,"])
def test_fractions_share_one_volume(sheet, rows):
    samples = read(sheet(f"sample,fraction of,volume (L)\n{rows}\n"))
    assert {(row.fraction_of, row.amount, row.unit) for row in samples.itertuples()} == {
        ("S1", 5, "L")
    }


@pytest.mark.parametrize(
    "text",
    [
        "file,size (mm)\na,0.42\n",
        "file;Length_um\na;420,0\n",
        "file,size\n,[mm]\na,0.42\n",
        "id,diameter\na,420 µm\n",
    ],
)
def test_a_files_size_is_read_in_micrometres(sheet, text):
    rows = rows_of(sheet(text))
    assert (rows.files["a"].sizes, rows.samples, rows.notes) == ({"length_um": 420}, [], [])


def test_a_workbooks_dates_have_no_time(tmp_path):
    typed = {"sample": [date(2014, 6, 6)], "filtered": [date(2014, 6, 9)]}
    pd.DataFrame(typed).to_excel(tmp_path / "s.xlsx", index=False)
    assert cells(tmp_path / "s.xlsx", "2014-06-06") == {"filtered": "2014-06-09"}


def test_carried_numbers_get_a_decimal_point(sheet):
    path = sheet("sample;latitude;depth;cast\n1,5;\u221241,25;1.250,5;007\n")
    assert cells(path, "1,5") == {"latitude": "-41.25", "depth": "1250.5", "cast": "007"}


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("file,sample,mass (mg)\na,x,0.2\nb,x,0.3\n", []),
        ("file,colour,volume (mm³)\na,red,0.2\n", []),
        ("file,sample,mass (mg)\na,x,200\nb,x,200\n", [200]),
    ],
)
def test_a_particles_mass_is_not_its_samples(sheet, text, amounts):
    assert list(read(sheet(text))["amount"].dropna()) == amounts
    assert ("0.2" in rows_of(sheet(text)).files["a"].columns.values()) == (not amounts)


def test_a_sheet_of_files_may_have_many_columns(tmp_path):
    cells = {"file": "a.csv"} | {f"measure {number}": number for number in range(80)}
    pd.DataFrame([cells]).to_csv(tmp_path / "particles.csv", index=False)
    assert is_sample_sheet(str(tmp_path / "particles.csv"))


def test_blanks_are_known_by_name():
    blanks = [
        "Blank_2",
        "lab blanks/1",
        "fieldBlank3",
        "FieldBLANK",
        "labblank",
        "BlankA",
        "a/blank",
    ]
    assert all(map(is_blank_name, blanks))
    assert not any(map(is_blank_name, ["BLANKENESE", "blanket", "river", "May with blanks/river"]))


@pytest.mark.parametrize(
    ("headings", "row", "amount", "unit"),
    [
        ("area trawled (km2)", "0.002", 0.002, "km2"),
        ("Sampled area [m²]", "4", 4, "m2"),
        ("TowArea_m2,filter area (mm2)", "4,79", 4, "m2"),
        ("area trawled (km2),volume (m^3)", "0.002,90", 90, "m3"),
        ("volume (10^3 L)", "2", 2, "10^3 L"),
        ("volume (10³ m³)", "2", 2, "10^3 m3"),
        ("catchment area (km2),area (m2),mass (g)", "9,8,7", 7, "g"),
    ],
)
def test_the_amount_is_a_volume_or_mass_or_else_a_sampled_area(sheet, headings, row, amount, unit):
    sample = read(sheet(f"sample,{headings}\na,{row}\n")).loc["a"]
    assert (sample["amount"], sample["unit"]) == (amount, unit)


@pytest.mark.parametrize(
    "text",
    [
        "sample,blank,associated blank\na,,blank 1\nblank 1,,\n",
        "sample,paired with\na,field blank\nfield blank,\n",
        "sample,notes,flag\na,blank,high blank\nblank 1,,\n",
        "sample,blank,fraction of\nA/fine,,A\nB1,yes,A\n",
    ],
)
def test_a_mention_of_a_blank_makes_no_sample_one(sheet, text):
    assert list(read(sheet(text))["blank"]) == [False, True]


@pytest.mark.parametrize(
    "text",
    [
        "sample,station,fraction of,volume\nA/1,A,haul,5\nA/2,,haul,\nB/3,B,haul,7\nB/4,,haul,",
        "sample,station,fraction of,volume\nA_1,,haul,5\nA_2,A,haul,5\nB_1,B,haul,7\nB_2,B,haul,",
        "sample,fraction of,volume\nA/fine,haul,5\nA/coarse,haul,\nB/fine,haul,7\nB/coarse,haul,",
        "sample,fraction of,volume\nA_fine,haul,5\nA_300um,haul,\nB_fine,haul,7\nB_0.3mm,haul,",
        "sample,date,sieve,fraction of,mass\na,A,1,haul,5\nb,A,2,haul,\nc,B,1,haul,7\nd,B,2,haul,",
    ],
)
def test_one_name_under_fraction_of_may_be_two_samples(sheet, text):
    found = read(sheet(text))[["fraction_of", "amount"]].to_numpy().tolist()
    assert found == [["A/haul", 5]] * 2 + [["B/haul", 7]] * 2


def test_what_is_typed_for_one_fraction_holds_for_its_sample(sheet):
    text = "sample,fraction of,station,batch,blank,note\ns/a,s,N,7,x,torn\ns/b,s,,,,\n"
    fraction = read(sheet(text)).loc["s/b", ["station", "batch", "blank", "note"]]
    assert list(fraction) == ["N", "7", True, ""]


def test_the_first_tabs_that_describe_samples_and_files_are_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "s.xlsx") as book:
        for tab, table in {
            "Info": {"Sample Name": ["Software"], "S1": ["v1"]},
            "Plot": {"x": [1], "y": [2]},
            "Samples": {"sample": ["a"], "volume (L)": [2]},
            "Old": {"sample": ["a"], "volume (L)": [3]},
            "Particles": {"Id": ["p1"], "Major dim [µm]": [48], "Minor dim [µm]": [20]},
        }.items():
            pd.DataFrame(table).to_excel(book, sheet_name=tab, index=False)
    assert read(tmp_path / "s.xlsx")["amount"].to_dict() == {"a": 2}
    assert rows_of(tmp_path / "s.xlsx").files["p1"].sizes == {"length_um": 48, "width_um": 20}
