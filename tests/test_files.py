import numpy as np
import pandas as pd
import pytest

from polymerid.storage import tables
from polymerid.storage.files import atomic_path
from polymerid.storage.tables import csv_text, write_table

MIXED = pd.DataFrame(
    {
        "a,b": ['5" disk', "two\nlines", None, "é;"],
        "x": [1.0, np.nan, 1 / 3, -np.inf],
        "y": pd.array([1e-20, 2, None, 123456789012], "Float64"),
        "count": pd.array([1, None, -3, 4], "Int64"),
        "blank": [True, False, True, False],
        "class": pd.Categorical(["PE", None, "PP", "PE"]),
    }
)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("table", [MIXED, MIXED[:0], MIXED[["x"]], MIXED[["class"]]])
def test_tables_are_written_as_pandas_writes_them(table, separator):
    expected = table.to_csv(index=False, sep=separator, float_format="%.8g")
    assert csv_text(table, separator=separator) == expected


@pytest.mark.parametrize("name", ["table.csv", "table.csv.gz"])
def test_a_table_written_in_pieces_keeps_every_digit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(tables, "_CELLS_AT_ONCE", 10)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 3)), columns=list("abc"))
    write_table(table, tmp_path / name, digits=None)
    assert pd.read_csv(tmp_path / name, dtype=str).map(float).equals(table)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def write_half():
        with atomic_path(tmp_path / "table.csv") as scratch:
            scratch.write_text("half")
            raise OSError("No space left on device")

    (tmp_path / "table.csv").write_text("old")
    with pytest.raises(OSError, match="No space"):
        write_half()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3*cmd", "+x", "-1.5e-3", "PE", None]
    write_table(pd.DataFrame({"=name": cells, "number": -1.0}), tmp_path / "table.csv")
    table = pd.read_csv(tmp_path / "table.csv", keep_default_na=False)
    assert table["'=name"].tolist() == [
        "'=1+1",
        "'@SUM(A1)",
        "'-2+3*cmd",
        "'+x",
        "-1.5e-3",
        "PE",
        "",
    ]
    assert (table["number"] == -1).all()


@pytest.mark.parametrize("cell", ["-2+3", "+1-1", "-1e3-2", "-", "-1.2.3", "\t1"])
def test_arithmetic_is_a_formula_too(tmp_path, cell):
    write_table(pd.DataFrame({"name": [cell]}), tmp_path / "table.csv")
    assert pd.read_csv(tmp_path / "table.csv")["name"].tolist() == [f"'{cell}"]


def test_a_carriage_return_does_not_start_a_row(tmp_path):
    write_table(pd.DataFrame({"name": ["a\r=1+1"]}), tmp_path / "table.csv")
    assert pd.read_csv(tmp_path / "table.csv")["name"].tolist() == ["a\n=1+1"]
