import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from polymerid.errors import InputError
from polymerid.tabular.declarations import Data
from polymerid.tabular.loading import load_table, make_table


def graded(frame, **options):
    return make_table(frame.drop(columns="price"), Data("grade", **options))


def priced(frame, **options):
    return make_table(frame.drop(columns="grade"), Data("price", **options))


def test_the_task_follows_from_the_target(frame):
    assert graded(frame).classes == ["high", "low"]
    assert priced(frame).classes is None
    coded = frame.assign(price=np.arange(200) % 3)
    assert priced(coded).classes == ["0", "1", "2"]
    assert priced(coded, task="regression").classes is None


def test_the_positive_class_comes_second(frame):
    table = graded(frame, positive="HIGH")
    assert table.classes == ["low", "high"]
    np.testing.assert_array_equal(table.target, frame["grade"] == "high")


def test_categories_become_dummies_whatever_their_case(frame):
    frame.loc[:9, "colour"] = frame["colour"][:10].str.upper() + " "
    assert priced(frame).columns == ["size", "noise", "colour_blue", "colour_green", "colour_red"]
    assert priced(frame, drop_first_level=True).columns[2:] == ["colour_green", "colour_red"]


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_table(frame, tmp_path):
    frame.loc[3, "size"] = frame.loc[5, "colour"] = None
    frame.to_csv(tmp_path / "clean.csv", index=False)
    untidy = frame.to_csv(index=False, sep=";", decimal=",", na_rep="NA", lineterminator="\r\n")
    (tmp_path / "untidy.csv").write_text(f"My samples\r\n\r\n{untidy}", newline="")
    clean = load_table(Data("price", path=str(tmp_path / "clean.csv")))
    other = load_table(Data("Price ", path=str(tmp_path / "untidy.csv")))
    assert clean.columns == other.columns
    np.testing.assert_array_equal(clean.features, other.features)


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ",")])
def test_a_question_mark_among_numbers_is_missing(frame, tmp_path, separator, decimal):
    frame.loc[7, "size"] = np.nan
    frame.to_csv(tmp_path / "t.csv", index=False, na_rep="?", sep=separator, decimal=decimal)
    table = load_table(Data("price", path=str(tmp_path / "t.csv")))
    np.testing.assert_array_equal(table.features[:, 0], frame["size"])


def test_rows_without_a_target_and_identifiers_are_left_out_with_a_note(frame):
    frame = frame.assign(id=np.arange(200), name=[f"S{n}" for n in range(200)])
    frame.loc[:4, "grade"] = None
    table = graded(frame)
    assert len(table) == 195
    assert list(table.frame) == ["size", "colour", "noise"]
    assert all(word in " ".join(table.notes) for word in ("5 rows", "'id'", "'name'"))


@pytest.mark.parametrize(
    ("load", "leak"),
    [
        (graded, lambda f: f["grade"]),
        (graded, lambda f: f["grade"].map({"high": "A", "low": "B"})),
        (graded, lambda f: (f["grade"] == "low").astype(int).mask(f.index % 7 == 0)),
        (graded, lambda f: (f["grade"] == "low") + f["noise"] / 1000),
        (graded, lambda f: f["grade"] + "-" + f["colour"]),
        (graded, lambda f: f["size"].where(f["grade"] == "low")),
        (graded, lambda f: f["grade"].rank(method="first")),
        (graded, lambda f: f["grade"].rank(method="first").map("S{:.0f}".format)),
        (priced, lambda f: f["price"]),
        (priced, lambda f: (32 - 1.8 * f["price"]).round(2)),
        (priced, lambda f: np.exp(f["price"])),
        (priced, lambda f: f["price"].mask(f.index % 20 == 0, 0)),
        (priced, lambda f: 1000 + 10 * (f["price"] + f["noise"] / 2).rank(method="first")),
    ],
)
def test_a_column_that_gives_the_target_away_is_named(frame, load, leak):
    frame = frame.assign(suspect=leak(frame))
    with pytest.raises(InputError, match=r"given away.*drop: \['suspect'\]"):
        load(frame)
    assert "suspect" not in load(frame, drop=["suspect"]).frame
    assert "suspect" in load(frame, trust=["suspect"]).frame


def test_the_row_numbers_of_a_sorted_subset_are_refused(frame):
    numbers = np.cumsum(np.random.default_rng(1).integers(1, 50, 200))
    with pytest.raises(InputError, match="'row' is a row number"):
        graded(frame.sort_values("grade").assign(row=numbers))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
def test_strong_honest_predictors_pass_even_in_a_table_of_repeated_rows(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    table = make_table(pd.concat([frame, frame]), Data("target"))
    assert len(table.columns) == frame.shape[1] - 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f, {"drop": ["weight"]}, "no column 'weight'. Its columns: size"),
        (lambda f: f[:6], {}, "6 rows have a target"),
        (lambda f: f.assign(grade="same"), {}, "the same in every row"),
        (lambda f: f.assign(grade=f.index.map("c{}".format)), {}, "200 classes in 200 rows"),
        (lambda f: f, {"task": "regression"}, "is text"),
        (lambda f: f, {"positive": "medium"}, "one of two classes"),
        (lambda f: f.assign(size=f["size"].mask(f.index == 4, np.inf)), {}, "'inf' in data row 5"),
        (lambda f: f.assign(size=["12 cm", *f["size"][1:]]), {}, "'12 cm' in data row 1"),
        (lambda f: f[["grade", "price"]], {}, "no column is left"),
    ],
)
def test_bad_input_is_refused_with_its_cause(frame, change, options, message):
    with pytest.raises(InputError, match=message):
        graded(change(frame), **options)
