"""Most tests swap the slow rendering for a cheap stand-in, and check the figure that was built."""

import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image
from scipy.stats import binomtest

from polymerid import InputError, analyse, count, draw_spectra, identify
from polymerid.reports import style
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.names import distinct_labels
from polymerid.storage.files import write_text
from polymerid.storage.tables import write_table

pytestmark = pytest.mark.usefixtures("drawing")

PARTICLES = {"river": ["PE", "PE", "PE", "PET"], "sea": ["PP", "CELLULOSE"], "blank": ["PET"]}
SHEET = "sample,volume (L),share analysed,coast\nriver,2,0.5,west\nsea,4,1,west\nblank,,1,\n"


@pytest.fixture
def drawn(monkeypatch):
    """The figures that were built, by name."""

    def save(figure, table, stem):
        figures[stem.name] = figure
        write_table(table, f"{stem}.csv")
        for suffix in ("pdf", "png"):
            write_text("picture", f"{stem}.{suffix}")

    figures = {}
    monkeypatch.setattr(style, "save_figure", save)
    return figures


@pytest.fixture(scope="module")
def undrawn(write_particles, small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    files = {
        f"{name}/{n}.csv": polymer
        for name in PARTICLES
        for n, polymer in enumerate(PARTICLES[name])
    }
    write_particles(folder / "in", files)
    (folder / "in/samples.csv").write_text(SHEET)
    (folder / "in/particles.csv").write_text("file,size (um)\nriver/0.csv,30\nsea/0.csv,300\n")
    return analyse(folder / "in", folder / "out", small_model, write=False).folder


@pytest.fixture
def out(undrawn, tmp_path):
    return shutil.copytree(undrawn, tmp_path / "out")


def table(out, name):
    return pd.read_csv(out / f"figures/{name}.csv")


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def names(out):
    return {path.name for path in (out / "figures").glob("[!.]*")}


def test_the_figures_show_the_counts(out, drawn):
    count(out)
    assert set(drawn) == {"composition", "concentrations", "sizes"}
    pe = table(out, "composition").set_index(["sample", "polymer"]).loc["river", "PE"]
    interval = 100 * np.array(binomtest(3, 4).proportion_ci())
    assert [pe["percent_low"], pe["percent_high"]] == pytest.approx(interval)
    lines = drawn["composition"].axes[0].collections[0].get_segments()
    assert lines[0][:, 0] == pytest.approx(interval)

    # The river's 4 plastics are 8 in 2 L, and the blank's one stands for a whole sample.
    plastics = table(out, "concentrations").query("polymer == 'all plastics'").set_index("sample")
    columns = ["concentration", "concentration_from_blanks", "corrected_concentration"]
    assert plastics.loc["river", columns].tolist() == [4, 0.5, 3.5]
    limit = plastics.loc["sea", "minimum_detectable_concentration"]
    assert limit == pytest.approx((1 + 3 + 4.65) / 4)
    points = [axes.collections[2].get_offsets()[0, 0] for axes in drawn["concentrations"].axes]
    assert points == [4, 3.5]
    assert table(out, "sizes")[["size_from", "estimated_total"]].values.tolist() == [
        [20, 2],
        [200, 1],
    ]

    count(out, by="coast")
    assert all(set(table(out, name)["group"]) == {"west"} for name in drawn)
    assert table(out, "concentrations")["concentration"][0] == pytest.approx(9 / 6)


def test_corrections_reach_the_figures_and_the_others_are_not_drawn_again(out, drawn):
    draw_spectra(count(out), ["river/3.csv", "sea/0.csv"])
    drawn.clear()
    (out / "corrections.csv").write_text("id,polymer\nriver/3.csv,PS\n")
    count(out)
    assert set(drawn) == {"composition", "concentrations", "spectrum-river-3"}
    assert all("PS" in set(table(out, name)["polymer"]) for name in drawn)
    assert "river/3.csv: PS, named by the analyst (model: PET)" in texts(drawn["spectrum-river-3"])


def test_nothing_stays_stale_and_no_file_of_the_user_is_lost(out, drawn):
    draw_spectra(count(out), ["river/0.csv", "sea/0.csv"])
    for name in ("sizes.pdf", "map-of-the-sites.png"):
        (out / "figures" / name).write_text("mine")
    (out / "corrections.csv").write_text("id,polymer\nriver/0.csv,excluded\n")
    assert "figures/sizes.pdf was edited" in count(out, figures=False).notes[0]
    still_true = {f"spectrum-sea-0.{suffix}" for suffix in ("csv", "pdf", "png")}
    assert names(out) == {"sizes.kept-1.pdf", "map-of-the-sites.png", *still_true}
    assert (out / "figures/sizes.kept-1.pdf").read_text() == "mine"


def test_a_figures_table_is_never_read_as_a_spectrum(out, drawn, write_particles, small_model):
    draw_spectra(count(out), "river/0.csv")
    copies = shutil.copytree(out / "figures", out.parent / "for the paper")
    found = identify(write_particles(copies, {"spectrum-1.csv": "PE"}), small_model)
    assert (list(found["file"]), found.attrs["refused"]) == (["spectrum-1.csv"], [])


def test_a_spectrum_over_another_reference(out, drawn, run_command):
    status, printed = run_command("draw", out, "RIVER/0.csv", "--reference", "polystyrene")
    assert (status, printed.count("spectrum-river-0-over-PS.")) == (0, 3)
    curves = table(out, "spectrum-river-0-over-PS")
    assert curves["wavenumber"][curves["levelled"].idxmax()] == pytest.approx(2916, abs=8)
    assert curves["wavenumber"][curves["reference_levelled"].idxmax()] == pytest.approx(696, abs=8)
    assert "lacking" in set(curves["band"])
    assert not any("confidence" in text for text in texts(*drawn.values()))
    with pytest.raises(InputError, match=r"Did you mean 'river/0\.csv'"):
        draw_spectra(out, "rivr/0.csv")
    with pytest.raises(InputError, match="Did you mean 'PET'"):
        draw_spectra(out, "river/0.csv", "pes")


def test_one_spectrum_has_no_figures(write_particles, small_model, tmp_path):
    analyse(write_particles(tmp_path / "in", {"a.csv": "PE"}), tmp_path / "out", small_model)
    assert not (tmp_path / "out/figures").exists()


def test_a_long_survey_is_drawn_in_parts(write_particles, small_model, tmp_path, drawn):
    samples = [f"{number:02}" for number in range(60)] + [" blank"]
    write_particles(tmp_path / "in", {f"s{sample}/a.csv": "CELLULOSE" for sample in samples})
    analyse(tmp_path / "in", tmp_path / "out", small_model)
    for stem in ("composition", "concentrations-as-counts"):
        first, second = (texts(drawn[name]) for name in (stem, f"{stem}-2"))
        assert all((f"s{sample}" in first) != (f"s{sample}" in second) for sample in samples)
        assert table(tmp_path / "out", stem)["sample"].nunique() == 61


def test_a_map_is_really_drawn_and_names_stay_text(write_filter, small_model, tmp_path):
    name, out = r"=A1 $\frac$ 湾", tmp_path / "out"
    laid = write_filter(tmp_path / "in" / name / "a.hdr").particles
    results = analyse(tmp_path / "in", out, small_model)
    stems = ("composition", "sizes", "map-A1-frac-a")
    assert names(out) == {f"{stem}.{suffix}" for stem in stems for suffix in ("csv", "pdf", "png")}
    assert set(table(out, "composition")["sample"]) == {f"'{name}"}
    assert len(table(out, stems[2])) == len(laid)
    with Image.open(out / f"figures/{stems[2]}.png") as picture:
        pixels = np.asarray(picture)[..., :3]
    areas = results.particles.groupby("polymer")["pixels"].sum()
    inks = [np.rint(255 * np.array(to_rgb(colours_of(results)[name]))) for name in areas.index]
    painted = np.array([(pixels == ink).all(axis=-1).sum() for ink in inks])
    assert painted / painted.sum() == pytest.approx(areas / areas.sum(), abs=0.02)


def test_long_names_keep_what_tells_them_apart():
    name = "North Sea transect 2026 manta trawl station {} surface water replicate {}".format
    labels = distinct_labels([name(7, "A"), name(7, "B"), name(12, "A"), "blank"])
    assert max(map(len, labels)) <= 46
    assert all(part in labels[1] for part in ("station 7", "replicate B"))
    assert len(set(distinct_labels([f"{'x' * 40}{letter}{'y' * 40}" for letter in "ab"]))) == 2


def test_long_names_and_many_classes_fit_the_figures(out, drawn, write_particles, small_model):
    name = "North Sea transect 2026 manta trawl station {} surface water replicate A".format
    files = {f"{name(number % 5)}/{number}.csv": "PE" for number in range(35)}
    folder = write_particles(out.parent / "long", files | {"blank/a.csv": "PET"})
    results = analyse(folder, out.parent / "long results", small_model, write=False)
    paints = [f"flake of the paint of hull {number}" for number in range(len(files))]
    results.corrected(pd.DataFrame({"id": list(files), "polymer": paints, "counts as": "plastic"}))
    count(results.folder)
    figures = list(drawn.values())
    draw_spectra(count(out), "river/0.csv")
    for figure in figures + list(drawn.values()):
        style.fix_layout(figure)
        box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(box.x0, box.y0, width - box.x1, height - box.y1) > 0
        parts = [part.get_tightbbox() for part in (*figure.legends, *figure.axes, *figure.texts)]
        assert not any(one.overlaps(other) for one, other in combinations(parts, 2))


def test_the_pages_need_no_matplotlib():
    code = (
        "import sys; from polymerid.reports.survey import page, views;"
        "assert not {'matplotlib', 'sklearn', 'numba'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
