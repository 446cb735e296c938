import pandas as pd
import pytest

from polymerid.storage.files import atomic_path, write_table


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
