from datetime import date

import pandas as pd
import pytest

from polymerid.errors import InputError
from polymerid.survey.samples.names import is_blank_name
from polymerid.survey.sample_sheet import Sample, is_sample_sheet, read_sample_sheet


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
        "file,sample,blank,volume_L,share\na,007,0,2.5,0.25\nb,007,,,\nc,B,1,1,1\nd,b,yes,1.0,1\n",
    ],
)
def test_sheets_as_people_type_them_say_the_same(sheet, text):
    samples = [it._replace(details={}) for it in read_sample_sheet(sheet(text)).samples.values()]
    assert samples == [Sample("007", False, 2.5, "L", 0.25), Sample("B", True, 1, "L", 1)]


def test_a_workbook_with_masses(tmp_path):
    pd.DataFrame({"Sample": [1], "Dry mass (kg)": [0.2]}).to_excel(tmp_path / "s.xlsx", index=False)
    assert read_sample_sheet(tmp_path / "s.xlsx").samples == {"1": Sample("1", False, 0.2, "kg")}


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
        ("sample,volume_l,volume_ml\na,1,1000\n", "both give the volume"),
    ],
)
def test_a_doubtful_sheet_is_refused_by_name(sheet, text, cause):
    with pytest.raises(InputError, match=f"sheet.csv.*{cause}"):
        read_sample_sheet(sheet(text))


def test_other_columns_are_carried_as_typed(sheet):
    text = "sample,size fraction,analysed by,cast,date,Count,model\na,1-5 mm,NA,007,01/02/24,3,x\n"
    assert read_sample_sheet(sheet(text)).samples["a"].details == {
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
    sample = read_sample_sheet(sheet(f"sample,{columns}\n")).samples["a"]
    assert (sample.share, len(sample.details)) == (share, share != 0.25)


@pytest.mark.parametrize("rows", ["a,S1,\nb,s1,5", "a,S1,5\nb,S1,5.0", "S1,,5\na,S1,\nb,S1,"])
def test_fractions_share_one_volume(sheet, rows):
    samples = read_sample_sheet(sheet(f"sample,fraction of,volume (L)\n{rows}\n")).samples
    assert {(it.fraction_of, it.amount, it.unit) for it in samples.values()} == {("S1", 5, "L")}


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
    read = read_sample_sheet(sheet(text))
    assert (read.files["a"].length, read.samples, read.notes) == (420, {}, [])


def test_a_workbooks_dates_have_no_time(tmp_path):
    cells = {"sample": [date(2014, 6, 6)], "filtered": [date(2014, 6, 9)]}
    pd.DataFrame(cells).to_excel(tmp_path / "s.xlsx", index=False)
    samples = read_sample_sheet(tmp_path / "s.xlsx").samples
    assert samples["2014-06-06"].details == {"filtered": "2014-06-09"}


def test_carried_numbers_get_a_decimal_point(sheet):
    read = read_sample_sheet(sheet("sample;latitude;depth;cast\n1,5;\u221241,25;1.250,5;007\n"))
    assert read.samples["1,5"].details == {"latitude": "-41.25", "depth": "1250.5", "cast": "007"}


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("file,sample,mass (mg)\na,x,0.2\nb,x,0.3\n", []),
        ("file,colour,volume (mm³)\na,red,0.2\n", []),
        ("file,sample,mass (mg)\na,x,200\nb,x,200\n", [200]),
    ],
)
def test_a_particles_mass_is_not_its_samples(sheet, text, amounts):
    read = read_sample_sheet(sheet(text))
    assert [it.amount for it in read.samples.values() if it.unit] == amounts
    assert ("0.2" in read.files["a"].details.values()) == (not amounts)


def test_a_sheet_of_files_may_have_many_columns(tmp_path):
    cells = {"file": "a.csv"} | {f"measure {it}": it for it in range(80)}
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


def test_a_sample_without_a_volume_is_named(sheet):
    notes = read_sample_sheet(sheet("sample,volume (L)\nharbour,n/a\nriver,100\nblank,\n")).notes
    assert notes == ["No volume or mass in the sample sheet, so no concentration: harbour."]
