"""Tables that hold no spectra."""

import pandas as pd
import pytest

from polymerid.errors import InputError
from polymerid.io import read_table

CLEAN = pd.DataFrame({"sample": ["a, b", "None", "c"], "volume": [1.5, None, 1200], "n": [1, 2, 3]})


@pytest.mark.parametrize(
    "text",
    [
        'sample,volume,n\n"a, b",1.5,1\nNone,NA,2\nc,1200,3',
        "Field work;;\n;;\nsample;volume;n\na, b;1,5;1\n;;\nNone;;2\nc;1.200,0;3\nTotal;1201,5;6\n",
        "sep=\t\r\nsample\tvolume\tn\t\r\n"
        "a, b\t 1.5\t1\t\r\nNone\t\t2\t\r\nc\t1.2e3\t3\t\r\n\r\nBy Jo",
        'Lab,North\nsample,volume,n\n"a, b",1.5,1\n# dry\nNone,,2\nsample,volume,n\nc,"1,200",3\n',
    ],
)
def test_sheets_as_people_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.csv"), CLEAN)


@pytest.mark.parametrize("last", ["Field blank 2,,", "Total Station,3,1"])
def test_a_last_row_that_names_a_sample_is_no_footer(tmp_path, last):
    (tmp_path / "a.csv").write_text(f"sample,volume,n\na,1,1\nb,2,2\n{last}\nChecked by Jo,,\n")
    assert list(read_table(tmp_path / "a.csv")["sample"]) == ["a", "b", last.split(",")[0]]


def test_workbooks_and_parquet(tmp_path):
    CLEAN.to_excel(tmp_path / "a.xlsx", index=False, startrow=3, startcol=1)
    CLEAN.to_parquet(tmp_path / "a.parquet")
    for name in ("a.xlsx", "a.parquet"):
        pd.testing.assert_frame_equal(read_table(tmp_path / name), CLEAN)


def test_text_stays_text_and_headings_can_be_given(tmp_path):
    (tmp_path / "a.csv").write_text("007\tNA\n008\t1,50\n")
    table = read_table(tmp_path / "a.csv", text=True, names=["id", "x"])
    assert table.to_dict("list") == {"id": ["007", "008"], "x": ["NA", "1,50"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('sample,volume\na,"1,000"\nb,2\n', "could be 1000 or 1.000"),
        ("file,class\na,PE\nb,PA 6,6\nc,PP\n", "line 3 has 3 cells"),
        ("file,class,class\na,PE,PP\n", "more than one column"),
        ("\n\n", "empty"),
    ],
)
def test_ambiguous_sheets_are_refused(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=f"a.csv: .*{cause}"):
        read_table(tmp_path / "a.csv")
