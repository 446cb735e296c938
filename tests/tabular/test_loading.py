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
        (graded, lambda f: (f["grade"].rank(method="first") ** 1.5).round()),
        (graded, lambda f: f["grade"].rank(method="first").mask(f.index % 7 == 0)),
        (priced, lambda f: f["price"]),
        (priced, lambda f: f["price"].round()),
        (priced, lambda f: pd.qcut(f["price"], 3, labels=["cheap", "fair", "dear"]).astype(str)),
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


@pytest.mark.parametrize("name", ["ID", "sample_id", "PatientId", "Row no.", "index"])
def test_numbers_that_are_called_identifiers_are_left_out(frame, name):
    frame[name] = np.random.default_rng(0).choice(10**6, 200, replace=False)
    assert name not in priced(frame).frame


@pytest.mark.parametrize(
    "strong",
    [
        np.arange(1950, 2020),
        np.arange(0, 200, 5),
        np.random.default_rng(0).permutation(40)[:25] + 20,
        np.unique(np.random.default_rng(0).integers(500, 5000, 60)),
        np.repeat([1, 2, 3, 4, 5], 30) * 20,
    ],
    ids=["years", "doses", "ages", "sorted areas", "groups far apart"],
)
def test_whole_numbers_that_drive_the_target_are_predictors(strong):
    y = strong / strong.std() + np.random.default_rng(1).normal(0, 0.08, len(strong))
    assert make_table(pd.DataFrame({"x": strong, "y": y}), Data("y")).columns == ["x"]


def test_measurements_that_tell_the_classes_apart_are_predictors():
    two_species = datasets.load_iris(as_frame=True).frame[:100]
    assert len(make_table(two_species, Data("target")).columns) == 4


def test_a_subjects_repeated_rows_need_groups(frame):
    visits = pd.concat([frame[:50].assign(subject=np.arange(50))] * 4)
    visits["noise"] = frame["noise"].to_numpy()
    with pytest.raises(InputError, match="as `groups`"):
        graded(visits)
    assert list(graded(visits, groups="subject").frame) == ["size", "colour", "noise"]


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%d.%m.%Y", "%m/%d/%Y"])
def test_dates_are_days(frame, spelling):
    frame["sold"] = pd.date_range("2020-01-01", periods=200).strftime(spelling)
    np.testing.assert_array_equal(priced(frame).frame["sold"], np.arange(200))


def test_words_among_numbers_and_marks_among_classes(frame):
    frame["children"] = np.resize(["0", "1", "2", "0", "1", "0"] * 2 + ["3+"], 200)
    frame["cost"] = frame["noise"].map("€{}".format)
    frame.loc[:9, "grade"] = "?"
    table = graded(frame)
    assert (table.classes, len(table)) == (["high", "low"], 190)
    assert "children_3+" in table.columns
    np.testing.assert_array_equal(table.frame["cost"], frame["noise"][10:])


@pytest.mark.usefixtures("data_dir")
@pytest.mark.parametrize(
    ("dataset", "target", "left_out"),
    [
        ("titanic", "survived", {"passenger_id", "name", "ticket", "cabin"}),
        ("auto", "mpg", {"name"}),
        ("ants", "richness", set()),
    ],
)
def test_public_tables_need_only_a_target(dataset, target, left_out):
    table = load_table(Data(target, dataset=dataset))
    assert set(table.source) - set(table.frame) == {target, *left_out}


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
        (lambda f: f.assign(size=["<0.1"] * 40 + [*f["size"][40:]]), {}, "'<0.1' in data row 1"),
        (lambda f: f.assign(grade=f.index == 3), {}, "two classes of two rows"),
        (lambda f: f, {"rows": {"colour": "pink"}}, "no row has 'pink'"),
        (lambda f: f[["grade", "price"]], {}, "no column is left"),
    ],
)
def test_bad_input_is_refused_with_its_cause(frame, change, options, message):
    with pytest.raises(InputError, match=message):
        graded(change(frame), **options)
