import shutil
from itertools import combinations, product

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier

import polymerid
from polymerid.config import load_config
from polymerid.datasets.simulated import simulate_library
from polymerid.reports.study.by_noise import LINES_PER_PANEL, panels_of
from polymerid.reports.study.jobs import draw, figure_of
from polymerid.reports.study.spectra import extremes
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.style import PAGE_HEIGHT, save_figure
from polymerid.storage.files import write_text
from polymerid.storage.outputs import make_room
from polymerid.workflow.figure_plan import figure_names
from polymerid.workflow.libraries import library_entries
from polymerid.workflow.study_plan import StudyPlan

pytestmark = pytest.mark.filterwarnings("error")


def plan_of(**settings):
    config = load_config({"library": "primpke2018"} | settings)
    return StudyPlan(config, *library_entries(config).values())


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def test_each_figure_is_a_pdf_and_a_png_of_column_width_beside_its_table(study):
    files = study("odd").draw()
    assert len(files) == 42
    for png in (file for file in files if file.suffix == ".png"):
        with Image.open(png) as image:
            assert round(25.4 * image.width / image.info["dpi"][0]) in (89, 136, 183)
        pdf = png.with_suffix(".pdf").read_bytes()
        assert b"/FontFile2" in pdf
        assert b"/Type3" not in pdf
        assert set(pd.read_csv(png.with_suffix(".csv"))["library"]) == {"simulated"}


@pytest.mark.parametrize("name", ["odd", "crowded", "least"])
def test_everything_fits_the_figure_and_only_simulated_figures_say_so(study, name):
    for figure_name in study(name).figure_names:
        figure = figure_of(study(name).tables, figure_name).figure
        figure.get_layout_engine().execute(figure)
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01, figure_name
        assert height <= PAGE_HEIGHT
        for axes in figure.axes:
            assert axes.xaxis_inverted() == axes.get_xlabel().startswith("Wavenumber")
            for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
                boxes = [label.get_window_extent().padded(-3) for label in labels]
                assert not any(a.overlaps(b) for a, b in combinations(boxes, 2)), figure_name
        says_so = [text for text in texts(figure) if "simulated" in text and "data fetch" in text]
        assert bool(says_so) == (name == "odd")


@pytest.mark.parametrize("name", ["confusion", "recall_by_class", "class_means", "pca_scores"])
def test_class_names_stay_as_written(study, name):
    labels = {t.removesuffix(" (4)") for t in texts(figure_of(study("odd").tables, name).figure)}
    assert {"NA", "1", "$x$", "_hidden", "=1+1"} <= labels


def test_lines_show_kappa_and_its_interval_from_least_to_most_noise(study):
    [axes] = figure_of(study("odd").tables, "kappa_by_noise").figure.axes
    assert [label.get_text() for label in axes.get_xticklabels()] == [
        f"{name}\n{amplitude:.2g}"
        for name, amplitude in zip(
            ["no noise", "50", "2"], study("odd").tables["best"]["noise_amplitude"], strict=True
        )
    ]
    kappa = pd.read_csv(study("odd").folder / "kappa.csv").set_index("noise")
    names = [text.get_text() for text in axes.get_legend().get_texts()]
    assert len(set(names)) == 3
    for name, line, bars in zip(names, axes.lines, axes.collections, strict=True):
        model, _, transform = name.rpartition(" on ")
        model = model or axes.get_legend().get_title().get_text()
        cells = kappa[(kappa["model"] == model) & (kappa["transform"] == transform)]
        expected = cells.loc[[0, 50, 2]]
        assert_allclose(line.get_ydata(), expected["kappa"])
        assert_allclose(
            np.array(bars.get_segments())[..., 1], expected[["kappa_low", "kappa_high"]]
        )
    boldest = names[np.argmax([line.get_linewidth() for line in axes.lines])]
    assert boldest == "{model} on {transform}".format(**study("odd").tables["ranking"].iloc[0])


def test_each_disturbed_score_stands_in_its_recipes_row_and_flattered_ones_are_framed(study):
    figure = figure_of(study("odd").tables, "disturbances").figure
    plain, augmented = np.reshape(figure.axes[:-1], (2, 4))
    assert [axes.get_title() for axes in plain] == ["Clean", "Axis shift", "Normalizer", "Field"]
    assert [label.get_text() for label in augmented[1].get_xticklabels()] == ["5", "60"]
    assert augmented[1].get_xlabel() == "cm⁻¹"
    framed = [axes.spines["top"].get_visible() for axes in (*plain, *augmented)]
    assert framed == [False] * 5 + [True, False, True]

    table = pd.read_csv(study("odd").folder / "disturbances.csv").query("disturbance == 'field'")
    for row, augmentation, mark in ((plain, "none", ""), (augmented, "shift", " †")):
        cells = table[table["augmentation"] == augmentation]
        kappas = cells["kappa"].set_axis(cells["model"] + " on " + cells["transform"] + mark)
        drawn = row[3].collections[0].get_array()
        assert_allclose(drawn, [100 * kappas[name.get_text()] for name in row[0].get_yticklabels()])
        assert drawn.mean(axis=1).tolist() == sorted(drawn.mean(axis=1), reverse=True)


def test_the_rank_correlation_leaves_out_the_flattered_recipes(study, tmp_path):
    shutil.copytree(study("odd").folder, tmp_path, dirs_exist_ok=True)
    recipes = pd.DataFrame(
        {"model": "m", "transform": list("abcde"), "augmentation": ["none"] * 4 + ["field"]}
    )
    field = {"field_kappa": [0.1, 0.2, 0.3, 0.4, 0.9], "flattered": [False] * 4 + [True]}
    recipes.assign(**field).to_csv(tmp_path / "recipes.csv")
    clean = recipes.assign(test_library="t", noise=0, kappa=[0.5, 0.7, 0.6, 0.99, 0.1])
    pd.concat([clean, clean.assign(noise=2, kappa=0)]).to_csv(tmp_path / "transfer.csv")

    [axes] = figure_of(StudyTables(tmp_path, "jitter"), "field_prediction").figure.axes
    assert axes.get_title().endswith("0.80 (n = 4)")  # 1 - 6 * 2 / (4 * 15)
    [hollow] = (line for line in axes.lines if line.get_fillstyle() == "none")
    assert hollow.get_xydata().tolist() == [[0.9, 0.1]]


def test_the_learning_curve_ends_at_the_studys_own_kappa(study):
    tables = study("odd").tables
    clean, noisiest = figure_of(tables, "learning_curve").figure.axes
    for axes, level in ((clean, 0), (noisiest, 2)):
        expected = tables["kappa"].query(f"noise == {level}")["kappa"]
        assert_allclose(sorted(line.get_ydata()[-1] for line in axes.lines), sorted(expected))
        assert_allclose(axes.lines[1].get_xdata(), [14, 21])  # 2 and 3 of each class's 4.


def test_the_window_that_costs_most_is_named(study):
    figure, table = figure_of(study("crowded").tables, "importances")
    clean = table.query("noise == 0").set_index("wavenumber")["importance"]
    assert figure.axes[1].texts[0].get_position() == (clean.idxmax(), clean.max())


def test_grids_show_the_predictions(study):
    odd = study("odd")
    predictions = odd.tables["predictions"].merge(odd.tables["ranking"][:1])
    noisiest = predictions[predictions["noise"] == 2]
    expected = pd.crosstab(noisiest["class"], noisiest["predicted"], normalize="index")
    expected = expected.reindex(columns=expected.index, fill_value=0).to_numpy()
    confusion = figure_of(odd.tables, "confusion").figure.axes[1].collections[0].get_array()
    recall = figure_of(odd.tables, "recall_by_class").figure.axes[0].collections[0].get_array()
    assert_allclose(confusion.filled(0), 100 * expected)
    assert_allclose(recall[:, -1], expected.diagonal())


def test_published_values_stand_beside_ours(study):
    axes = figure_of(study("crowded").tables, "kappa_published").figure.axes[0]
    raw_without_noise = {line.get_label(): line.get_ydata()[0] for line in axes.lines}
    assert raw_without_noise["Published (Görgen 2019)"] == 0.8638
    assert raw_without_noise["Independent"] == 0.8741
    assert len({line.get_xdata()[0] for line in axes.lines}) == 3


def test_each_class_has_its_own_colour(study):
    *classes, _ = figure_of(study("crowded").tables, "pca_scores").figure.axes[0].lines
    assert len({line.get_color() for line in classes}) == len(classes) == 14


def test_a_curve_can_be_read_off_its_vertical_scale(study):
    figure, table = figure_of(study("least").tables, "example_spectrum")
    [axes] = figure.axes
    labels = [label.get_text().replace("−", "-") for label in axes.get_yticklabels()]
    assert_allclose(np.array(labels, float), axes.get_yticks())
    assert_allclose(axes.lines[0].get_ydata(), table["value"])


def test_drawing_leaves_the_callers_settings_alone(study, tmp_path):
    with mpl.rc_context({"font.size": 19, "axes.titlesize": 19}):
        before = dict(dict.items(mpl.rcParams))  # Plain access would choose a backend.
        figure, table = figure_of(study("least").tables, "scree")
        save_figure(figure, table, tmp_path / "scree")
        assert dict(dict.items(mpl.rcParams)) == before
    assert figure.axes[0].xaxis.label.get_size() == 7


@pytest.mark.parametrize(("models", "transforms"), [(1, 1), (2, 2), (1, 12), (3, 20), (6, 1)])
def test_each_recipe_is_in_one_panel_of_a_few_lines(models, transforms):
    config = load_config()
    recipes = list(
        product(list(config["model_steps"])[:models], list(config["transform_steps"])[:transforms])
    )
    panels = panels_of(recipes)
    assert sorted(recipe for panel in panels for recipe in panel.lines) == sorted(recipes)
    assert max(len(panel.lines) for panel in panels) <= LINES_PER_PANEL


def test_models_with_few_recipes_share_a_panel():
    recipes = [*product(["many"], "abcd"), *product(["one", "other"], "xy")]
    many, shared = panels_of(recipes)
    assert list(many.lines.values()) == list("abcd")
    assert list(shared.lines.values()) == ["one on x", "one on y", "other on x", "other on y"]


def test_thinning_a_curve_keeps_its_narrowest_peaks():
    values = np.zeros(5000)
    values[[1234, 4321]] = 1, -1
    curve = pd.DataFrame({"name": "a", "wavenumber": np.arange(5000), "value": values})
    kept = extremes(curve, ["name"], "value", 50)
    assert len(kept) <= 100
    assert {1234, 4321} <= set(kept["wavenumber"])


def test_a_redraw_gives_the_same_bytes_and_removes_a_figure_that_no_longer_applies(study, tmp_path):
    first = [file for file in study("odd").draw() if file.stem == "kappa_by_noise"]
    make_room([stale := tmp_path / "kappa_published.png"])
    write_text("drawn with other settings", stale)
    (tmp_path / "scree.csv").write_text("the user's")
    with mpl.rc_context({"axes.facecolor": "red"}):
        facts, figures = study("odd").folder / "library.json", [tmp_path / f.name for f in first]
        draw(facts, figures, "gaussian", absent=["kappa_published", "scree"])
    assert (tmp_path / "scree.kept-1.csv").read_text() == "the user's"
    (tmp_path / "scree.kept-1.csv").unlink()
    again = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert again == {file.name: file.read_bytes() for file in first}


@pytest.mark.parametrize(
    ("settings", "missing"),
    [
        ({}, set()),
        ({"library": "simulated"}, {"kappa_published"}),
        ({"noise_levels": [7]}, {"kappa_published"}),
        ({"transforms": ["snv"]}, {"kappa_published"}),
        ({"models": ["svm"]}, {"kappa_published", "components"}),
    ],
)
def test_a_figure_with_nothing_to_show_is_not_planned(settings, missing):
    assert {"kappa_published", "components"} - set(figure_names(plan_of(**settings))) == missing


@pytest.mark.parametrize(
    ("settings", "planned"),
    [
        ({}, {"disturbances"}),
        ({"disturbances": [], "resampling": {"train_share": [0.3, 0.6]}}, {"learning_curve"}),
        ({"test_library": "fastex"}, {"disturbances", "transfer", "field_prediction"}),
        ({"test_library": "fastex", "disturbances": ["shift"]}, {"disturbances", "transfer"}),
        ({"test_library": "fastex", "models": ["robust"]}, {"disturbances", "transfer"}),
    ],
)
def test_a_further_test_brings_its_figure(settings, planned):
    optional = {"disturbances", "transfer", "field_prediction", "learning_curve"}
    assert optional & set(figure_names(plan_of(**settings))) == planned


def test_a_study_in_memory_is_drawn_from_its_own_numbers():
    ours, theirs = (simulate_library(3, seed, np.arange(600.0, 3600, 20))[:12] for seed in (0, 1))
    frame = pd.DataFrame(ours.absorbance, columns=ours.wavenumbers).assign(polymer=ours.labels)
    result = polymerid.run_study(
        frame,
        test_library=theirs,
        models="mine",
        model_steps={"mine": ["pca", KNeighborsClassifier(1)]},
        transforms="sg",
        disturbances=["shift"],
        noise_levels=[0, 500],
        resampling={"repeats": 1, "splits": 2},
    )
    for figure, table in (("kappa_by_noise", "kappa"), ("transfer", "transfer")):
        line = polymerid.draw_study(result, figure).axes[0].lines[0]
        assert line.get_ydata().tolist() == result[table]["kappa"].tolist()
    assert "class_means" not in result
    assert polymerid.draw_study(result, "class_means").axes[0].lines
    means = result["class_means"].query("`class` == 'PE'")["mean"]
    assert means.to_numpy() == pytest.approx(ours.absorbance[ours.labels == "PE"].mean(axis=0))
    shifted = polymerid.draw_study(result, "disturbances").axes[1].collections[0].get_array()
    assert_allclose(shifted[0], 100 * result["disturbances"]["kappa"])
    assert polymerid.draw_study(result, "importances").axes[0].get_title() == "mine on sg"
    for empty in ("field_prediction", "learning_curve", "kappa_published"):
        with pytest.raises(polymerid.InputError, match="figure of this study"):
            polymerid.draw_study(result, empty)
    with pytest.raises(polymerid.InputError, match="Did you mean 'confusion'"):
        polymerid.draw_study(result, "confusions")
